import pytest

from kgbuild import Graph
from kgbuild.records import Metadata
from kgbuild.store.identity import Copy, describe_paper
from tests.made_up import OTHER_ABSTRACT, TITLE, devices, write

pytestmark = pytest.mark.usefixtures("in_process")

A100, V100 = "We trained on one A100 GPU.", "We trained on two V100 GPUs."


@pytest.fixture
def graph(tmp_path):
    return Graph(tmp_path / "graph")


def test_copies_and_versions_are_one_paper_with_the_newest_facts(graph, tmp_path):
    write(tmp_path / "p" / "2401.00001v2.md", A100)
    write(tmp_path / "p" / "2401.00001v1.md", V100, title="An Earlier Name", abstract=OTHER_ABSTRACT)
    write(tmp_path / "p" / "my copy.md", A100)
    graph.ingest(tmp_path / "p")
    [paper] = graph.records()
    assert (paper.id, paper.title, paper.source) == ("arxiv:2401.00001", TITLE, "../p/2401.00001v2.md")
    assert len(paper.sources) == 3 and devices(graph) == ["NVIDIA A100"]


def test_a_title_and_an_abstract_join_files_but_a_title_or_a_file_name_alone_does_not(graph, tmp_path):
    write(tmp_path / "p" / "a" / "paper.md", A100)
    write(tmp_path / "p" / "a" / "draft.md", V100, title=TITLE.upper())
    write(tmp_path / "p" / "b" / "paper.md", V100, abstract=OTHER_ABSTRACT)
    graph.ingest(tmp_path / "p")
    assert sorted(len(paper.sources) for paper in graph.records()) == [1, 2]


def test_papers_part_again_when_the_file_that_joined_them_goes(graph, tmp_path):
    write(tmp_path / "p" / "2401.00001v1.md", V100, title="An Earlier Name", abstract=OTHER_ABSTRACT)
    bridge = write(tmp_path / "p" / "2401.00001v2.md", A100)
    write(tmp_path / "p" / "copy.md", A100)
    assert graph.ingest(tmp_path / "p").papers == 1
    graph.remove(bridge)
    assert devices(graph) == ["NVIDIA A100", "NVIDIA V100"]


def test_facts_come_from_the_newest_version_then_pdf_then_markup():
    def best(*files):
        copies = [
            Copy(name, f"0.{name}", "text:0", "", Metadata(arxiv_version=version), Metadata(), Metadata())
            for name, version in files
        ]
        return describe_paper(copies)[1].source

    assert best(("pdf", 1), ("text", 2)) == "text"
    assert best(("text", 2), ("html", 2), ("pdf", None)) == "pdf"
    assert best(("text", None), ("xml", None)) == "xml"


@pytest.mark.parametrize(
    "sheet",
    [
        "file,year,doi\nlogs.md,2019,10.1234/Logs\nlost.pdf,2020,\n",
        "\ufeffMy papers;;\r\nFile;Year;DOI\r\n;;\r\nLOGS.MD;2019;https://doi.org/10.1234/logs\r\nlost.pdf;2020;\r\n",
        f"title,year,doi\n{TITLE.lower()}.,2019,10.1234/logs\nlost.pdf,2020,\n",
    ],
)
def test_metadata_gives_an_id_and_the_old_one_still_works(graph, tmp_path, sheet):
    graph.ingest(write(tmp_path / "logs.md", A100))
    [before] = graph.records()
    (tmp_path / "metadata.csv").write_bytes(sheet.encode())
    report = graph.ingest(tmp_path / "logs.md", metadata=tmp_path / "metadata.csv")
    [after] = graph.records()
    assert (after.id, after.year, after.aliases) == ("doi:10.1234/logs", 2019, (before.id,))
    assert len(report.notes) == 1 and "lost.pdf matches no paper" in report.notes[0]
    graph.ingest((tmp_path / "logs.md").rename(tmp_path / "renamed.md"))
    assert [paper.year for paper in graph.records()] == [2019]
    assert graph.remove(before.id) == 1


def test_a_metadata_row_that_fits_two_papers_is_reported_and_a_path_settles_it(graph, tmp_path):
    write(tmp_path / "p" / "a" / "paper.md", A100)
    write(tmp_path / "p" / "b" / "paper.md", V100, abstract=OTHER_ABSTRACT)
    (tmp_path / "metadata.csv").write_text("file,year\npaper.md,2001\nb/paper.md,2002\n")
    report = graph.ingest(tmp_path / "p", metadata=tmp_path / "metadata.csv")
    assert "line 2: paper.md matches 2 papers" in report.notes[0]
    assert {paper.source: paper.year for paper in graph.records()} == {
        "../p/a/paper.md": None,
        "../p/b/paper.md": 2002,
    }
