"""The explorer's filters as conditions of `ask`, so that one reading covers a question and its filters."""

import re
from dataclasses import replace

from kgbuild.errors import UsageError
from kgbuild.link.hardware.devices import Device
from kgbuild.query.ask.conditions import (
    ANY_KIND,
    UNKNOWN,
    Amount,
    Bound,
    Condition,
    Hardware,
    Joined,
    Mentioned,
    Tool,
    Year,
    join,
)
from kgbuild.query.ask.logic import MOST_CONDITIONS
from kgbuild.query.census import AUDIT_CHOICES, CATEGORIES, MENTIONED, NO_YEAR, Selection
from kgbuild.query.paper_index import PaperIndex
from kgbuild.query.template_names import Named, Names
from kgbuild.records import Papers

FILTERS = ("device", "memory", "count", "software", "platform", "year", "audit", "role")

_LONGEST = 200
_CHOICES = {"role": ("used", "mentioned"), "audit": tuple(AUDIT_CHOICES)}
_WHOLE = r"([0-9]{1,12})"
_AMOUNTS = {
    "memory": (r"([0-9]{1,12}(?:\.[0-9]+)?)(?: ?gb?)?", "a size in GB such as 40, 24-48 or 32+"),
    "count": (_WHOLE, "a number of devices such as 8, 2-4 or 64+"),
    "year": (_WHOLE, f"one such as 2023, 2020-2022, 2021+ or {NO_YEAR}"),
}


class _Undated(Year):
    def __str__(self) -> str:
        return "have no year"


def narrowed(question: Condition, filters: Selection, papers: Papers, index: PaperIndex) -> Condition:
    """The question and every filter but `audit`. Device, memory and count hold within one set-up."""
    _check(filters)
    parts = list(question.parts) if isinstance(question, Joined) and question.word == "AND" else [question]
    things = [_thing(name, text, papers, index) for name, text in filters if name in CATEGORIES]
    amounts = {name: _amount(name, text) for name, text in filters if name in _AMOUNTS}
    year = amounts.pop("year", None)
    if MENTIONED[0] in filters:
        if amounts or not things:
            raise UsageError("to find mentions, give a device, software or platform, and no memory or count")
        parts += map(Mentioned, things)
    else:
        setups = [thing for thing in things if isinstance(thing, Hardware)]
        for setup in setups or [Hardware(kinds=ANY_KIND - {"cpu"})] * bool(amounts):
            _add_setup(parts, replace(setup, memory=amounts.get("memory"), count=amounts.get("count")))
        parts += [thing for thing in things if isinstance(thing, Tool)]
    if year:
        parts.append(_Undated(year) if year == UNKNOWN else Year(year))
    return join("AND", parts)


def _check(filters: Selection) -> None:
    if len(filters) > MOST_CONDITIONS or any(len(text) > _LONGEST for _, text in filters):
        raise UsageError(
            f"a search has at most {MOST_CONDITIONS} filters, each of at most {_LONGEST} characters"
        )
    if repeated := [name for name in _AMOUNTS if sum(name == other for other, _ in filters) > 1]:
        raise UsageError(f"give one {repeated[0]}, or a range")
    for name, text in filters:
        if name in _CHOICES and text not in _CHOICES[name]:
            raise UsageError(f"the {name} must be {' or '.join(_CHOICES[name])}, not {text!r}")


def _add_setup(parts: list[Condition], setup: Hardware) -> None:
    """Into the question's own set-up, if one can meet both: "A100" with the memory 40 is an A100 40 GB."""
    for place, part in enumerate(parts):
        if isinstance(part, Hardware) and (both := part.joined(setup)):
            parts[place] = both
            return
    parts.append(setup)


def _thing(category: str, text: str, papers: Papers, index: PaperIndex) -> Hardware | Tool:
    named = _named(category, text, papers, index)
    if category == "device":
        return Hardware(device=Device(name=named.name, kind="other"))  # it is matched by its id alone
    return Tool("Software" if category == "software" else "Platform", *named)


def _named(category: str, text: str, papers: Papers, index: PaperIndex) -> Named:
    if not (profile := index.profile(category, text)):
        try:
            return Names(papers, neo4j=False).find(category, text)
        except UsageError:
            if not (profile := index.profile_spelled(category, text)):
                raise
    return Named(profile.thing.id, profile.thing.name)


def _amount(name: str, text: str) -> Amount:
    if name == "year" and text.casefold() == NO_YEAR:
        return UNKNOWN
    number, examples = _AMOUNTS[name]
    match = re.fullmatch(rf"{number} ?(?:(\+)|(?:-|–|to) ?{number})?", text, re.IGNORECASE)
    if not match:
        raise UsageError(f"cannot read the {name} {text!r}; give {examples}")
    first, or_more, second = match.groups()
    if second:
        low, high = sorted((first, second), key=float)
        return Amount(((Bound(">=", low), Bound("<=", high)),))
    return Amount(((Bound(">=" if or_more else "=", first),),))
