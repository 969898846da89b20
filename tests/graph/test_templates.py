import re
from pathlib import Path

import pytest

from kgbuild.errors import UsageError
from kgbuild.query.cypher import run_cypher
from kgbuild.query.templates import list_templates, run_template
from tests.fakes import FakePapers, paper, setup, software
from tests.graph import plain
from tests.graph.samples import AWKWARD, FULL, MANUAL, mixed_records

PAPERS_OF_A_YEAR = """
// Papers of one year,
// by id.
// $year: integer = 2024 -- the year
// $title: text = null
// $timed: boolean = null
MATCH (p:Paper {year: $year})
WHERE (p.title = $title OR $title IS NULL) AND (p.reports_time = $timed OR $timed IS NULL)
RETURN p.id AS id ORDER BY id
"""
ITS_TWIN = """
SELECT ?id WHERE {
  ?paper dcterms:identifier ?id ; dcterms:title ?title ; kg:year ?year .
  FILTER (?year = param:year() && ?title = param:title())
}
"""


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    return FakePapers(tmp_path_factory.mktemp("graph"), mixed_records())


@pytest.fixture
def own(tmp_path):
    (tmp_path / "queries").mkdir()
    return FakePapers(tmp_path, [FULL, paper("a", year=2023), paper("b", year=2024, title=AWKWARD)])


def ids(table):
    return [row["id"] for row in table]


def test_every_template_gives_the_plain_calculation_in_cypher_and_sparql(mixed):
    assert {name for name, _ in plain.cases(mixed.records)} == {row["name"] for row in list_templates(None)}
    plain.assert_templates_agree(mixed, ["cypher", "sparql"])


def test_every_template_runs_on_an_empty_graph(tmp_path, mixed):
    empty = FakePapers(tmp_path)
    for name, parameters in dict(plain.cases(mixed.records)).items():
        if name != "paper-stack":
            names = {"device": "a100", "software": "pytorch", "platform": "colab"}
            assert not run_template(empty, name, {key: names[key] for key in parameters if key in names}).rows


def test_the_manual_lists_every_template_with_its_parameters():
    section = MANUAL.read_text("utf-8").partition("## Scale")[0]
    listed = re.findall(r"^\| `([a-z]+(?:-[a-z]+)+)` \| ?(.*?) ?\|", section, re.M)
    assert sorted(listed) == [(row["name"], row["parameters"]) for row in list_templates(None)]


@pytest.mark.parametrize(
    ("kind", "typed", "name"),
    [
        ("device", "a100", "NVIDIA A100"),
        ("device", " Tesla V100 GPUs ", "NVIDIA V100"),
        ("device", "rtx3090", "NVIDIA RTX 3090"),
        ("device", "nvidia-h100", "NVIDIA H100"),
        ("device", "x0", "Acme X0"),
        ("software", "sklearn", "scikit-learn"),
        ("software", "transformers", "Hugging Face Transformers"),
        ("software", "Tool-0", "tool0"),
        ("platform", "colab", "Google Colab"),
    ],
)
def test_a_name_is_read_as_ingest_reads_it(mixed, kind, typed, name):
    table = run_template(mixed, f"papers-using-{kind}", {kind: typed})
    assert {row[kind] for row in table} == {name}
    assert table.notes == (f"Read {kind} as {name}.",)


def test_a_limit_that_is_reached_is_noted(mixed):
    assert "limit=2" in run_template(mixed, "top-platforms", {"limit": 2}).notes[0]
    assert not run_template(mixed, "top-platforms", {}).notes


def test_a_near_model_number_is_another_device(mixed):
    assert not run_template(mixed, "papers-using-device", {"device": "a10"}).rows


def test_the_graphs_own_catalogue_counts(tmp_path):
    (tmp_path / "catalogues").mkdir()
    (tmp_path / "catalogues/software.csv").write_text("name,aliases\nQuibbler,qblr\n")
    papers = FakePapers(tmp_path, [paper("a", software("Quibbler"))])
    assert ids(run_template(papers, "papers-using-software", {"software": "QBLR"})) == ["a"]


def test_device_memory_and_count_hold_within_one_setup(tmp_path):
    split = paper(
        "split", setup("NVIDIA A100", 1, 40), setup("NVIDIA A100", 8, 80), setup("NVIDIA L4", 8, 40)
    )
    papers = FakePapers(tmp_path, [split, paper("whole", setup("NVIDIA A100", 8, 40))])
    parameters = {"Device": "a100", "memory-gb": "40", "min_count": "8"}
    assert ids(run_template(papers, "Papers_Using_Device", parameters)) == ["whole"]


@pytest.mark.parametrize("engine", ["cypher", "sparql"])
def test_a_version_matches_whole_parts_only(tmp_path, engine):
    versions = ["2", "2.1", "2.1.0", "2.10", "12.1", None]
    papers = FakePapers(
        tmp_path, [paper(f"v{version}", software("PyTorch", version)) for version in versions]
    )
    parameters = {"software": "torch", "version": "2.1"}
    assert ids(run_template(papers, "papers-using-software", parameters, engine=engine)) == ["v2.1", "v2.1.0"]


@pytest.mark.parametrize(
    "typed", [FULL.id, "2401.00001", "text:abc", "10.5555/FULL", "a full stack", Path(FULL.source).name]
)
def test_a_paper_is_found_by_any_of_its_names(mixed, typed):
    stack = run_template(mixed, "paper-stack", {"paper": typed})
    assert [row["name"] for row in stack] == ["NVIDIA L40", None, "Google Colab", "PyTorch"]


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("top-hardwre", {}, "no template 'top-hardwre'; did you mean top-hardware"),
        ("../pyproject", {}, "no template"),
        ("papers-using-device", {}, r"needs a value for device; add -p device=… \(such as a100\)"),
        ("papers-using-device", {"device": " "}, "needs a value for device"),
        ("papers-using-device", {"gpu": "a100"}, r"no parameter 'gpu'; it takes device, \[memory_gb\]"),
        ("papers-using-device", {"device": "A100 40GB"}, "give the model alone, such as 'NVIDIA A100'"),
        ("papers-using-device", {"device": "A100 or V100"}, "give the model alone"),
        ("papers-using-device", {"device": "?"}, r"has the device '\?'"),
        ("papers-using-device", {"device": "a100", "memory_gb": "nan"}, "memory_gb must be a number"),
        ("papers-using-device", {"device": "a100", "min_count": 2.5}, "min_count must be a whole number"),
        ("papers-using-software", {"software": "pytorhc"}, "did you mean 'PyTorch'"),
        ("paper-stack", {"paper": "nothing"}, "has no paper 'nothing'"),
        ("paper-stack", {"paper": "twin"}, "names 2 papers; give an id, such as text:twin-1 or text:twin-2"),
        ("top-software", {"limit": "0"}, "at least 1"),
        ("top-software", {"limit": "9" * 30}, "at most 18 digits"),
    ],
)
def test_a_wrong_call_is_explained(mixed, name, parameters, message):
    with pytest.raises(UsageError, match=message):
        run_template(mixed, name, parameters)


@pytest.mark.parametrize(
    ("file_name", "content"),
    [
        ("of-year.cypher", PAPERS_OF_A_YEAR.encode()),
        ("Of Year.CYPHER", PAPERS_OF_A_YEAR.replace("\n", "\r\n").encode("utf-8-sig")),
        (
            "of_year.cypher",
            PAPERS_OF_A_YEAR.replace("// ", "  //").replace(": integer", " :Integer").encode(),
        ),
    ],
)
def test_a_user_adds_a_template_by_adding_a_file(own, file_name, content):
    (own.directory / "queries" / file_name).write_bytes(content)
    row = {
        "name": "of-year",
        "parameters": "[year=2024], [title], [timed]",
        "description": "Papers of one year, by id.",
    }
    assert row in list_templates(own).rows
    assert ids(run_template(own, "of-year", {})) == [FULL.id, "b"]
    assert ids(run_template(own, "of-year", {"year": "2023"})) == ["a"]
    assert ids(run_template(own, "of-year", {"timed": "No"})) == ["b"]


def test_a_value_stays_a_value_in_both_languages(own):
    (own.directory / "queries/of-year.cypher").write_text(PAPERS_OF_A_YEAR)
    with pytest.raises(UsageError, match=r"no SPARQL twin; write it as .*of-year\.rq"):
        run_template(own, "of-year", {}, engine="sparql")
    (own.directory / "queries/of-year.rq").write_text(ITS_TWIN)
    for engine in ("cypher", "sparql"):
        assert ids(run_template(own, "of-year", {"title": AWKWARD}, engine=engine)) == ["b"]
        assert ids(run_template(own, "of-year", {"title": "' OR true OR '\" || true"}, engine=engine)) == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"// Mine.\n// $year\nRETURN $year", r"line 2: write a parameter as"),
        (b"// $year: date\nRETURN $year", r"line 1: 'date' is no parameter type"),
        (b"// $year: integer = soon\nRETURN $year", r"line 1: year must be a whole number"),
        (b"// $year: integer\n// $Year: text\nRETURN $year", r"line 2: \$Year is declared twice"),
        (b"RETURN $year", r"uses \$year; declare it"),
        ("RETURN 1".encode("utf-16"), "is not UTF-8"),
    ],
)
def test_a_broken_template_is_named_and_hides_no_other(own, content, message):
    (own.directory / "queries/mine.cypher").write_bytes(content)
    with pytest.raises(UsageError, match=rf"mine\.cypher.*{message}"):
        run_template(own, "mine", {})
    listing = list_templates(own)
    assert listing.rows == list_templates(None).rows and "mine.cypher" in listing.notes[0]


def test_the_manuals_cypher_runs(tmp_path):
    sentences, template = re.findall("```cypher\n(.*?)```", MANUAL.read_text("utf-8"), re.S)
    papers = FakePapers(tmp_path, [FULL])
    assert [row["e.text"] for row in run_cypher(papers, sentences)] == ["Our code uses PyTorch."]
    (tmp_path / "queries").mkdir()
    (tmp_path / "queries/mine.cypher").write_text(template)
    assert run_template(papers, "mine", {"device": "l40"}).rows == ({"title": FULL.title},)
