import re
import sys

import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kgbuild
from kgbuild.papers import StoredPapers
from kgbuild.query.lookup import find_paper
from kgbuild.query.stack import pieces
from tests import made_up
from tests.conftest import EXAMPLES, REPOSITORY
from tests.fakes import FakePapers, paper
from tests.graph.samples import AWKWARD, FULL, awkward_paper
from tests.web.pages import client_of, read, texts

STYLE = re.compile(r"\x1b\[[\d;]*m")


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    twins = [paper(f"text:twin-{n}", title=f"Twin {n} of a Full Stack") for n in (1, 2)]
    member = paper("text:member", sources=("all.jsonl#row-7",))
    return FakePapers(tmp_path_factory.mktemp("graph"), [FULL, member, *twins])


@pytest.fixture
def terminal(monkeypatch, run):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "44")

    def run_there(*arguments):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        return run(*arguments)

    return run_there


@pytest.mark.parametrize(
    "typed",
    [
        " arxiv:2401.00001 ",
        "arXiv: 2401.00001v3",
        "https://arxiv.org/pdf/2401.00001v2.pdf",
        "https://doi.org/10.5555/FULL",
        "text:abc",
        "arxiv-2401-00001.pdf",
        "A full stack.",
    ],
)
def test_a_paper_is_found_as_people_name_it(papers, typed):
    assert find_paper(papers, typed) == FULL


def test_a_part_of_a_title_and_a_row_of_a_file_are_enough(papers):
    assert [find_paper(papers, name).id for name in ("twin 2", "row-7")] == ["text:twin-2", "text:member"]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("twin", "names 2 papers; give an id, such as text:twin-1 or text:twin-2"),
        *((typed, "has no paper") for typed in ("2401.0000", "", "?", ".", "/", "\udcff", "a\0b")),
    ],
)
def test_no_paper_is_guessed(papers, typed, message):
    with pytest.raises(kgbuild.UsageError, match=message):
        find_paper(papers, typed)


def test_a_superseded_id_still_finds_its_paper(tmp_path, in_process):
    graph = kgbuild.Graph(tmp_path / "graph")
    graph.ingest(made_up.write(tmp_path / "logs.md", "We used one V100."))
    old_id = graph.paper("logs.md").id
    graph.ingest(made_up.write(tmp_path / "logs.md", "We used two V100."))
    assert graph.paper(old_id) == graph.paper(tmp_path / "logs.md") == next(graph.records())


def test_a_pipe_gets_whole_sentences_and_their_marked_words(run, examples_graph):
    code, out, said = run("show", EXAMPLES / "birdsong.pdf", "--graph", examples_graph.directory)
    assert (code, said) == (0, "") and "\x1b" not in out
    assert "\n  4× NVIDIA A100 40 GB (used" in out and "\nAudit\n" in out
    assert re.search(
        r"    All of our models were trained on 4xA100-40G for 18 hours. \[page 2.*marked: .*A100", out
    )


def test_the_manuals_example_is_what_it_prints(run, examples_graph):
    manual = (REPOSITORY / "docs" / "explorer.md").read_text("utf-8")
    [(call, printed)] = re.findall(r"```console\n\$ kgbuild (.+?)\n(.+?)```", manual, re.DOTALL)
    _, out, _ = run(*call.split(), "--graph", examples_graph.directory)
    assert all(part in out for part in printed.split("…\n"))


def test_a_terminal_gets_marks_and_lines_that_fit(terminal, examples_graph):
    _, out, _ = terminal("show", "counting", "birds", "--graph", examples_graph.directory)
    assert re.search(
        r"\x1b\[1[\d;]*m[^\x1b]*A100[^\x1b]*\x1b\[0m", out.partition("All of our models")[2][:120]
    )
    assert max(map(len, STYLE.sub("", out).splitlines())) <= 44 and "\n\n" in out


def test_control_characters_and_markup_stay_text(terminal, monkeypatch):
    hostile = awkward_paper(f"[red]x[/y] :smile: \x1b]0;owned\x07\u202e {AWKWARD}")
    monkeypatch.setattr(kgbuild.Graph, "paper", lambda *_: hostile)
    _, out, _ = terminal("show", "it")
    assert "\x1b[31m" not in out and out.count("[red]x[/y]") >= 3 and ":smile:" in out
    assert STYLE.sub("", out).replace("\n", "").isprintable()


def test_an_ingested_paper_with_markup_is_text_in_all_three_places(run, in_process, tmp_path):
    title = "<img src=x> [bold]Logs[/bold] &amp; Tides"
    sentence = "We trained <script>alert(1)</script> [red]it[/red] on 8 NVIDIA A100 GPUs."
    (tmp_path / "p.jsonl").write_text(f'{{"id": "p", "title": "{title}", "text": "{sentence}"}}')
    run("ingest", "p.jsonl")
    shown = run("show", "p.jsonl")[1]
    assert title in shown and sentence in shown
    assert run("report", "-o", "report.html")[:2] == (0, "")
    explorer = read(client_of(StoredPapers(tmp_path / "kgbuild-graph")), "/papers/p.jsonl")
    for page in (explorer, lxml.html.fromstring((tmp_path / "report.html").read_text("utf-8"))):
        assert texts(page, "//main/h1[following::aside] | //td/b | //blockquote/p") == [title, sentence]


def test_a_report_goes_to_a_pipe_and_not_to_a_terminal(run, examples_graph, monkeypatch):
    call = "report", "--graph", examples_graph.directory
    assert run(*call)[1].startswith("<!doctype html>")
    assert run(*call, "-o", "nowhere/report.html")[0] == 1
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    code, out, said = run(*call)
    assert (code, out) == (2, "") and "-o report.html" in said


@settings(derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12)).map(sorted).map(tuple), max_size=4))
def test_marks_lose_no_text_however_they_overlap(marks):
    parts = pieces(kgbuild.Evidence("0123456789", None, None, tuple(marks)))
    assert [(digit, is_marked) for text, is_marked in parts for digit in text] == [
        (str(place), any(start <= place < end for start, end in marks)) for place in range(10)
    ]
