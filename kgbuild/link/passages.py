"""Tools for the grammars of hardware and time, which read a paper in lower case and near one offset."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from kgbuild.records import Document, Span

Match = re.Match[str]
Pattern = re.Pattern[str]


def lower_case(text: str) -> str:
    """Lower case at the same offsets: only the dotted İ would grow."""
    return text.replace("İ", "I").lower()


@lru_cache(maxsize=1)
def lower_paper(text: str) -> str:
    """`lower_case` for a whole paper, which each grammar asks for in turn."""
    return lower_case(text)


def any_of(choices: str) -> str:
    """A group that matches any of these patterns, which ", " separates.

    >>> any_of("with, equipped with, contain(?:s|ing)")
    '(?:with|equipped with|contain(?:s|ing))'
    """
    return f"(?:{choices.replace(', ', '|')})"


@dataclass(frozen=True, slots=True)
class Passage:
    """A stretch of the paper that a pattern may not leave. Offsets count from the start of the paper.

    Every search has a short reach, so a sentence that never ends costs no more than its length.
    """

    lower: str
    start: int
    end: int

    @classmethod
    def around(cls, document: Document, lower: str, span: Span, reach: int = 250) -> Self:
        """The sentence that holds the span, up to `reach` characters to either side."""
        start, end = document.sentences[document.sentence_index(span[0])]
        return cls(lower, max(start, span[0] - reach), min(end, span[1] + reach))

    def before(self, pattern: Pattern, offset: int, reach: int = 60) -> Match | None:
        r"""The first match just before the offset. A pattern that must touch it ends in \Z."""
        return pattern.search(self.lower, max(self.start, offset - reach), offset)

    def after(self, pattern: Pattern, offset: int) -> Match | None:
        return pattern.match(self.lower, offset, self.end)

    def has(self, pattern: Pattern) -> bool:
        return bool(pattern.search(self.lower, self.start, self.end))

    def __getitem__(self, span: Span) -> str:
        return self.lower[span[0] : span[1]]
