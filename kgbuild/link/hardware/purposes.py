"""What a set-up was for, where the paper says."""

import re
from collections.abc import Iterable
from itertools import pairwise, takewhile
from typing import Literal

from kgbuild.link.roles import clause_around
from kgbuild.records import Document, Span

_DATA = r"(?! (?:data|sets?|split|samples?|examples?|corpus))"
_ACTIVITY = re.compile(
    r"(?<![a-z])(?:(?P<training>(?:pre-?|re-?|post-)?train(?:s|ed|ing)?|fine-? ?tun(?:e[ds]?|ing)|distill\w*)"
    r"|(?P<inference>inference|decoding|latenc(?:y|ies)|serving|served|rtfs?|real-time factor"
    r"|evaluat(?:e[ds]?|ions?|ing)|test(?:ed|ing))"
    rf"|(?P<both>experiments))\b{_DATA}",
    re.IGNORECASE,
)
# "a pre-trained model" is a thing that is used, and not the work that is done.
_BEFORE_ADJECTIVE = re.compile(r"\b(?:an?|the|of|on|with|our|use[ds]?|using|from|each) \Z", re.IGNORECASE)
_STATED_AFTER = re.compile(
    r"(?:(?!\b(?:and|or)\b)[^,;]){0,60}?\b(?:for|to|during) (?:(?:both|all|the|model|our|run) ){0,3}",
    re.IGNORECASE,
)
_JOINED = re.compile(r"(?: [\w-]+)?(?:,? (?:and|or|and/or|as well as) |, | ?[/&] ?)(?:the |for )?(?:\w+ )?")
_WIDEST_JOIN = 30


def purpose_of(document: Document, spans: Iterable[Span]) -> Literal["training", "inference"] | None:
    """The one purpose of the devices at these spans. Both purposes, or "experiments", give None."""
    activities = set().union(*(_activities(document, span) for span in spans))
    return "training" if activities == {"training"} else "inference" if activities == {"inference"} else None


def _activities(document: Document, span: Span) -> set[str | None]:
    """The activity stated just after the name, else the last one before it, with any that is joined to it."""
    before, after = clause_around(document, span)
    stated = _STATED_AFTER.match(after)
    if stated and (first := _ACTIVITY.match(after, stated.end())):
        second = _ACTIVITY.search(after, first.end(), first.end() + _WIDEST_JOIN)
        return (
            {first.lastgroup, second.lastgroup}
            if second and _are_joined(first, second)
            else {first.lastgroup}
        )

    found = [match for match in _ACTIVITY.finditer(before) if not _is_adjective(match)]
    if len(found) > 1 and found[-1]["both"] and found[-1].start() == found[-2].end() + 1:
        found.pop()  # "training experiments"
    joined = takewhile(lambda pair: _are_joined(*pair), reversed(list(pairwise(found))))
    return {match.lastgroup for match in (*found[-1:], *(first for first, _ in joined))}


def _is_adjective(activity: re.Match[str]) -> bool:
    start = activity.start()
    return activity[0].endswith("ed") and bool(
        _BEFORE_ADJECTIVE.search(activity.string, max(0, start - 8), start)
    )


def _are_joined(first: re.Match[str], second: re.Match[str]) -> bool:
    return bool(_JOINED.fullmatch(first.string, first.end(), second.start()))
