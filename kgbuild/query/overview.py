"""The charts of a whole graph, and those of one device, tool or platform."""

from dataclasses import dataclass
from typing import NamedTuple

from kgbuild.query.census import AUDIT_ITEMS, COMPLETE, MENTIONED, Bar, Census, Chart, Thing

_MOST_BARS = 12
_MOST_TRENDS = 6
_MOST_SIZES = 10
_MOST_SPELLINGS = 30


class Reporting(NamedTuple):
    """One item of the audit. A paper that it does not apply to is in neither bar."""

    item: str
    given: Bar
    missing: Bar


@dataclass(frozen=True, slots=True)
class Overview:
    n_papers: int
    extractors: dict[str, int]  # papers by the fingerprint of what read them
    years: Chart
    devices: Chart
    devices_by_year: tuple[tuple[Bar, Chart], ...]
    counts: Chart
    memory: Chart
    software: Chart
    platforms: Chart
    reporting: tuple[Reporting, ...]
    complete: Bar


@dataclass(frozen=True, slots=True)
class Profile:
    thing: Thing
    used: Bar
    mentioned: Bar
    years: Chart
    counts: Chart
    memory: Chart
    versions: Chart
    spellings: Chart
    neighbours: tuple[Bar, ...]  # what its papers used with it most often


def overview_of(census: Census) -> Overview:
    devices = census.chart("device", limit=_MOST_BARS)
    return Overview(
        n_papers=census.n_papers,
        extractors=dict(census.extractors),
        years=census.chart("year"),
        devices=devices,
        devices_by_year=tuple(
            (device, census.chart("year", device.selection)) for device in devices.bars[:_MOST_TRENDS]
        ),
        counts=census.chart("count"),
        memory=census.chart("memory", limit=_MOST_SIZES),
        software=census.chart("software", limit=_MOST_BARS),
        platforms=census.chart("platform", limit=_MOST_BARS),
        reporting=tuple(
            Reporting(words, census.bar("audit", f"has-{item}"), census.bar("audit", f"no-{item}"))
            for item, words in AUDIT_ITEMS.items()
        ),
        complete=census.bar("audit", COMPLETE),
    )


def profile_of(census: Census, thing: Thing) -> Profile:
    within = thing.selection
    return Profile(
        thing=thing,
        used=census.bar(thing.category, thing.id),
        mentioned=census.bar(thing.category, thing.id, MENTIONED),
        years=census.chart("year", within),
        counts=census.chart("count", within),
        memory=census.chart("memory", within, limit=_MOST_SIZES),
        versions=census.chart("version", within, limit=_MOST_SPELLINGS),
        spellings=census.chart("spelling", within, limit=_MOST_SPELLINGS),
        neighbours=tuple(
            bar
            for category, limit in (("device", 4), ("software", 5), ("platform", 2))
            for bar in census.chart(category, within, limit=limit).bars
        ),
    )
