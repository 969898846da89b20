"""The frozen types that pass between stages. Offsets count characters of `Document.text`."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, fields
from operator import itemgetter
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

Span = tuple[int, int]
Number = int | float  # a plain float would come back from the store as 40.0
Status = Literal["ok", "no_text", "failed"]
Role = Literal["used", "mentioned"]
FoundBy = Literal["model", "catalogue", "correction"]
DeviceKind = Literal["gpu", "tpu", "cpu", "other"]

# SH-NER's entity types, as its files spell them.
DEVICE = "Hardware-device"
MEMORY = "Device-Memory"
COUNT = "Device-Count"
SOFTWARE = "Software-Entity"
CLOUD = "Cloud-Platform"
GRAPH_TYPES = frozenset({DEVICE, MEMORY, COUNT, SOFTWARE, CLOUD})


@dataclass(frozen=True, slots=True)
class Source:
    """The bytes of one paper. A reader needs nothing else, so a source can go to any process."""

    path: Path
    format: str
    content: bytes
    member: str | None = None  # which paper, in a file that holds many


@dataclass(frozen=True, slots=True)
class Metadata:
    title: str | None = None
    year: int | None = None
    venue: str | None = None
    doi: str | None = None  # lower case, with no resolver prefix
    arxiv_id: str | None = None  # with no version
    arxiv_version: int | None = None
    acl_id: str | None = None
    authors: tuple[str, ...] = ()
    abstract: str | None = None


def first_known(*candidates: Metadata) -> Metadata:
    """Each field from the first candidate that has it."""
    values = {field.name: [getattr(each, field.name) for each in candidates] for field in fields(Metadata)}
    return Metadata(**{name: next(filter(None, found)) for name, found in values.items() if any(found)})


@dataclass(frozen=True, slots=True)
class Evidence:
    """The sentence that supports a fact. `marks` slice `text` at the words that state it."""

    text: str
    page: int | None
    section: str | None
    marks: tuple[Span, ...] = ()


@dataclass(frozen=True, slots=True)
class Document:
    """A paper's running text, without its reference list."""

    text: str
    sentences: tuple[Span, ...]
    # Each is (char_start, value), sorted. Pages may repeat: a footnote follows the sentence it interrupted.
    pages: tuple[tuple[int, int], ...] = ()
    sections: tuple[tuple[int, str], ...] = ()
    metadata: Metadata = Metadata()

    def page_at(self, offset: int) -> int | None:
        index = bisect_right(self.pages, offset, key=itemgetter(0))
        return self.pages[index - 1][1] if index else None

    def section_at(self, offset: int) -> str | None:
        index = bisect_right(self.sections, offset, key=itemgetter(0))
        return self.sections[index - 1][1] if index else None

    def sentence_index(self, offset: int) -> int:
        return max(0, bisect_right(self.sentences, offset, key=itemgetter(0)) - 1)

    def evidence(self, name: Span, *details: Span) -> Evidence:
        """The sentences that hold these spans, on the page and in the section of `name`."""
        spans = sorted({name, *details})
        start = self.sentences[self.sentence_index(spans[0][0])][0]
        end = self.sentences[self.sentence_index(max(right for _, right in spans) - 1)][1]
        marks = tuple((left - start, right - start) for left, right in spans)
        return Evidence(self.text[start:end], self.page_at(name[0]), self.section_at(name[0]), marks)


@dataclass(frozen=True, slots=True)
class Mention:
    """A span that the model scored. One that is not `accepted` is a weak candidate, kept for linking."""

    char_start: int
    char_end: int
    type: str
    probabilities: dict[str, float]  # by type; what they leave of 1 is "none"
    accepted: bool = True
    # From 0 to 1: above a half, the name is judged a program, and no model, metric, method or data set.
    program: float | None = None

    @property
    def span(self) -> Span:
        return self.char_start, self.char_end

    @property
    def score(self) -> float:
        return self.probabilities[self.type]


@dataclass(frozen=True, slots=True, kw_only=True)
class Setup:
    """A device with its count and its memory. "8 GPUs" has no `device`."""

    device: str | None
    kind: DeviceKind
    count: int | None = None
    count_min: int | None = None
    count_unit: Literal["device", "core"] = "device"
    memory_gb: Number | None = None
    memory_source: Literal["stated", "catalogue"] | None = None
    nominal_memory_gb: Number | None = None
    purpose: Literal["training", "inference"] | None = None
    hours: Number | None = None
    device_hours: Number | None = None
    role: Role = "used"
    found_by: FoundBy = "model"
    device_id: str | None = None
    vendor: str | None = None
    device_year: int | None = None
    catalogued: bool = False
    surface_forms: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Software:
    name: str
    id: str
    version: str | None = None
    kind: str | None = None
    catalogued: bool = False
    surface_forms: tuple[str, ...] = ()
    role: Role = "used"
    found_by: FoundBy = "model"
    evidence: tuple[Evidence, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Platform:
    name: str
    id: str
    kind: str | None = None
    catalogued: bool = False
    surface_forms: tuple[str, ...] = ()
    role: Role = "used"
    found_by: FoundBy = "model"
    evidence: tuple[Evidence, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Duration:
    hours: Number
    unit: Literal["wall", "device"]
    setup: int | None = None  # an index into the paper's set-ups
    role: Role = "used"
    evidence: tuple[Evidence, ...] = ()


@dataclass(frozen=True, slots=True)
class Facts:
    setups: tuple[Setup, ...] = ()
    software: tuple[Software, ...] = ()
    cloud: tuple[Platform, ...] = ()
    durations: tuple[Duration, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class PaperRecord:
    """One paper and its facts, or one unreadable file and its `error`. An unknown value is None."""

    id: str
    source: str
    sources: tuple[str, ...] = ()
    status: Status = "ok"
    error: str | None = None
    title: str | None = None
    year: int | None = None
    venue: str | None = None
    doi: str | None = None
    arxiv_id: str | None = None
    acl_id: str | None = None
    authors: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()  # the paper's other ids
    extractor: str | None = None
    setups: tuple[Setup, ...] = ()
    software: tuple[Software, ...] = ()
    cloud: tuple[Platform, ...] = ()
    durations: tuple[Duration, ...] = ()


@dataclass(frozen=True, slots=True)
class Table:
    """The rows that answer a query, as JSON values, and what a reader should know about them."""

    columns: tuple[str, ...]
    rows: tuple[dict[str, Any], ...]
    notes: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)


class Snapshot(NamedTuple):
    """Every readable paper at one moment, sorted by id. `records` can be walked once."""

    version: str
    records: Iterator[PaperRecord]


class Papers(Protocol):
    """What queries need of a graph folder."""

    @property
    def directory(self) -> Path: ...

    @property
    def graph_id(self) -> str:
        """Random, and fixed when the graph is made."""

    def version(self) -> str:
        """A short word that changes whenever a record may have."""

    def is_being_written(self) -> bool: ...

    def snapshot(self) -> AbstractContextManager[Snapshot]: ...

    def search(self, phrases: Sequence[str]) -> Mapping[str, float]:
        """The ids of the papers whose text holds every phrase, each with its relevance (higher is better)."""

    def document(self, paper_id: str) -> Document: ...

    def current_id(self, any_id: str) -> str | None:
        """The id of the paper that has or had this one."""
