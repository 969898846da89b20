"""One paper's way from bytes to facts, and spreading that work over processes."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from kgbuild.errors import UnreadableError, UsageError
from kgbuild.link.catalogue import Catalogue, load_catalogue
from kgbuild.link.corpus import LinkedPaper
from kgbuild.link.paper import link_paper
from kgbuild.ner.config import read_config
from kgbuild.read import READER_VERSION, load_sources, read_source
from kgbuild.records import GRAPH_TYPES, Document, Mention, Source, Status
from kgbuild.store.reader import Origin
from kgbuild.workers import Lost, default_workers, run_in_workers

if TYPE_CHECKING:
    from kgbuild.ner.extractor import Extractor

SECONDS_PER_FILE = 300


@dataclass(frozen=True, slots=True)
class Analysis:
    document: Document
    mentions: tuple[Mention, ...]
    linked: LinkedPaper


@dataclass(frozen=True, slots=True)
class Unread:
    status: Status
    error: str


# A file that is refused unread travels with its cause, so results keep their order.
Task = tuple[Source, Unread | None]


@dataclass(frozen=True)
class Analyser:
    """read → ner → link. The model and the catalogues load on first use, in the process that uses them."""

    extractor_folder: Path
    device: str = "cpu"
    screened: bool = True
    catalogue_folder: Path | None = None

    def __call__(self, task: Task) -> Analysis | Unread:
        document = read_task(task)
        return document if isinstance(document, Unread) else self.analyse(document)

    def analyse(self, document: Document) -> Analysis:
        mentions = self._extractor.find_mentions(document, screened=self.screened)
        return Analysis(document, mentions, link_paper(document, mentions, self._catalogue))

    @cached_property
    def _extractor(self) -> "Extractor":
        from kgbuild.ner.extractor import Extractor

        return Extractor.load(self.extractor_folder, self.device)

    @cached_property
    def _catalogue(self) -> Catalogue:
        return load_catalogue(self.catalogue_folder)


def origin_of(extractor_folder: Path) -> Origin:
    """What this extractor's readings will be stamped with. It must find the types that a graph is made of."""
    settings = read_config(extractor_folder)
    if missing := GRAPH_TYPES - set(settings.types):
        raise UsageError(
            f"the extractor in {extractor_folder} does not find {', '.join(sorted(missing))}, "
            "which a graph needs; use it with `kgbuild predict`"
        )
    return Origin(settings.fingerprint, READER_VERSION)


def load_tasks(path: Path) -> Iterator[Task]:
    try:
        for source in load_sources(path):
            yield source, None
    except UnreadableError as error:
        yield Source(path, "", _first_bytes(path)), Unread(error.status, str(error))


def _first_bytes(path: Path) -> bytes:
    """Enough of a refused file to give it an id of its own."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(2**22)
    return b""


def read_task(task: Task) -> Document | Unread:
    source, unopened = task
    try:
        return unopened or read_source(source)
    except UnreadableError as error:
        return Unread(error.status, str(error))


def analyse_all(
    tasks: Iterable[Task], analyser: Analyser, workers: int | None
) -> Generator[tuple[Source, Analysis | Unread]]:
    """Each source with its result, in order. On a GPU, workers only read and this process has the model."""
    if workers is not None and workers < 1:
        raise UsageError(f"workers must be at least 1, not {workers}")
    work = analyser if analyser.device == "cpu" else read_task
    with closing(run_in_workers(work, tasks, workers or default_workers(), SECONDS_PER_FILE)) as results:
        for (source, _), result in results:
            if isinstance(result, Lost):
                yield source, Unread("failed", f"{result.cause}; save the paper again, or in another format")
            else:
                yield source, analyser.analyse(result) if isinstance(result, Document) else result
