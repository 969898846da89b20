"""An analyser whose model is quick to start, and whose steps crash where a paper's text says so."""

import os
from types import SimpleNamespace

from kgbuild.analysis import Analyser
from kgbuild.records import Mention


def _obey(document, step):
    if f"crash the {step}" in document.text:
        os._exit(9)


def _select(document):
    _obey(document, "screen")
    return [0]


def _read_papers(papers):
    """Each paper's one weak mention tells how it was tagged."""
    for document, _ in papers:
        _obey(document, "model")
    told = {"n_papers": len(papers), "pid": os.getpid()}
    return [
        (Mention(0, 1, "n_papers", told | {"n_chars": len(document.text)}, accepted=False),)
        for document, _ in papers
    ]


class Obedient(Analyser):
    _screen = SimpleNamespace(select=_select)
    _extractor = SimpleNamespace(read_papers=_read_papers)


class WithoutDriver(Obedient):
    @property
    def _extractor(self):
        raise RuntimeError("CUDA driver version is insufficient")
