"""A paper's facts in words, as the terminal, the explorer and the report show them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kgbuild.query.census import Thing, thing_of
from kgbuild.query.setup_words import describe_setup
from kgbuild.records import Duration, Evidence, PaperRecord, Platform, Setup, Software

_FOUND_BY = {"catalogue": "found by the catalogue", "correction": "from a correction"}


class Fact(NamedTuple):
    words: str
    used: bool
    details: tuple[str, ...]
    thing: Thing | None
    evidence: tuple[Evidence, ...]


def stack_of(record: PaperRecord) -> dict[str, list[Fact]]:
    """The facts under each heading, those that the authors used first."""
    groups = {
        "Hardware": [_named(setup, describe_setup(setup), *_setup_details(setup)) for setup in record.setups],
        "Software": [_named(tool, f"{tool.name} {tool.version or ''}".strip()) for tool in record.software],
        "Platforms": [_named(platform, platform.name) for platform in record.cloud],
        "Time": [_timed(duration, record) for duration in record.durations],
    }
    return {heading: sorted(facts, key=lambda fact: not fact.used) for heading, facts in groups.items()}


def used_by(record: PaperRecord) -> list[Fact]:
    """The authors' own facts, each wording once."""
    facts = (fact for group in stack_of(record).values() for fact in group)
    return list({fact.words: fact for fact in facts if fact.used}.values())


def pieces(evidence: Evidence) -> list[tuple[str, bool]]:
    """A sentence cut at its marks, and whether each piece is marked. Marks that overlap become one.

    >>> pieces(Evidence("on 8xA100 GPUs", None, None, ((3, 5), (4, 9))))
    [('on ', False), ('8xA100', True), (' GPUs', False)]
    """
    cuts = [0]
    for start, end in sorted(evidence.marks):
        if len(cuts) > 1 and start <= cuts[-1]:
            cuts[-1] = max(cuts[-1], end)
        else:
            cuts += [start, end]
    parts = (evidence.text[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True))
    return [(part, place % 2 == 1) for place, part in enumerate(parts) if part]


def whereabouts(evidence: Evidence) -> str:
    return joined([evidence.page and f"page {evidence.page}", evidence.section])


def joined(parts: Iterable[object]) -> str:
    """The known ones, on one line."""
    return " · ".join(str(part) for part in parts if part)


def _named(fact: Setup | Software | Platform, words: str, *details: str) -> Fact:
    thing = thing_of(fact)
    doubts = [_FOUND_BY.get(fact.found_by), "in no catalogue" if thing and not thing.catalogued else None]
    return Fact(words, fact.role == "used", (*details, *filter(None, doubts)), thing, fact.evidence)


def _timed(duration: Duration, record: PaperRecord) -> Fact:
    words = _hours(duration.hours) if duration.unit == "wall" else f"{_number(duration.hours)} device-hours"
    details = () if duration.setup is None else (f"on {describe_setup(record.setups[duration.setup])}",)
    return Fact(words, duration.role == "used", details, None, duration.evidence)


def _setup_details(setup: Setup) -> Iterator[str]:
    if setup.purpose:
        yield f"for {setup.purpose}"
    if setup.memory_source == "catalogue":
        yield "memory from the catalogue"
    elif setup.memory_gb and setup.memory_gb != setup.nominal_memory_gb:
        yield f"stated as {setup.memory_gb:g} GB"


def _hours(hours: float) -> str:
    """
    >>> _hours(1), _hours(0.25), _hours(0.001), _hours(1500.5)
    ('1 hour', '15 minutes', '3.6 seconds', '1,500.5 hours')
    """
    per_hour, unit = (1, "hour") if hours >= 1 else (60, "minute") if hours >= 0.016 else (3600, "second")
    amount = _number(hours * per_hour)
    return f"{amount} {unit}{'s' * (amount != '1')}"


def _number(number: float) -> str:
    return f"{number:,.2f}".rstrip("0").rstrip(".")
