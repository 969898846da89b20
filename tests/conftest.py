import os
import signal
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

import kgbuild
from kgbuild.analysis import Analyser
from kgbuild.parallel.workers import Processes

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

    class Here(Processes):
        def __init__(self, analyser, size):
            super().__init__(analyser, size)
            self.analyser = analyser

        def map(self, function, tasks, ahead=None):
            return map(function, tasks)

        def run(self, step, task):
            analyser = self.analyser
            if not (analyser.catalogue_folder and analyser.catalogue_folder.exists()):
                analyser = _loaded(replace(analyser, catalogue_folder=None))
            if step in (Analyser.__call__, Analyser.screen):
                read.append(task[0].member or task[0].path.name)
            return step(analyser, task)

    monkeypatch.setattr("kgbuild.parallel.team.Processes", Here)
    return read
