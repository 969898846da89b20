"""A LaTeX paper in an archive, as arXiv and Overleaf hand it out."""

import posixpath

from kgbuild.errors import UnreadableError
from kgbuild.read.archives import unpack
from kgbuild.read.latex import read_latex
from kgbuild.read.latex_project import flatten, starts_paper
from kgbuild.records import Document

_MOST_CANDIDATES = 20


def read(content: bytes) -> Document:
    files = unpack(content, (".tex", ".sty", ".txt"))
    mains = sorted(name for name in files if name.lower().endswith(".tex") and starts_paper(files[name]))
    if not mains:
        raise UnreadableError(
            r"the archive has no .tex file with \documentclass; if it holds papers, unpack it"
        )
    if len(mains) > _MOST_CANDIDATES or len({posixpath.dirname(name) for name in mains}) > 2:
        raise UnreadableError(f"the archive holds {len(mains)} LaTeX papers; unpack it and give the folder")
    # A cover letter or the publisher's template often lies beside the paper.
    return read_latex(max((_flattened(name, files) for name in mains), key=len))


def _flattened(main: str, files: dict[str, bytes]) -> str:
    folder, name = posixpath.split(main)
    return flatten(name, lambda path: files.get(posixpath.join(folder, path)), files[main])
