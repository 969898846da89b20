"""Pairs predicted spans with labelled ones, and names what went wrong with the rest."""

from collections.abc import Callable, Iterator, Set
from typing import NamedTuple


class TokenSpan(NamedTuple):
    first: int
    last: int
    type: str

    def overlaps(self, other: "TokenSpan") -> bool:
        return self.first <= other.last and other.first <= self.last


# Tried in this order, so that the partial matches are the exact ones and those with a wrong boundary.
_NEAR_MISSES: dict[str, Callable[[TokenSpan, TokenSpan], bool]] = {
    "wrong_boundary": lambda wanted, found: wanted.type == found.type and wanted.overlaps(found),
    "wrong_type": lambda wanted, found: (wanted.first, wanted.last) == (found.first, found.last),
    "wrong_both": TokenSpan.overlaps,
}
ERRORS = ("missing", "extra", *_NEAR_MISSES)  # the ScdNER paper's M, E, WC, CW and WW


def outcomes(labelled: Set[TokenSpan], predicted: Set[TokenSpan]) -> Iterator[tuple[str, str]]:
    """`exact` or one of `ERRORS`, with the label's type if there is a label. No span is used twice."""
    yield from (("exact", span.type) for span in labelled & predicted)
    unfound, spare = sorted(labelled - predicted), sorted(predicted - labelled)
    for error, is_pair in _NEAR_MISSES.items():
        waiting, unfound = unfound, []
        for wanted in waiting:
            if partner := next((found for found in spare if is_pair(wanted, found)), None):
                spare.remove(partner)
                yield error, wanted.type
            else:
                unfound.append(wanted)
    yield from (("missing", span.type) for span in unfound)
    yield from (("extra", span.type) for span in spare)
