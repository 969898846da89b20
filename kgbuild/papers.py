"""A graph folder as queries see it."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from kgbuild.records import Document, Snapshot
from kgbuild.store.reader import StoreReader, read_store


@dataclass(frozen=True, slots=True)
class StoredPapers:
    """The `Papers` of a store. Each call has a connection of its own, so threads may share it."""

    directory: Path

    @property
    def graph_id(self) -> str:
        with read_store(self.directory) as store:
            return store.graph_id()

    def version(self) -> str:
        with read_store(self.directory) as store:
            return _version(store)

    def is_being_written(self) -> bool:
        from kgbuild.store.writer import is_being_written

        return is_being_written(self.directory)

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        from kgbuild.linking import LinkedStore

        with read_store(self.directory) as store:
            yield Snapshot(_version(store), LinkedStore(store).records())

    def search(self, phrases: Sequence[str]) -> Mapping[str, float]:
        with read_store(self.directory) as store:
            return store.search(phrases)

    def document(self, paper_id: str) -> Document:
        with read_store(self.directory) as store:
            return store.document(paper_id)

    def current_id(self, any_id: str) -> str | None:
        with read_store(self.directory) as store:
            return store.current_id(any_id)


def _version(store: StoreReader) -> str:
    return hashlib.sha256(f"{store.graph_id()} {store.revision()} {_linker()}".encode()).hexdigest()[:12]


@cache
def _linker() -> str:
    """Stands for the installed linker and catalogues, without the cost of loading them."""
    from kgbuild.link import LINKER_VERSION

    catalogues = sorted(Path(str(files("kgbuild.ontology"))).glob("*.csv"))
    return f"{LINKER_VERSION} {hashlib.sha256(b''.join(map(Path.read_bytes, catalogues))).hexdigest()}"
