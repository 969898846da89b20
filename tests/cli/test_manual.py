"""The manual's examples, run on the example papers."""

import re
import shlex
import shutil

import pytest

from kgbuild import Graph, read
from kgbuild.read import files
from tests.conftest import EXAMPLES, REPOSITORY
from tests.test_docs import PAGES

ASKING = {"ask", "audit", "cypher", "export", "fits", "names", "query", "report", "show", "sparql", "status"}
NEEDS_MORE = {"--neo4j", "--about", "|", "<"}  # a server, a download, or a shell


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def commands():
    for page in PAGES:
        for block in blocks(page, "sh") + blocks(page, "console"):
            for line in re.findall(r"^(?:\$ )?kgbuild ((?:'[^']*'|[^'\n])*)", block, re.MULTILINE):
                words = shlex.split(re.sub(r"\s+#.*| > .*|\\$", "", line))
                if words[0] in ASKING and NEEDS_MORE.isdisjoint(words):
                    yield pytest.param(words, id=f"{page.name}: {' '.join(words)[:50]}")


@pytest.fixture(scope="module")
def graph(examples_graph, tmp_path_factory):
    return shutil.copytree(examples_graph.directory, tmp_path_factory.mktemp("manual") / "graph")


@pytest.mark.parametrize("words", list(commands()))
def test_a_command_runs(words, run, graph, monkeypatch, tmp_path, in_process):
    monkeypatch.setenv("KGBUILD_GRAPH", str(graph))
    shutil.copy(EXAMPLES / "seed-packets.txt", tmp_path / "draft.txt")  # it reports everything
    code, out, err = run(*(word.replace("draft.pdf", "draft.txt") for word in words))
    assert not code, err
    assert (tmp_path / words[words.index("-o") + 1]).stat().st_size if "-o" in words else out or err


def test_the_additions_of_the_contributing_guide_work(tmp_path, monkeypatch, in_process):
    guide = REPOSITORY / "CONTRIBUTING.md"
    additions = {
        "reader/subtitles.py": blocks(guide, "python")[0],
        "graph/catalogues/hardware.csv": blocks(guide, "csv")[0],
        "graph/queries/venues.cypher": blocks(guide, "cypher")[0],
        "talk.srt": "1\n00:01 --> 00:02\nWe trained on\n\n2\n00:02 --> 00:03\nfour Acme Z9 accelerators.\n",
        "venues.csv": "file,venue\ntalk.srt,Harbour Days\n",
    }
    for name, text in additions.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(read, "__path__", [*read.__path__, str(tmp_path / "reader")])
    monkeypatch.setitem(files._SUFFIXES, "subtitles", (".srt",))
    monkeypatch.setattr(read, "FORMATS", set(files._SUFFIXES))

    graph = Graph(tmp_path / "graph")
    assert not graph.ingest(tmp_path / "talk.srt", metadata=tmp_path / "venues.csv").failures
    [setup] = next(graph.records()).setups
    assert (setup.device, setup.count, setup.catalogued) == ("Acme Z9", 4, True)
    assert graph.query("venues").rows == ({"venue": "Harbour Days", "papers": 1},)
