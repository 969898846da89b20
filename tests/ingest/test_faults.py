"""Real ingests, stopped in the ways that laptops stop them."""

import resource
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from random import Random

import pytest

from kgbuild import Graph, KgbuildError, UsageError
from kgbuild.store.writer import write_store
from tests.made_up import exported, write

N_PAPERS = 60


@pytest.fixture
def papers(tmp_path):
    for n in range(N_PAPERS):
        sentences = f"We trained on {n + 2} A100 GPUs with PyTorch 2.{n}. " * 8
        write(tmp_path / "papers" / f"{n}.md", sentences, title=f"Paper {n}", abstract=f"Number {n}.")
    return tmp_path / "papers"


def start_ingest(papers, graph, prepare=None):
    command = [
        sys.executable,
        "-m",
        "kgbuild",
        "ingest",
        papers,
        "--graph",
        graph.directory,
        "--workers",
        "1",
    ]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=prepare)


def n_stored(graph):
    with suppress(UsageError):
        return sum(row["count"] for row in graph.status().rows if row["status"] in ("ok", "outdated"))
    return 0


def wait_for(graph, n_papers, process):
    while n_stored(graph) < n_papers:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)


def test_ingest_goes_on_after_ctrl_c_and_kills_to_the_same_export(papers, tmp_path, in_process):
    graph, random = Graph(tmp_path / "graph"), Random(1)
    for stop in (signal.SIGKILL, signal.SIGINT, signal.SIGKILL):
        with start_ingest(papers, graph) as process:
            wait_for(graph, wanted := n_stored(graph) + random.randint(1, 6), process)
            time.sleep(random.random() / 50)
            process.send_signal(stop)
            said = process.stderr.read()  # ends only when the workers have gone too
        assert "Traceback" not in said and n_stored(graph) >= wanted
        if stop == signal.SIGINT:
            assert process.returncode == 130 and "Finished papers are kept" in said
    assert 0 < graph.ingest(papers).read < N_PAPERS
    unbroken = Graph(tmp_path / "unbroken")
    unbroken.ingest(papers)
    assert exported(graph) == exported(unbroken)


def test_a_full_disk_keeps_what_was_done(papers, tmp_path, in_process):
    graph = Graph(tmp_path / "graph")
    with start_ingest(
        papers, graph, lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000,) * 2)
    ) as process:
        said = process.stderr.read()
    assert process.returncode == 1 and "free some space" in said and said.count("\n") == 1
    assert 0 < n_stored(graph) < N_PAPERS
    assert graph.ingest(papers).papers == N_PAPERS


def test_beside_a_writer_queries_work_and_another_writer_is_refused(
    papers, tmp_path, in_process, monkeypatch
):
    monkeypatch.setattr("kgbuild.store.writer._LOCK_WAIT_SECONDS", 0.1)
    graph = Graph(tmp_path / "graph")
    graph.ingest(papers / "0.md")
    with write_store(graph.directory) as store, store.change():
        store.drop_places(store.places())
        assert len(graph.ask("papers using A100")) == 1
        with pytest.raises(KgbuildError, match="another kgbuild is writing"):
            graph.ingest(papers)
    assert len(graph.ask("papers using A100")) == 0


def test_a_newer_format_is_refused_untouched(papers, tmp_path, in_process):
    graph = Graph(tmp_path / "graph")
    graph.ingest(papers / "0.md")
    with closing(sqlite3.connect(graph.directory / "store.sqlite")) as database:
        database.execute("PRAGMA user_version = 999")
    before = (graph.directory / "store.sqlite").read_bytes()
    for use in (graph.status, lambda: graph.ingest(papers)):
        with pytest.raises(KgbuildError, match="format 999, from a newer kgbuild"):
            use()
    assert (graph.directory / "store.sqlite").read_bytes() == before
