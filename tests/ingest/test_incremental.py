import json
import shutil
import tempfile
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kgbuild import Graph, UsageError
from kgbuild.papers import StoredPapers
from tests.made_up import OTHER_ABSTRACT, devices, exported, write

A100, V100 = "We trained on one A100 GPU.", "We trained on two V100 GPUs."


@pytest.fixture
def graph(tmp_path, in_process):
    write(tmp_path / "papers" / "logs.md", A100)
    write(tmp_path / "papers" / "buses.md", V100, title="Reading Bus Timetables", abstract=OTHER_ABSTRACT)
    graph = Graph(tmp_path / "graph")
    graph.ingest(tmp_path / "papers")
    in_process.clear()
    return graph


def test_a_second_ingest_reads_nothing_and_keeps_the_indexes(graph, tmp_path, in_process):
    version = StoredPapers(graph.directory).version()
    report = graph.ingest(tmp_path / "papers")
    assert (report.read, report.unchanged, in_process) == (0, 2, [])
    assert StoredPapers(graph.directory).version() == version


def test_a_move_and_a_rename_read_nothing(graph, tmp_path, in_process):
    moved = (tmp_path / "papers").rename(tmp_path / "moved")
    (moved / "logs.md").rename(moved / "keepers.md")
    graph.ingest(moved)
    assert in_process == []
    assert sorted(paper.sources for paper in graph.records()) == [
        ("../moved/buses.md",),
        ("../moved/keepers.md",),
    ]


def test_a_changed_file_leaves_no_stale_fact_or_word(graph, tmp_path, in_process):
    write(tmp_path / "papers" / "buses.md", "We trained on four H100 GPUs.", title="Trams", abstract="Rails.")
    graph.ingest(tmp_path / "papers")
    assert in_process == ["buses.md"] and devices(graph) == ["NVIDIA A100", "NVIDIA H100"]
    papers = StoredPapers(graph.directory)
    assert not papers.search(["timetables"]) and len(papers.search(["rail"])) == 1


def test_an_unreadable_file_is_no_paper_until_it_is_mended(graph, tmp_path):
    (tmp_path / "papers" / "logs.md").write_text("")
    [failure] = graph.ingest(tmp_path / "papers").failures
    assert "empty" in failure.error and devices(graph) == ["NVIDIA V100"]
    assert [(row["status"], row["source"]) for row in graph.status()] == [
        ("ok", None),
        ("failed", "../papers/logs.md"),
    ]
    write(tmp_path / "papers" / "logs.md", A100)
    graph.ingest(tmp_path / "papers")
    assert [(row["status"], row["count"]) for row in graph.status()] == [("ok", 2)]


def test_a_file_of_many_papers_is_followed_line_by_line(graph, tmp_path, in_process):
    def ingest(**texts):
        lines = [json.dumps({"id": name, "text": text}) for name, text in texts.items()]
        (tmp_path / "many.jsonl").write_text("\n".join(lines))
        graph.ingest(tmp_path / "many.jsonl")

    ingest(a="We trained on one T4 GPU.", b="We trained on one A40 GPU.")
    ingest(b="We trained on one A40 GPU.", c="We trained on one H100 GPU.")
    assert in_process == ["a", "b", "c"]
    assert devices(graph) == ["NVIDIA A100", "NVIDIA A40", "NVIDIA H100", "NVIDIA V100"]


def test_only_refresh_reads_what_an_older_reader_read(graph, tmp_path, in_process, monkeypatch):
    before = exported(graph)
    monkeypatch.setattr("kgbuild.analysis.READER_VERSION", 1000)
    assert [(row["status"], row["count"]) for row in graph.status()] == [("ok", 0), ("outdated", 2)]
    assert "--refresh" in graph.ingest(tmp_path / "papers").notes[0] and in_process == []
    assert graph.ingest(tmp_path / "papers", refresh=True).read == 2
    assert len(graph.status()) == 1 and exported(graph) == before


def test_remove_takes_ids_files_and_folders_all_or_none(graph, tmp_path):
    with pytest.raises(UsageError, match="no paper or file 'arxiv:1'"):
        graph.remove([tmp_path / "papers" / "logs.md", "arxiv:1"])
    assert graph.remove("../papers/logs.md") == 1 and devices(graph) == ["NVIDIA V100"]
    assert graph.remove(tmp_path / "papers") == 1 and exported(graph) == ""


def test_corrections_apply_at_relink_and_outlast_a_changed_file(graph, tmp_path, in_process):
    [paper] = [paper for paper in graph.records() if "logs" in paper.source]
    corrections = graph.directory / "corrections.csv"
    corrections.write_text(f"action,name,paper\nreject,A100,{paper.id}\ndrop,Nonesuch,\n")
    [idle] = graph.relink()
    assert (
        idle.startswith("corrections.csv, line 3") and devices(graph) == ["NVIDIA V100"] and in_process == []
    )

    write(tmp_path / "papers" / "logs.md", f"{A100} It was enough.")
    graph.ingest(tmp_path / "papers")
    assert paper.id not in exported(graph) and devices(graph) == ["NVIDIA V100"]

    before = exported(graph)
    corrections.write_text("action,name\ndrop,V100\nforget,A100\n")
    with pytest.raises(UsageError, match="line 3"):
        graph.relink()
    assert exported(graph) == before


def test_a_new_alias_takes_effect_without_the_model(graph, tmp_path, in_process):
    graph.ingest(
        write(tmp_path / "third.md", "We drew the maps with quillmap.", title="Maps", abstract="Maps.")
    )
    (graph.directory / "catalogues").mkdir()
    (graph.directory / "catalogues" / "software.csv").write_text("name,aliases\nQuill Atlas,quillmap\n")
    graph.relink()
    assert [tool.name for paper in graph.records() for tool in paper.software] == ["Quill Atlas"]
    assert in_process == ["third.md"]


@settings(
    derandomize=True,
    deadline=None,
    max_examples=12,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(order=st.permutations(range(6)), cuts=st.sets(st.integers(1, 5)))
def test_any_order_and_any_split_into_runs_give_the_same_export(in_process, order, cuts):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, "papers")
        files = [
            write(folder / "2401.00001v1.md", V100, title="An Earlier Name", abstract=OTHER_ABSTRACT),
            write(folder / "2401.00001v2.md", f"{A100} We parse with the Zorbix toolkit."),
            Path(shutil.copy(folder / "2401.00001v2.md", folder / "copy.md")),
            write(folder / "draft.md", "We use the ZORBIX library (v2.1) and sklearn."),
            write(
                folder / "b.md", "We tag with the zorbix package on Colab.", title="Tags", abstract="Tags."
            ),
            write(
                folder / "c.md", "We ran Zorbix and Scikit-Learn on 8 GPUs.", title="Runs", abstract="Runs."
            ),
        ]
        whole, pieced = Graph(Path(name, "whole")), Graph(Path(name, "pieced"))
        whole.ingest(folder)
        bounds = [0, *sorted(cuts), len(files)]
        for start, end in pairwise(bounds):
            pieced.ingest([files[number] for number in order[start:end]])
        assert exported(pieced) == exported(whole) and "zorbix" in exported(whole).casefold()


def test_whole_numbers_stay_whole_in_the_store(tmp_path, in_process):
    graph = Graph(tmp_path / "graph")
    graph.ingest(write(tmp_path / "paper.md", "We trained for 3 hours on one A100 40GB GPU."))
    assert '"memory_gb":40,' in exported(graph) and '"hours":3,' in exported(graph)
