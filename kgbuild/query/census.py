"""Counts papers by what they used. Every chart is a part of this one count."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations
from typing import Literal, NamedTuple

from kgbuild.query.audit import audit
from kgbuild.records import PaperRecord, Platform, Setup, Software

Category = Literal["device", "software", "platform"]
# Filters of a search, by name and value. (("device", "nvidia-a100"), ("year", "2023")) selects some papers.
Selection = tuple[tuple[str, str], ...]

CATEGORIES: tuple[Category, ...] = ("device", "software", "platform")
AUDIT_ITEMS = {
    "device_model": "Device model",
    "count": "Device count",
    "memory": "Device memory",
    "time": "Run time",
    "software_versions": "Software versions",
}
COMPLETE = "complete"
# Each value of the filter `audit`, in words that follow "papers that".
AUDIT_CHOICES = {
    COMPLETE: "report everything",
    **{f"no-{item}": f"omit {words.lower()}" for item, words in AUDIT_ITEMS.items()},
    **{f"has-{item}": f"report {words.lower()}" for item, words in AUDIT_ITEMS.items()},
}
NO_YEAR = "none"
MENTIONED: Selection = (("role", "mentioned"),)

_COUNT_RANGES = {"1": 1, "2": 2, "3-4": 4, "5-8": 8, "9-16": 16, "17-64": 64, "65-256": 256}  # each one's top


@dataclass(frozen=True, slots=True)
class Thing:
    """A device, a tool or a platform."""

    category: Category
    id: str
    name: str
    kind: str | None
    catalogued: bool
    vendor: str | None = None
    year: int | None = None

    @property
    def selection(self) -> Selection:
        return ((self.category, self.id),)


class Bar(NamedTuple):
    label: str
    papers: int
    selection: Selection


class Chart(NamedTuple):
    bars: tuple[Bar, ...]
    papers: int  # those with some value, which may be in several bars or in one that is left out
    n_values: int


class Census:
    def __init__(self) -> None:
        self.n_papers = 0
        self.extractors: Counter[str] = Counter()
        self.things: dict[tuple[str, str], Thing] = {}
        self._by_value: defaultdict[tuple[Selection, str], Counter[str]] = defaultdict(Counter)
        self._with_any: Counter[tuple[Selection, str]] = Counter()

    def add(self, record: PaperRecord) -> set[Selection]:
        """Count a paper, and return the selections that it is in."""
        self.n_papers += 1
        self.extractors[record.extractor or ""] += 1
        facts = list(_facts_on_things(record))
        for thing, _ in facts:
            self.things.setdefault((thing.category, thing.id), thing)
        selections = {*_by_paper(record), *_by_thing(record, facts)}
        for selection in selections:
            name, value = selection[-1]
            self._by_value[selection[:-1], name][value] += 1
        self._with_any.update({(selection[:-1], selection[-1][0]) for selection in selections})
        return selections

    def count(self, selection: Selection) -> int:
        name, value = selection[-1]
        return self._by_value.get((selection[:-1], name), Counter())[value]

    def describe(self, selection: Selection) -> str:
        return ", ".join(f"{name}: {self._label(name, value)}" for name, value in selection)

    def bar(self, name: str, value: str, within: Selection = ()) -> Bar:
        selection = (*within, (name, value))
        return Bar(self._label(name, value), self.count(selection), selection)

    def chart(self, name: str, within: Selection = (), *, limit: int | None = None) -> Chart:
        """The commonest values of the filter `name`. Amounts come in their own order."""
        bars = [self.bar(name, value, within) for value in self._by_value.get((within, name), ())]
        commonest = sorted(bars, key=lambda bar: (-bar.papers, bar.label))[:limit]
        if name in ("year", "memory", "count"):
            commonest.sort(key=lambda bar: _low_end(bar.selection[-1][1]))
        return Chart(tuple(commonest), self._with_any[within, name], len(bars))

    def _label(self, name: str, value: str) -> str:
        if thing := self.things.get((name, value)):
            return thing.name
        if (name, value) == ("year", NO_YEAR):
            return "no year"
        if name == "audit":
            return AUDIT_CHOICES[value]
        if name == "count":
            return f"{value.replace('-', ' to ').replace('+', ' or more')} device{'s' * (value != '1')}"
        return f"{value} GB" if name == "memory" else value


def thing_of(fact: Setup | Software | Platform) -> Thing | None:
    """None for a set-up whose device has no name."""
    if not isinstance(fact, Setup):
        category: Category = "software" if isinstance(fact, Software) else "platform"
        return Thing(category, fact.id, fact.name, fact.kind, fact.catalogued)
    if not (fact.device and fact.device_id):
        return None
    return Thing(
        "device", fact.device_id, fact.device, fact.kind, fact.catalogued, fact.vendor, fact.device_year
    )


def audit_marks(record: PaperRecord) -> list[str]:
    """The values of the filter `audit` that select the paper: `has-count`, `no-time`, `complete`."""
    [row] = audit([record]).rows
    marks = [f"{'has' if row[item] else 'no'}-{item}" for item in AUDIT_ITEMS if row[item] is not None]
    return marks if row["missing"] else [*marks, COMPLETE]


def _facts_on_things(record: PaperRecord) -> Iterator[tuple[Thing, Setup | Software | Platform]]:
    facts: tuple[Setup | Software | Platform, ...] = (*record.setups, *record.software, *record.cloud)
    return ((thing, fact) for fact in facts if (thing := thing_of(fact)))


def _by_paper(record: PaperRecord) -> Iterator[Selection]:
    yield _year(record)
    yield from ((("audit", mark),) for mark in audit_marks(record))
    for setup in record.setups:
        if setup.role == "used" and setup.kind != "cpu":
            yield from _amounts(setup)


def _by_thing(
    record: PaperRecord, facts: list[tuple[Thing, Setup | Software | Platform]]
) -> Iterator[Selection]:
    used = {thing.selection for thing, fact in facts if fact.role == "used"}
    yield from used
    yield from (one + _year(record) for one in used)
    yield from (one + other for one, other in permutations(used, 2))
    for thing, fact in facts:
        yield from ((*thing.selection, ("spelling", spelling)) for spelling in fact.surface_forms)
        if thing.selection not in used:
            yield MENTIONED + thing.selection
        elif fact.role == "used" and isinstance(fact, Setup):
            yield from (thing.selection + amount for amount in _amounts(fact))
        elif fact.role == "used" and isinstance(fact, Software) and fact.version:
            yield (*thing.selection, ("version", fact.version))


def _year(record: PaperRecord) -> Selection:
    return (("year", NO_YEAR if record.year is None else str(record.year)),)


def _amounts(setup: Setup) -> Iterator[Selection]:
    if setup.nominal_memory_gb:
        yield (("memory", str(setup.nominal_memory_gb).removesuffix(".0")),)
    if setup.count:
        yield (("count", next((span for span, top in _COUNT_RANGES.items() if setup.count <= top), "257+")),)


def _low_end(amount: str) -> float:
    return float("inf") if amount == NO_YEAR else float(amount.rstrip("+").partition("-")[0])
