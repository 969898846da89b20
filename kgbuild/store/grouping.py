"""Keeps the table of papers in step with the table of files, touching only the files concerned."""

import sqlite3
from collections.abc import Iterable

from kgbuild.records import Metadata
from kgbuild.store.database import pack, unpack
from kgbuild.store.identity import Copy, describe_paper, group_copies
from kgbuild.store.places import Place

_COPY = """SELECT path, member, digest, text_id, extractor, metadata, named, given
           FROM files JOIN readings USING (digest) WHERE files.number = ?"""
_NEIGHBOURS = """SELECT file FROM file_keys WHERE key IN (SELECT key FROM file_keys WHERE file = ?1)
                 UNION SELECT number FROM files
                 WHERE paper_id = (SELECT paper_id FROM files WHERE number = ?1)"""


def load_copy(database: sqlite3.Connection, file: int) -> Copy:
    path, member, digest, text_id, extractor, *layers = database.execute(_COPY, [file]).fetchone()
    return Copy(str(Place(path, member)), digest, text_id, extractor, *(unpack(x, Metadata) for x in layers))


def regroup(database: sqlite3.Connection, changed_files: Iterable[int]) -> None:
    """Work out again the papers of these files, and of every file that is or was tied to them."""
    waiting = set(changed_files)
    for file in waiting:
        database.execute("DELETE FROM file_keys WHERE file = ?", [file])
        keys = load_copy(database, file).keys
        database.executemany("INSERT INTO file_keys VALUES (?, ?)", [(key, file) for key in keys])
    reached = set(waiting)
    while waiting:
        neighbours = {file for (file,) in database.execute(_NEIGHBOURS, [waiting.pop()])}
        waiting |= neighbours - reached
        reached |= neighbours

    files = {load_copy(database, file): file for file in sorted(reached)}
    old_ids = {
        file: database.execute("SELECT paper_id FROM files WHERE number = ?", [file]).fetchone()[0]
        for file in reached
    }
    database.executemany("DELETE FROM papers WHERE id = ?", [[old_id] for old_id in old_ids.values()])
    papers = [(*describe_paper(group), group) for group in group_copies(files)]
    for record, best, group in papers:
        database.execute("INSERT INTO papers VALUES (?, ?, ?)", [record.id, best.digest, pack(record)])
        database.executemany(
            "UPDATE files SET paper_id = ? WHERE number = ?", [(record.id, files[c]) for c in group]
        )
        database.execute("DELETE FROM former_ids WHERE id = ?", [record.id])
    current_ids = {record.id for record, _, _ in papers}
    for record, _, group in papers:
        for old_id in {old_ids[files[copy]] for copy in group} - current_ids - {None}:
            database.execute("UPDATE former_ids SET paper_id = ? WHERE paper_id = ?", [record.id, old_id])
            database.execute("INSERT OR REPLACE INTO former_ids VALUES (?, ?)", [old_id, record.id])


def drop_file(database: sqlite3.Connection, file: int) -> None:
    (paper_id,) = database.execute("DELETE FROM files WHERE number = ? RETURNING paper_id", [file]).fetchone()
    others = [
        other for (other,) in database.execute("SELECT number FROM files WHERE paper_id = ?", [paper_id])
    ]
    if not others:
        database.execute("DELETE FROM papers WHERE id = ?", [paper_id])
        database.execute("DELETE FROM former_ids WHERE paper_id = ?", [paper_id])
    regroup(database, others)
