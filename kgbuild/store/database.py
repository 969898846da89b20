"""The store's tables, its format version, and connections to it."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from kgbuild.errors import KgbuildError, UsageError

T = TypeVar("T")

STORE_FILE = "store.sqlite"
LOCK_FILE = "store.lock"

# Script n takes a store from format n to format n + 1. Add scripts; never change one that was released.
_MIGRATIONS = [
    """
    CREATE TABLE state (graph_id TEXT NOT NULL, revision INTEGER NOT NULL);
    INSERT INTO state VALUES (lower(hex(randomblob(8))), 0);

    -- What was read from some bytes, wherever they lie. `digest` is their hash and their format.
    CREATE TABLE readings (
        number INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, extractor TEXT NOT NULL,
        reader_version INTEGER NOT NULL, text_id TEXT NOT NULL, metadata BLOB NOT NULL,
        mentions BLOB NOT NULL, document BLOB NOT NULL);
    CREATE VIRTUAL TABLE text_index USING fts5(text, content='', tokenize='porter unicode61');
    -- A cache: rows whose stamp is old are worked out again from the reading.
    CREATE TABLE links (
        digest TEXT PRIMARY KEY REFERENCES readings (digest) ON DELETE CASCADE,
        stamp TEXT NOT NULL, linked BLOB NOT NULL);

    -- `member` is '' but in a file of many papers. `named` comes from the file's name, `given` from the user.
    CREATE TABLE files (
        number INTEGER PRIMARY KEY, path TEXT NOT NULL, member TEXT NOT NULL, digest TEXT NOT NULL,
        named BLOB NOT NULL, given BLOB NOT NULL, paper_id TEXT, UNIQUE (path, member));
    CREATE INDEX files_by_digest ON files (digest);
    CREATE INDEX files_by_paper ON files (paper_id);
    CREATE TABLE file_keys (
        key TEXT NOT NULL, file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
        PRIMARY KEY (key, file)) WITHOUT ROWID;
    CREATE INDEX keys_by_file ON file_keys (file);
    CREATE TABLE failures (
        path TEXT NOT NULL, member TEXT NOT NULL, status TEXT NOT NULL, error TEXT NOT NULL,
        PRIMARY KEY (path, member));

    -- Files grouped into papers. `record` is a paper record with no facts.
    CREATE TABLE papers (id TEXT PRIMARY KEY, digest TEXT NOT NULL, record BLOB NOT NULL);
    CREATE INDEX papers_by_digest ON papers (digest);
    CREATE TABLE former_ids (id TEXT PRIMARY KEY, paper_id TEXT NOT NULL);
    CREATE INDEX former_ids_by_paper ON former_ids (paper_id);

    -- The corrections and catalogues as last applied, so that a half-made edit changes nothing.
    CREATE TABLE user_files (name TEXT PRIMARY KEY, content BLOB NOT NULL);
    CREATE TABLE similar_names (name TEXT NOT NULL, other TEXT NOT NULL);
    """
]
FORMAT_VERSION = len(_MIGRATIONS)


@contextmanager
def connect(directory: Path, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    """A connection in autocommit mode to a store in today's format."""
    path = directory / STORE_FILE
    absent = UsageError(f"there is no graph in {directory}; make one with `kgbuild ingest`, or give --graph")
    if not create and not path.is_file():
        raise absent
    try:
        with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise KgbuildError(
                    f"the graph in {directory} has format {version}, from a newer kgbuild; "
                    f"this one reads up to format {FORMAT_VERSION}, so upgrade kgbuild"
                )
            if version == 0 and not create:
                raise absent
            _migrate(database, version)
            database.execute("PRAGMA foreign_keys = ON")
            # With WAL, a power cut loses only the last papers.
            database.execute("PRAGMA synchronous = NORMAL")
            yield database
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            raise KgbuildError(
                f"cannot write {path}: {error}; finished papers are kept, so free some space and run again"
            ) from None
        raise KgbuildError(f"cannot use {path}: {error}") from error


def require_graph(directory: Path) -> None:
    with connect(directory):
        pass


def _migrate(database: sqlite3.Connection, version: int) -> None:
    if version == 0:
        database.execute("PRAGMA journal_mode = WAL")
    for target, script in enumerate(_MIGRATIONS[version:], start=version + 1):
        database.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {target}; COMMIT;")


def pack(value: Any) -> bytes:
    return zlib.compress(msgspec.json.encode(value), level=3)


def unpack(packed: bytes, kind: type[T]) -> T:
    return msgspec.json.decode(zlib.decompress(packed), type=kind)
