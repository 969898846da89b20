"""What a set-up was for, where its sentence says."""

import re
from typing import Literal

from kgbuild.link.roles import clause_around
from kgbuild.records import Document, Span

Purpose = Literal["training", "inference"]

_DATA = r"(?! (?:data|sets?|split|samples?|examples?|corpus))"
_ACTIVITY = re.compile(
    r"(?<![a-z])(?:(?P<training>(?:pre-?|re-?|post-)?train(?:s|ed|ing)?|fine-? ?tun(?:e[ds]?|ing)|distill\w*)"
    r"|(?P<inference>inference|decoding|latenc(?:y|ies)|serving|served|rtfs?|real-time factor"
    r"|evaluat(?:e[ds]?|ions?|ing)|test(?:ed|ing))"
    rf"|(?P<both>experiments))\b{_DATA}",
    re.IGNORECASE,
)
# "a pre-trained model" is a thing that is used, and not the work that is done.
_ADJECTIVE = re.compile(r"\b(?:an?|the|of|on|with|our|use[ds]?|using|from|each|all) \Z", re.IGNORECASE)
_STATED_AFTER = re.compile(
    r"(?:(?!\b(?:and|or)\b)[^,;]){0,60}?\b(?:for|to|during) (?:(?:both|all|the|model|our|run) ){0,2}",
    re.IGNORECASE,
)
_JOINED = re.compile(r"(?: [\w-]+)?(?:,? (?:and|or|as well as) |, | ?[/&] ?)(?:(?:the|for|model|then) ){0,2}")
_MAX_GAP = 30


def purpose_of(document: Document, span: Span) -> Purpose | None:
    """The activity stated just after the name, else the last one before it. Training and inference is neither."""
    before, after = clause_around(document, span)
    stated = _STATED_AFTER.match(after)
    if stated and (first := _ACTIVITY.match(after, stated.end())) and not first["both"]:
        second = _ACTIVITY.search(after, first.end(), first.end() + _MAX_GAP)
        return None if second and _are_joined(first, second) else _purpose(first)
    activities = [match for match in _ACTIVITY.finditer(before) if not _is_adjective(match)]
    # "Training experiments" are training.
    if len(activities) > 1 and activities[-1]["both"] and activities[-1].start() == activities[-2].end() + 1:
        activities.pop()
    if not activities or (len(activities) > 1 and _are_joined(*activities[-2:])):
        return None
    return _purpose(activities[-1])


def _purpose(activity: re.Match[str]) -> Purpose | None:
    return "training" if activity["training"] else "inference" if activity["inference"] else None


def _is_adjective(activity: re.Match[str]) -> bool:
    start = activity.start()
    return activity[0].endswith("ed") and bool(_ADJECTIVE.search(activity.string, max(0, start - 8), start))


def _are_joined(first: re.Match[str], second: re.Match[str]) -> bool:
    differ = first.lastgroup != second.lastgroup
    return differ and bool(_JOINED.fullmatch(first.string, first.end(), second.start()))
