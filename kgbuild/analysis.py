"""One paper's way from bytes to facts, in steps that any process can take."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from kgbuild.errors import UnreadableError, UsageError
from kgbuild.link.catalogue import Catalogue, load_catalogue
from kgbuild.link.corpus import LinkedPaper
from kgbuild.ner.config import SCREEN_FILE, read_config
from kgbuild.ner.devices import resolve_device
from kgbuild.read import READER_VERSION, load_sources, read_source
from kgbuild.records import GRAPH_TYPES, Document, Mention, Source, Status
from kgbuild.store.reader import Origin

if TYPE_CHECKING:
    from kgbuild.ner.extractor import Extractor
    from kgbuild.ner.screen import Screen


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
Screened = tuple[Document, Sequence[int]]  # with the numbers of the sentences for the model
Tagged = tuple[Document, tuple[Mention, ...]]


@dataclass(frozen=True)
class Analyser:
    """read → ner → link. The model and the catalogues load on first use, in the process that uses them."""

    extractor_folder: Path
    device: str = "cpu"
    screened: bool = True
    catalogue_folder: Path | None = None

    def __call__(self, task: Task) -> Analysis | Unread:
        document = read_task(task)
        if isinstance(document, Unread):
            return document
        mentions = self._extractor.find_mentions(document, screened=self.screened)
        return Analysis(document, mentions, self.link((document, mentions)))

    # The same in three steps, of which only `tag` needs the model and its device.

    def screen(self, task: Task) -> Screened | Unread:
        document = read_task(task)
        if isinstance(document, Unread):
            return document
        return document, self._screen.select(document) if self.screened else range(len(document.sentences))

    def tag(self, papers: Sequence[Screened]) -> list[tuple[Mention, ...]]:
        return self._extractor.read_papers(papers)

    def link(self, paper: Tagged) -> LinkedPaper:
        from kgbuild.link.paper import link_paper  # slow to import, and as a rule only workers link

        return link_paper(*paper, self._catalogue)

    @cached_property
    def _screen(self) -> "Screen":
        from kgbuild.ner.screen import Screen

        try:
            return Screen.load(self.extractor_folder / SCREEN_FILE)
        except (OSError, ValueError) as error:
            raise UsageError(
                f"the screen in {self.extractor_folder} is damaged ({error}); copy or train it again"
            ) from None

    @cached_property
    def _extractor(self) -> "Extractor":
        from kgbuild.ner.extractor import Extractor

        # Asked again here, as a cluster's node may have a GPU that its torch cannot use.
        return Extractor.load(self.extractor_folder, resolve_device(self.device))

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
