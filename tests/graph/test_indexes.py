import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import Store

from kgbuild.errors import KgbuildError
from kgbuild.graph import embedded
from kgbuild.graph.rdf import triples
from kgbuild.query import indexes
from kgbuild.query.cypher import run_cypher
from kgbuild.query.indexes import cypher_index, sparql_index
from kgbuild.query.sparql import run_sparql
from tests.fakes import FakePapers, paper
from tests.graph.samples import AWKWARD, RECORDS, awkward_paper

both = pytest.mark.parametrize("index", [cypher_index, sparql_index])


def count(papers):
    return run_cypher(papers, "MATCH (p:Paper) RETURN count(p) AS n").rows[0]["n"]


class SlowPapers(FakePapers):
    """Once `started` is set, a snapshot waits for `proceed`."""

    def hold(self):
        self.started, self.proceed = threading.Event(), threading.Event()

    @contextmanager
    def snapshot(self):
        self.started.set()
        assert self.proceed.wait(60)
        with super().snapshot() as snapshot:
            yield snapshot


@pytest.mark.parametrize(("records", "n_papers"), [([], 0), (RECORDS, 3)])
def test_both_engines_count_the_readable_papers_in_a_folder_of_any_name(tmp_path, records, n_papers):
    papers = FakePapers(tmp_path / "it's [my] *graph* é", records)
    assert count(papers) == n_papers
    assert run_sparql(papers, "SELECT (COUNT(*) AS ?n) { ?p a schema:ScholarlyArticle }").rows == (
        {"n": n_papers},
    )


@settings(derandomize=True, deadline=None, max_examples=2)
@given(st.lists(st.text(min_size=1), min_size=60, max_size=60))
def test_any_title_stays_text_in_both_engines(tmp_path_factory, titles):
    titles = [*titles, AWKWARD, " padded ", "NULL", '""', "\\", "\n", "#", "[1]", "long " * 100_000]
    records = [paper(f"text:{number:03}", title=title) for number, title in enumerate(titles)]
    papers = FakePapers(tmp_path_factory.mktemp("graph"), [*records, awkward_paper()])
    cypher = run_cypher(papers, "MATCH (p:Paper) RETURN p.title AS title ORDER BY p.id")
    sparql = run_sparql(
        papers, "SELECT ?title { ?p dcterms:title ?title ; dcterms:identifier ?id } ORDER BY ?id"
    )
    assert [row["title"] for row in cypher] == [row["title"] for row in sparql] == [AWKWARD, *titles]


@both
def test_a_generation_lasts_until_the_data_changes_and_one_change_more(tmp_path, index):
    papers = FakePapers(tmp_path, RECORDS)
    first = index(papers)
    assert index(papers) == first and not first.notes
    papers.replace(RECORDS[:1])
    second = index(papers)
    assert second.path != first.path and first.path.is_dir()
    papers.replace([])
    assert set(first.path.parent.glob("generation-*")) == {first.path, second.path}
    assert {index(papers).path, second.path} == set(first.path.parent.glob("generation-*"))


def test_an_open_generation_is_untouched_by_a_rebuild(tmp_path):
    papers = FakePapers(tmp_path, RECORDS)
    store = Store.read_only(str(sparql_index(papers).path))
    n_triples = len(store)
    papers.replace([])
    assert len(Store.read_only(str(sparql_index(papers).path))) < n_triples == len(store)


def test_during_an_ingest_the_last_generation_answers_and_says_so(tmp_path):
    papers = FakePapers(tmp_path, RECORDS)
    papers.being_written = True
    assert count(papers) == 3  # there is no last one yet
    papers.replace(RECORDS[:1])
    table = run_cypher(papers, "MATCH (p:Paper) RETURN p.id")
    assert len(table) == 3 and "being written" in table.notes[0]
    papers.being_written = False
    assert count(papers) == 1


def test_a_first_build_is_waited_for_and_a_rebuild_is_not(tmp_path):
    papers = SlowPapers(tmp_path, RECORDS)
    with ThreadPoolExecutor(2) as threads:
        papers.hold()
        builds = [threads.submit(cypher_index, papers) for _ in range(2)]
        assert papers.started.wait(60)
        papers.proceed.set()
        [first] = {build.result() for build in builds}

        papers.replace([])
        papers.hold()
        rebuild = threads.submit(cypher_index, papers)
        assert papers.started.wait(60)
        meanwhile = cypher_index(papers)
        papers.proceed.set()
        assert meanwhile.path == first.path != rebuild.result().path
        assert "being rebuilt" in meanwhile.notes[0]


def test_an_index_of_another_schema_or_graph_is_never_used(tmp_path, monkeypatch):
    assert count(FakePapers(tmp_path, RECORDS)) == 3
    other = FakePapers(tmp_path, RECORDS[:1], graph_id="another")
    other.being_written = True
    assert count(other) == 1
    before = cypher_index(other)
    monkeypatch.setattr(indexes, "SCHEMA_VERSION", indexes.SCHEMA_VERSION + 1)
    assert cypher_index(other).path != before.path


def test_a_deleted_index_or_a_spoiled_pointer_is_built_again(tmp_path):
    papers = FakePapers(tmp_path, RECORDS)
    shutil.rmtree(cypher_index(papers).path)
    assert count(papers) == 3
    for spoiled in ("", "[]", "{}"):
        (tmp_path / "indexes/cypher/current.json").write_text(spoiled)
        assert count(papers) == 3


def test_a_spoiled_index_is_named(tmp_path):
    papers = FakePapers(tmp_path, RECORDS)
    (cypher_index(papers).path / "graph.lbug").write_bytes(b"spoiled" * 1000)
    with pytest.raises(KgbuildError, match=r"cannot open the Cypher index .*; delete .*indexes/cypher"):
        count(papers)


@both
def test_an_interrupted_build_leaves_nothing_and_the_next_one_works(tmp_path, index):
    def records():
        yield RECORDS[0]
        raise KeyboardInterrupt

    papers = FakePapers(tmp_path)
    papers.records = records()
    with pytest.raises(KeyboardInterrupt):
        index(papers)
    assert not list(tmp_path.glob("indexes/*/generation-*"))
    papers.replace(RECORDS)
    assert any(index(papers).path.iterdir())


@both
def test_a_folder_that_cannot_be_written_gets_one_line(tmp_path, index):
    (tmp_path / "indexes").write_text("a file in the way")
    with pytest.raises(KgbuildError, match=r"cannot build the index in .*: Not a directory"):
        index(FakePapers(tmp_path, RECORDS))


def test_importing_the_query_modules_loads_no_engine():
    script = "import sys, kgbuild.query.templates, kgbuild.graph.export; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert not {"ladybug", "pyoxigraph", "rdflib", "neo4j", "networkx", "torch"} & set(modules.split())


def test_the_sparql_index_holds_every_triple_when_loaded_in_portions(tmp_path, monkeypatch):
    monkeypatch.setattr(embedded, "_TRIPLES_IN_MEMORY", 50)
    store = Store.read_only(str(sparql_index(FakePapers(tmp_path, RECORDS)).path))
    assert len(store) > 100 and set(store) == set(triples(RECORDS))
