"""The Cypher and SPARQL indexes under GRAPH/indexes/. They hold nothing of their own, and can be deleted.

An index is never changed in place, since its readers would fail. Each build makes a new generation,
and then points `current.json` at it.
"""

import json
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from kgbuild.errors import KgbuildError
from kgbuild.graph.embedded import write_ladybug, write_oxigraph
from kgbuild.graph.schema import SCHEMA_VERSION
from kgbuild.records import PaperRecord, Papers


class Generation(NamedTuple):
    """A finished index, to be opened read-only, and what a reader should know about its age."""

    path: Path
    notes: tuple[str, ...] = ()


def cypher_index(papers: Papers) -> Generation:
    import ladybug

    return _Index(papers, "cypher", f"ladybug {ladybug.__version__}", write_ladybug).generation()


def sparql_index(papers: Papers) -> Generation:
    import pyoxigraph

    return _Index(papers, "sparql", f"pyoxigraph {pyoxigraph.__version__}", write_oxigraph).generation()


class _Finished(NamedTuple):
    path: Path
    data_version: str


class _Index:
    def __init__(
        self, papers: Papers, name: str, engine: str, write: Callable[[Iterable[PaperRecord], Path], None]
    ) -> None:
        self.papers = papers
        self.write = write
        self.folder = papers.directory.absolute() / "indexes" / name
        self.pointer = self.folder / "current.json"
        self.stamp = f"graph {papers.graph_id}, schema {SCHEMA_VERSION}, {engine}"

    def generation(self) -> Generation:
        last = self._last_finished()
        if last and last.data_version == self.papers.version():
            return Generation(last.path)
        if last and self.papers.is_being_written():
            return Generation(
                last.path, ("The graph is being written; these rows leave out its latest changes.",)
            )
        try:
            return self._build_or_wait(last)
        except (OSError, RuntimeError) as error:
            cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
            raise KgbuildError(
                f"cannot build the index in {self.folder}: {cause}; it needs write access and free space"
            ) from error

    def _last_finished(self) -> _Finished | None:
        try:
            pointer = json.loads(self.pointer.read_bytes())
        except (OSError, ValueError):
            return None
        path = self.folder / pointer["generation"]
        return _Finished(path, pointer["data"]) if pointer["stamp"] == self.stamp and path.is_dir() else None

    def _build_or_wait(self, last: _Finished | None) -> Generation:
        from filelock import FileLock, Timeout

        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.folder / "build.lock", blocking=last is None):
                last = self._last_finished()  # another process may have built it meanwhile
                if last and last.data_version == self.papers.version():
                    return Generation(last.path)
                return Generation(self._build(last))
        except Timeout:
            assert last is not None
            return Generation(
                last.path, ("The index is being rebuilt; these rows leave out the latest changes.",)
            )

    def _build(self, last: _Finished | None) -> Path:
        # The last generation stays for those who still read it. Older and unfinished ones go.
        for old in self.folder.glob("generation-*"):
            if not last or old != last.path:
                shutil.rmtree(old, ignore_errors=True)
        path = self.folder / f"generation-{os.urandom(6).hex()}"
        path.mkdir()
        with self.papers.snapshot() as snapshot:
            self.write(snapshot.records, path)
        draft = self.pointer.with_suffix(".new")
        draft.write_text(json.dumps({"generation": path.name, "data": snapshot.version, "stamp": self.stamp}))
        draft.replace(self.pointer)
        return path
