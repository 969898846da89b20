"""The Cypher and SPARQL indexes under GRAPH/indexes/. They hold nothing of their own, and can be deleted.

An index is never changed in place, since its readers would fail. Each build makes a new generation,
and then points `current.json` at it.
"""

import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import msgspec

from kgbuild.errors import KgbuildError
from kgbuild.graph.embedded import write_ladybug, write_oxigraph
from kgbuild.graph.schema import SCHEMA_VERSION
from kgbuild.records import PaperRecord, Papers

_BEING_WRITTEN = "The graph is being written; these rows leave out its latest changes."
_BEING_REBUILT = "The index is being rebuilt; these rows leave out the graph's latest changes."


class Generation(NamedTuple):
    """A finished index, to be opened read-only, and what a reader should know about its age."""

    path: Path
    notes: tuple[str, ...] = ()


def cypher_index(papers: Papers) -> Generation:
    import ladybug

    return Index(papers, "cypher", f"ladybug {ladybug.__version__}", write_ladybug).generation()


def sparql_index(papers: Papers) -> Generation:
    import pyoxigraph

    return Index(papers, "sparql", f"pyoxigraph {pyoxigraph.__version__}", write_oxigraph).generation()


class _Pointer(msgspec.Struct):
    generation: str
    data_version: str
    stamp: str  # with another, the generation is of no use, where older data is still of some


class Index:
    def __init__(
        self, papers: Papers, name: str, engine: str, write: Callable[[Iterable[PaperRecord], Path], None]
    ) -> None:
        self.papers = papers
        self.write = write
        self.folder = papers.directory.absolute() / "indexes" / name
        self.pointer_file = self.folder / "current.json"
        self.stamp = f"graph {papers.graph_id}, schema {SCHEMA_VERSION}, {engine}"

    def generation(self) -> Generation:
        last = self._last_finished()
        if last and last.data_version == self.papers.version():
            return Generation(self.folder / last.generation)
        if last and self.papers.is_being_written():
            return Generation(self.folder / last.generation, (_BEING_WRITTEN,))
        try:
            return self._build_or_wait(last)
        except (OSError, RuntimeError) as error:
            cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
            raise KgbuildError(
                f"cannot build the index in {self.folder}: {cause}; it needs write access and free space"
            ) from error

    def _last_finished(self) -> _Pointer | None:
        try:
            last = msgspec.json.decode(self.pointer_file.read_bytes(), type=_Pointer)
        except (OSError, msgspec.DecodeError):
            return None
        return last if last.stamp == self.stamp and (self.folder / last.generation).is_dir() else None

    def _build_or_wait(self, last: _Pointer | None) -> Generation:
        from filelock import FileLock, Timeout

        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.folder / "build.lock", blocking=last is None):
                last = self._last_finished()  # another process may have built it meanwhile
                if not last or last.data_version != self.papers.version():
                    self._remove_all_but(last)
                    last = self._build()
                return Generation(self.folder / last.generation)
        except Timeout:
            assert last is not None
            return Generation(self.folder / last.generation, (_BEING_REBUILT,))

    def _remove_all_but(self, last: _Pointer | None) -> None:
        """The last generation stays for those who still read it."""
        for path in self.folder.glob("generation-*"):
            if not last or path.name != last.generation:
                shutil.rmtree(path, ignore_errors=True)

    def _build(self) -> _Pointer:
        path = self.folder / f"generation-{os.urandom(6).hex()}"
        path.mkdir()
        try:
            with self.papers.snapshot() as snapshot:
                self.write(snapshot.records, path)
        except BaseException:
            shutil.rmtree(path, ignore_errors=True)
            raise
        pointer = _Pointer(path.name, snapshot.version, self.stamp)
        draft = self.pointer_file.with_suffix(".new")
        draft.write_bytes(msgspec.json.encode(pointer))
        draft.replace(self.pointer_file)
        return pointer
