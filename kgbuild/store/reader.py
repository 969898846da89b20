"""Everything that can be asked of a store."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from kgbuild.errors import UsageError
from kgbuild.records import Document, Mention, PaperRecord, Status
from kgbuild.store.database import connect, unpack
from kgbuild.store.places import Place


class Origin(NamedTuple):
    """What made a reading."""

    extractor: str
    reader_version: int


class StoredPaper(NamedTuple):
    record: PaperRecord
    former_ids: tuple[str, ...]
    digest: str
    linked: bytes | None  # None if it was linked under another stamp


class StoreReader:
    def __init__(self, database: sqlite3.Connection, directory: Path) -> None:
        self._database = database
        self.directory = directory

    def graph_id(self) -> str:
        return str(self._database.execute("SELECT graph_id FROM state").fetchone()[0])

    def revision(self) -> int:
        return int(self._database.execute("SELECT revision FROM state").fetchone()[0])

    def n_papers(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM papers").fetchone()[0])

    def n_outdated(self, current: Origin) -> int:
        query = """SELECT count(*) FROM papers JOIN readings USING (digest)
                   WHERE (extractor, reader_version) != (?, ?)"""
        return int(self._database.execute(query, current).fetchone()[0])

    def origin(self, digest: str) -> Origin | None:
        query = "SELECT extractor, reader_version FROM readings WHERE digest = ?"
        row = self._database.execute(query, [digest]).fetchone()
        return Origin(*row) if row else None

    def papers(self, link_stamp: str) -> Iterator[StoredPaper]:
        query = """SELECT id, record, papers.digest, linked FROM papers
                   LEFT JOIN links ON links.digest = papers.digest AND stamp = ? ORDER BY id"""
        for paper_id, record, digest, linked in self._database.execute(query, [link_stamp]):
            former = self._database.execute(
                "SELECT id FROM former_ids WHERE paper_id = ? ORDER BY id", [paper_id]
            )
            yield StoredPaper(unpack(record, PaperRecord), tuple(row[0] for row in former), digest, linked)

    def stale_digests(self, link_stamp: str) -> list[str]:
        query = "SELECT digest FROM links WHERE stamp != ?"
        return [digest for (digest,) in self._database.execute(query, [link_stamp])]

    def reading(self, digest: str) -> tuple[Document, tuple[Mention, ...]]:
        query = "SELECT document, mentions FROM readings WHERE digest = ?"
        document, mentions = self._database.execute(query, [digest]).fetchone()
        return unpack(document, Document), unpack(mentions, tuple[Mention, ...])

    def current_id(self, any_id: str) -> str | None:
        """The id of the paper that has or had this one."""
        query = """SELECT paper_id FROM file_keys JOIN files ON file = number WHERE key = ?1
                   UNION ALL SELECT paper_id FROM former_ids WHERE id = ?1"""
        row = self._database.execute(query, [any_id]).fetchone()
        return str(row[0]) if row else None

    def document(self, paper_id: str) -> Document:
        query = "SELECT document FROM papers JOIN readings USING (digest) WHERE id = ?"
        if not (row := self._database.execute(query, [self.current_id(paper_id)]).fetchone()):
            raise UsageError(f"the graph has no paper {paper_id}")
        return unpack(row[0], Document)

    def search(self, phrases: Sequence[str]) -> dict[str, float]:
        # Quoted, a phrase stays text whatever operators it holds.
        quoted = " ".join('"' + phrase.replace('"', '""').replace("\0", " ") + '"' for phrase in phrases)
        query = """SELECT papers.id, -rank FROM text_index JOIN readings ON number = text_index.rowid
                   JOIN papers USING (digest) WHERE text_index MATCH ?"""
        return dict(self._database.execute(query, [quoted or '""']))

    def places(self, paper_id: str | None = None) -> list[Place]:
        """Where one paper's files lie or, with no id, all files, the unreadable ones too."""
        if paper_id:
            rows = self._database.execute("SELECT path, member FROM files WHERE paper_id = ?", [paper_id])
        else:
            rows = self._database.execute(
                "SELECT path, member FROM files UNION SELECT path, member FROM failures"
            )
        return [Place(*row) for row in rows]

    def failures(self) -> list[tuple[Place, Status, str]]:
        rows = self._database.execute(
            "SELECT path, member, status, error FROM failures ORDER BY path, member"
        )
        return [(Place(path, member), status, error) for path, member, status, error in rows]

    def user_files(self) -> dict[str, bytes]:
        return dict(self._database.execute("SELECT name, content FROM user_files"))

    def similar_names(self) -> list[tuple[str, str]]:
        return self._database.execute("SELECT name, other FROM similar_names ORDER BY name, other").fetchall()


@contextmanager
def read_store(directory: Path) -> Iterator[StoreReader]:
    """The store at one moment, whatever a writer does meanwhile."""
    with connect(directory) as database:
        database.execute("BEGIN")
        yield StoreReader(database, directory)
