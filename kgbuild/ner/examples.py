"""A labelled sentence."""

from dataclasses import dataclass
from typing import NamedTuple


class Label(NamedTuple):
    char_start: int
    char_end: int
    type: str


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    labels: tuple[Label, ...] = ()
    paper_id: str | None = None
