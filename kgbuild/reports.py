"""What an ingest tells its caller."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class IngestProgress:
    files_done: int
    files_total: int
    papers_done: int  # a JSON Lines file holds many


@dataclass(frozen=True, slots=True)
class Failure:
    source: str
    error: str


@dataclass(frozen=True, slots=True, kw_only=True)
class IngestReport:
    read: int
    unchanged: int
    failures: tuple[Failure, ...]
    papers: int  # in the whole graph
    # Of the papers just read, how many use each, commonest first. Corpus memory and corrections come later.
    devices: dict[str, int]
    software: dict[str, int]
    notes: tuple[str, ...]
