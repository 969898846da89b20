"""A labelled sentence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

WordRange = tuple[int, int, str]  # the first word, the last word, and the type


class Label(NamedTuple):
    char_start: int
    char_end: int
    type: str


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    labels: tuple[Label, ...] = ()
    paper_id: str | None = None


def from_words(words: Sequence[str], ranges: Iterable[WordRange], paper_id: str | None) -> Example:
    """The sentence that has one space between its words."""
    starts = list(accumulate((len(word) + 1 for word in words), initial=0))
    labels = (Label(starts[first], starts[last + 1] - 1, kind) for first, last, kind in ranges)
    return Example(" ".join(words), tuple(labels), paper_id)


def group_by_paper(examples: Iterable[Example]) -> list[list[int]]:
    """The positions of each paper's sentences. A sentence with no paper stands alone."""
    papers: dict[str | int, list[int]] = {}
    for position, example in enumerate(examples):
        papers.setdefault(example.paper_id or position, []).append(position)
    return list(papers.values())
