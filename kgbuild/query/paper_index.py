"""The third index: each paper's finished record and each chart's numbers, so no page walks the graph."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from typing import Any

from kgbuild.errors import KgbuildError
from kgbuild.link.spelling import spelling_key
from kgbuild.query.census import Census
from kgbuild.query.indexes import Generation, Index
from kgbuild.query.overview import Overview, Profile, overview_of, profile_of
from kgbuild.records import PaperRecord, Papers
from kgbuild.store.database import pack, unpack

# Raise it whenever the tables, the stored types or the counting change, so that indexes are built again.
_LAYOUT = "layout 2"
_FILE = "papers.sqlite"
_TABLES = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE papers (
        id TEXT PRIMARY KEY, title TEXT, year INTEGER, source TEXT, title_key TEXT, audit TEXT);
    CREATE INDEX newest_first ON papers (year DESC, id);
    CREATE TABLE records (id TEXT PRIMARY KEY, record BLOB);
    CREATE TABLE paper_names (name TEXT, id TEXT, PRIMARY KEY (name, id)) WITHOUT ROWID;
    CREATE TABLE things (
        category TEXT, id TEXT, name TEXT, papers INTEGER, words TEXT, profile BLOB,
        PRIMARY KEY (category, id));
    CREATE INDEX commonest_first ON things (category, papers DESC, name, words);
    CREATE TABLE overview (overview BLOB);
"""
_THINGS_WITH_WORDS = "SELECT id FROM things WHERE category = ? AND instr(words, ?) ORDER BY papers DESC, name"
_NO_TEXT = re.compile("[\0\ud800-\udfff]")


class PaperIndex:
    def __init__(self, database: sqlite3.Connection, generation: Generation) -> None:
        self._database = database
        self.generation = generation

    def overview(self) -> Overview:
        return unpack(self._column("SELECT overview FROM overview")[0], Overview)

    def records(self, ids: Sequence[str]) -> list[PaperRecord]:
        """Those of these papers that it has, in their order."""
        query = "SELECT record FROM json_each(?) CROSS JOIN records ON records.id = value ORDER BY key"
        return [unpack(record, PaperRecord) for record in self._column(query, json.dumps(ids))]

    def headings(self, ids: Sequence[str]) -> Iterable[tuple[str, str | None, int | None, str]]:
        """The id, title, year and source of each."""
        query = """SELECT papers.id, title, year, source FROM json_each(?)
                   CROSS JOIN papers ON papers.id = value ORDER BY key"""
        return self._database.execute(query, [json.dumps(ids)])

    def newest_first(self, audit_marks: Sequence[str] = ()) -> list[str]:
        """The ids of the papers that have all these marks."""
        tests = " AND instr(audit, ?)" * len(audit_marks)
        query = f"SELECT id FROM papers WHERE true{tests} ORDER BY year DESC, id"
        return self._column(query, *(f" {mark} " for mark in audit_marks))

    def ids_named(self, name: str) -> list[str]:
        return self._column("SELECT id FROM paper_names WHERE name = ? ORDER BY id", name.casefold())

    def ids_titled(self, words: str, *, whole: bool) -> list[str]:
        test = "title_key = ?" if whole else "instr(title_key, ?)"
        key = spelling_key(words)
        return self._column(f"SELECT id FROM papers WHERE {test} ORDER BY id", key) if key else []

    def profile(self, category: str, id_or_name: str) -> Profile | None:
        for column in ("id", "name"):
            query = f"SELECT profile FROM things WHERE category = ? AND {column} = ?"
            if found := self._column(query, category, id_or_name):
                return unpack(found[0], Profile)
        return None

    def profile_spelled(self, category: str, spelling: str) -> Profile | None:
        """The commonest thing that papers spell so. A merged name's former id is one of its spellings."""
        ids = self._column(_THINGS_WITH_WORDS, category, f" {spelling_key(spelling)} ")
        return self.profile(category, ids[0]) if ids else None

    def things(self, category: str, words: str = "") -> list[str]:
        """The ids of those whose name, kind or spellings hold `words`, the commonest first."""
        return self._column(_THINGS_WITH_WORDS, category, spelling_key(words))

    def commonest_names(self, category: str, limit: int) -> list[str]:
        query = "SELECT name FROM things WHERE category = ? AND papers > 0 ORDER BY papers DESC, name LIMIT ?"
        return self._column(query, category, limit)

    def _column(self, query: str, *values: str | int) -> list[Any]:
        bound = [_NO_TEXT.sub("\ufffd", value) if isinstance(value, str) else value for value in values]
        return [value for (value,) in self._database.execute(query, bound)]


@contextmanager
def paper_index(papers: Papers) -> Iterator[PaperIndex]:
    generation = Index(papers, "papers", _LAYOUT, _write).generation()
    try:
        with closing(
            sqlite3.connect(f"{(generation.path / _FILE).as_uri()}?immutable=1", uri=True)
        ) as database:
            yield PaperIndex(database, generation)
    except sqlite3.DatabaseError as error:
        raise KgbuildError(
            f"cannot read the index of papers ({error}); delete {generation.path.parent} to rebuild it"
        ) from error


def _write(records: Iterable[PaperRecord], folder: Path) -> None:
    census = Census()
    try:
        with closing(sqlite3.connect(folder / _FILE)) as database:
            database.executescript(_TABLES)
            for record in records:
                marks = [value for (name, value), *_ in census.add(record) if name == "audit"]
                _write_paper(database, record, marks)
            for thing in census.things.values():
                _write_thing(database, profile_of(census, thing))
            database.execute("INSERT INTO overview VALUES (?)", [pack(overview_of(census))])
            database.commit()
    except sqlite3.OperationalError as error:  # a full disk, which the store must not take for its own
        raise OSError(str(error)) from error


def _write_paper(database: sqlite3.Connection, record: PaperRecord, audit_marks: list[str]) -> None:
    heading = record.id, record.title, record.year, record.source
    keys = spelling_key(record.title or ""), f" {' '.join(audit_marks)} "
    database.execute("INSERT INTO papers VALUES (?, ?, ?, ?, ?, ?)", heading + keys)
    database.execute("INSERT INTO records VALUES (?, ?)", [record.id, pack(record)])
    names = {name.casefold() for name in _names_of(record) if name}
    database.executemany("INSERT INTO paper_names VALUES (?, ?)", [(name, record.id) for name in names])


def _write_thing(database: sqlite3.Connection, profile: Profile) -> None:
    thing = profile.thing
    keys = filter(None, map(spelling_key, [thing.name, *(bar.label for bar in profile.spellings.bars)]))
    words = f"{spelling_key(thing.kind or '')} {' '.join(keys)} "  # only a spelling has a space on both sides
    row = thing.category, thing.id, thing.name, profile.used.papers, words
    database.execute("INSERT INTO things VALUES (?, ?, ?, ?, ?, ?)", [*row, pack(profile)])


def _names_of(record: PaperRecord) -> Iterator[str | None]:
    yield record.doi
    for paper_id in (record.id, *record.aliases):
        yield from (paper_id, paper_id.partition(":")[2])
    for source in record.sources:
        file, _, member = source.partition("#")
        yield from (source, member, PurePath(source).name, PurePath(file).name, PurePath(file).stem)
