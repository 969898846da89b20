"""The bookkeeping of one ingest: what needs reading, storing each result, and counting."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from kgbuild.analysis import Analysis, Task, Unread, load_tasks
from kgbuild.read import metadata_from_name
from kgbuild.read.bibliography import Entry
from kgbuild.records import Facts, Metadata, Source, first_known
from kgbuild.reports import Failure, IngestProgress, IngestReport
from kgbuild.store.database import pack
from kgbuild.store.identity import content_digest
from kgbuild.store.matching import PaperMatcher
from kgbuild.store.places import Place
from kgbuild.store.reader import Origin
from kgbuild.store.writer import StoreWriter


class Intake:
    def __init__(
        self,
        store: StoreWriter,
        origin: Origin,
        link_stamp: str,
        files: Sequence[Path],
        progress: Callable[[IngestProgress], None],
    ) -> None:
        self._store, self._origin, self._link_stamp, self._progress = store, origin, link_stamp, progress
        self._files = {path: number for number, path in enumerate(files)}
        self._n_read = self._n_unchanged = self._n_outdated = self._n_files_done = 0
        self._failures: list[Failure] = []
        self._devices: Counter[str] = Counter()
        self._software: Counter[str] = Counter()

    def tasks(self, *, refresh: bool) -> Iterator[Task]:
        """The sources that need reading. Those whose bytes the store knows are noted on the way."""
        self._progress(IngestProgress(0, len(self._files), 0))
        for path in self._files:
            members, is_whole = set(), True
            for source, unopened in load_tasks(path):
                members.add(source.member or "")
                is_whole = not unopened
                digest = content_digest(source.content, source.format)
                origin = self._store.origin(digest)
                if origin is None or (refresh and origin != self._origin):
                    yield source, unopened
                    continue
                with self._store.change():
                    self._put_file(source, digest)
                self._n_unchanged += 1
                self._n_outdated += origin != self._origin
                self._tell(source)
            if is_whole:  # a file of many papers that breaks off midway may still hold the others
                with self._store.change():
                    self._store.keep_members(self._place(Source(path, "", b"")).path, members)

    def keep(self, source: Source, result: Analysis | Unread) -> None:
        with self._store.change():
            if isinstance(result, Unread):
                self._store.put_failure(self._place(source), result.status, result.error)
                self._failures.append(Failure(str(Place.of(source.path, source.member)), result.error))
            else:
                digest = content_digest(source.content, source.format)
                self._store.put_reading(digest, self._origin, result.document, result.mentions)
                self._store.put_links(digest, self._link_stamp, pack(result.linked))
                self._put_file(source, digest)
                self._count(result.linked.facts)
        self._tell(source)

    def give_metadata(self, path: Path, entries: Sequence[Entry]) -> list[str]:
        """Returns a note for each row that fits no paper, or several."""
        matcher = PaperMatcher(self._store.copies())
        by_paper: dict[str, Metadata] = {}
        notes = []
        for entry in entries:
            name = (
                entry.metadata.title or next(iter(entry.file_names), None) or entry.metadata.doi or "the row"
            )
            match sorted(matcher.match(entry.file_names, entry.metadata)):
                case [paper_id]:
                    by_paper[paper_id] = first_known(by_paper.get(paper_id, Metadata()), entry.metadata)
                case []:
                    notes.append(f"{path}, line {entry.line}: {name} matches no paper")
                case several:
                    notes.append(
                        f"{path}, line {entry.line}: {name} matches {len(several)} papers; give its path"
                    )
        with self._store.change():
            self._store.give_metadata(by_paper)
        return notes

    def finish(self, notes: list[str]) -> IngestReport:
        with self._store.change():
            self._store.tidy()
        if self._n_outdated:
            notes = [
                *notes,
                f"{self._n_outdated} were read by another extractor or reader; --refresh reads them again",
            ]
        return IngestReport(
            read=self._n_read,
            unchanged=self._n_unchanged,
            failures=tuple(self._failures),
            papers=self._store.n_papers(),
            devices=dict(self._devices.most_common()),
            software=dict(self._software.most_common()),
            notes=tuple(notes),
        )

    def _place(self, source: Source) -> Place:
        return Place.of(source.path, source.member, relative_to=self._store.directory)

    def _put_file(self, source: Source, digest: str) -> None:
        named = Metadata() if source.member else metadata_from_name(source.path)
        self._store.put_file(self._place(source), digest, named)

    def _count(self, facts: Facts) -> None:
        self._n_read += 1
        self._devices.update(sorted({s.device for s in facts.setups if s.device and s.role == "used"}))
        self._software.update(tool.name for tool in facts.software if tool.role == "used")

    def _tell(self, source: Source) -> None:
        self._n_files_done = max(self._n_files_done, self._files[source.path] + (source.member is None))
        n_papers = self._n_read + self._n_unchanged + len(self._failures)
        self._progress(IngestProgress(self._n_files_done, len(self._files), n_papers))
