import os
import signal
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

import kgbuild

REPOSITORY = Path(__file__).parent.parent
EXAMPLES = REPOSITORY / "examples" / "papers"


def pytest_sessionstart():
    # A shell starts background jobs with Ctrl-C ignored, and some tests press it.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def no_graph_from_the_environment(monkeypatch):
    monkeypatch.delenv("KGBUILD_GRAPH", raising=False)


@pytest.fixture(scope="session")
def shared():
    folder = REPOSITORY.parent / "shared"
    assert folder.is_dir(), "the extended tests need the papers and data sets in ../shared"
    return folder


@pytest.fixture(scope="session")
def real_graph(shared, tmp_path_factory):
    """The 64 real papers. KGBUILD_TEST_GRAPH names a graph of them that is already made."""
    graph = kgbuild.Graph(os.environ.get("KGBUILD_TEST_GRAPH") or tmp_path_factory.mktemp("real"))
    assert not graph.ingest(shared / "papers" / "pdf").failures
    return graph


@pytest.fixture(scope="session")
def examples_graph(tmp_path_factory):
    graph = kgbuild.Graph(tmp_path_factory.mktemp("examples"))
    assert not graph.ingest(EXAMPLES, workers=2).failures
    return graph


@cache
def _loaded(analyser):
    return analyser


@pytest.fixture
def in_process(monkeypatch):
    """Runs the real stages here, as each worker process would spend seconds on loading the model.

    Gives the list of the names of the files that were read.
    """
    read = []

    def run_here(analyser, tasks, n_workers, time_limit):
        has_own_catalogue = analyser.catalogue_folder and analyser.catalogue_folder.exists()
        analyser = analyser if has_own_catalogue else _loaded(replace(analyser, catalogue_folder=None))
        for task in tasks:
            read.append(task[0].member or task[0].path.name)
            yield task, analyser(task)

    monkeypatch.setattr("kgbuild.analysis.run_in_workers", run_here)
    return read
