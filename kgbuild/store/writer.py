"""Changes to a store. There is one writer at a time, and each change commits whole or not at all."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.records import Document, Mention, Metadata, Status, first_known
from kgbuild.store.database import LOCK_FILE, connect, pack, require_graph, unpack
from kgbuild.store.grouping import drop_file, load_copy, regroup
from kgbuild.store.identity import Copy, text_id
from kgbuild.store.places import Place
from kgbuild.store.reader import Origin, StoreReader

_LOCK_WAIT_SECONDS = 3
# Without it, the search for stale links reads every paper's facts. Any format does with it or without.
_WRITERS_INDEX = "CREATE INDEX IF NOT EXISTS links_by_stamp ON links (stamp, digest)"


class StoreWriter(StoreReader):
    @contextmanager
    def change(self) -> Iterator[None]:
        """One transaction. The revision moves only with a change, so indexes outlive an idle ingest."""
        n_changes = self._database.total_changes
        with self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield
            if self._database.total_changes != n_changes:
                self._database.execute("UPDATE state SET revision = revision + 1")

    def put_reading(
        self, digest: str, origin: Origin, document: Document, mentions: Sequence[Mention]
    ) -> None:
        self._drop_reading(digest)
        row = [
            digest,
            *origin,
            text_id(document.text),
            pack(document.metadata),
            pack(mentions),
            pack(document),
        ]
        number = self._database.execute(
            "INSERT INTO readings VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row
        ).lastrowid
        self._database.execute("INSERT INTO text_index (rowid, text) VALUES (?, ?)", [number, document.text])
        regroup(self._database, self._files("digest = ?", digest))

    def put_links(self, digest: str, stamp: str, linked: bytes) -> None:
        self._database.execute("INSERT OR REPLACE INTO links VALUES (?, ?, ?)", [digest, stamp, linked])

    def put_file(self, place: Place, digest: str, named: Metadata) -> None:
        """Note that a reading's bytes lie here. A renamed or moved file keeps what was known of it."""
        query = "SELECT number, path, member, named FROM files WHERE digest = ?"
        twins = self._database.execute(query, [digest]).fetchall()
        if any((path, member) == place for _, path, member, _ in twins):
            return
        self._database.execute("DELETE FROM failures WHERE (path, member) = (?, ?)", place)
        if gone := [twin for twin in twins if not (self.directory / twin[1]).exists()]:
            self.drop_places([place])
            named = named if named != Metadata() else unpack(gone[0][3], Metadata)
            query = "UPDATE files SET path = ?, member = ?, named = ? WHERE number = ?"
            self._database.execute(query, [*place, pack(named), gone[0][0]])
        else:
            query = """INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, NULL)
                       ON CONFLICT DO UPDATE SET digest = excluded.digest, named = excluded.named"""
            self._database.execute(query, [*place, digest, pack(named), pack(Metadata())])
        regroup(self._database, self._files("(path, member) = (?, ?)", *place))

    def put_failure(self, place: Place, status: Status, error: str) -> None:
        """The file's earlier facts go too: they came from bytes that are no longer there."""
        query = "SELECT status, error FROM failures WHERE (path, member) = (?, ?)"
        if self._database.execute(query, place).fetchone() != (status, error):
            self.drop_places([place])
            self._database.execute("INSERT INTO failures VALUES (?, ?, ?, ?)", [*place, status, error])

    def drop_places(self, places: Iterable[Place]) -> None:
        for place in places:
            self._database.execute("DELETE FROM failures WHERE (path, member) = (?, ?)", place)
            for file in self._files("(path, member) = (?, ?)", *place):
                drop_file(self._database, file)

    def keep_members(self, path: str, members: Collection[str]) -> None:
        """Drop the papers that a file of many no longer holds."""
        query = "SELECT member FROM files WHERE path = ?1 UNION SELECT member FROM failures WHERE path = ?1"
        stored = [member for (member,) in self._database.execute(query, [path])]
        self.drop_places(Place(path, member) for member in stored if member not in members)

    def tidy(self) -> None:
        """Forget readings that no file has any more, and failures whose file is gone."""
        # Counting is ten times as quick as comparing, and after most ingests every reading has a file.
        counts = "SELECT (SELECT count(*) FROM readings) > (SELECT count(DISTINCT digest) FROM files)"
        if self._database.execute(counts).fetchone()[0]:
            unused = "SELECT digest FROM readings EXCEPT SELECT digest FROM files"
            for (digest,) in self._database.execute(unused).fetchall():
                self._drop_reading(digest)
        self.drop_places(
            place for place, _, _ in self.failures() if not (self.directory / place.path).exists()
        )

    def copies(self) -> Iterator[tuple[str, Copy]]:
        """Every file, with the id of its paper."""
        for file, paper_id in self._database.execute("SELECT number, paper_id FROM files"):
            yield paper_id, load_copy(self._database, file)

    def give_metadata(self, by_paper: Mapping[str, Metadata]) -> None:
        changed = []
        for paper_id, metadata in by_paper.items():
            for file in self._files("paper_id = ?", paper_id):
                earlier = load_copy(self._database, file).given
                if (given := first_known(metadata, earlier)) != earlier:
                    self._database.execute("UPDATE files SET given = ? WHERE number = ?", [pack(given), file])
                    changed.append(file)
        regroup(self._database, changed)

    def put_user_files(self, contents: Mapping[str, bytes]) -> None:
        if contents != self.user_files():
            self._database.execute("DELETE FROM user_files")
            self._database.executemany("INSERT INTO user_files VALUES (?, ?)", contents.items())

    def put_similar_names(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._database.execute("DELETE FROM similar_names")
        self._database.executemany("INSERT INTO similar_names VALUES (?, ?)", pairs)

    def _files(self, condition: str, *values: str) -> list[int]:
        return [
            row[0] for row in self._database.execute(f"SELECT number FROM files WHERE {condition}", values)
        ]

    def _drop_reading(self, digest: str) -> None:
        query = "DELETE FROM readings WHERE digest = ? RETURNING number, document"
        for number, document in self._database.execute(query, [digest]).fetchall():
            # The index keeps no text of its own, so it must be told what to forget.
            forget = "INSERT INTO text_index (text_index, rowid, text) VALUES ('delete', ?, ?)"
            self._database.execute(forget, [number, unpack(document, Document).text])


@contextmanager
def write_store(directory: Path, *, create: bool = False) -> Iterator[StoreWriter]:
    if not create:
        require_graph(directory)  # before a lock file is left there
    lock = FileLock(directory / LOCK_FILE)
    try:
        directory.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=_LOCK_WAIT_SECONDS)
    except Timeout:
        raise KgbuildError(
            f"another kgbuild is writing to {directory}; run again when it has finished"
        ) from None
    except OSError as error:
        raise UsageError(f"cannot keep a graph in {directory}: {error.strerror}") from None
    try:
        with connect(directory, create=create) as database:
            database.execute(_WRITERS_INDEX)
            yield StoreWriter(database, directory)
    finally:
        lock.release()


def is_being_written(directory: Path) -> bool:
    try:
        with FileLock(directory / LOCK_FILE, timeout=0):
            return False
    except Timeout:
        return True
