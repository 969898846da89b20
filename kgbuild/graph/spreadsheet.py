"""Paper records as one flat CSV table: a row for each fact."""

import csv
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from kgbuild.records import Duration, PaperRecord, Platform, Setup, Software

_PAPER_COLUMNS = ("id", "title", "year", "venue", "doi", "source")
_SETUP_COLUMNS = (
    "count",
    "count_min",
    "count_unit",
    "memory_gb",
    "memory_source",
    "nominal_memory_gb",
    "purpose",
    "hours",
    "device_hours",
)
COLUMNS = (
    *_PAPER_COLUMNS,
    *("fact", "role", "name", "kind", "version"),
    *_SETUP_COLUMNS,
    *("found_by", "evidence", "page", "section"),
)


def spreadsheet_cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def write_csv(records: Iterable[PaperRecord], out: TextIO) -> None:
    writer = csv.writer(out)
    writer.writerow(COLUMNS)
    for record in records:
        if record.status == "ok":
            paper = _fields(record, *_PAPER_COLUMNS)
            # A paper with no facts keeps a row, so that shares can be worked out from the sheet.
            for fact in list(_facts(record)) or [{}]:
                row = paper | fact
                writer.writerow([spreadsheet_cell(row.get(column)) for column in COLUMNS])


def _facts(record: PaperRecord) -> Iterator[dict[str, Any]]:
    for setup in record.setups:
        yield _fact("setup", setup, "kind", "found_by", *_SETUP_COLUMNS) | {"name": setup.device}
    for tool in record.software:
        yield _fact("software", tool, "name", "kind", "found_by", "version")
    for platform in record.cloud:
        yield _fact("platform", platform, "name", "kind", "found_by")
    for duration in record.durations:
        column = "hours" if duration.unit == "wall" else "device_hours"
        yield _fact("duration", duration) | {column: duration.hours}


def _fact(kind: str, fact: Setup | Software | Platform | Duration, *names: str) -> dict[str, Any]:
    row = {"fact": kind} | _fields(fact, "role", *names)
    if fact.evidence:
        row |= {"evidence": fact.evidence[0].text} | _fields(fact.evidence[0], "page", "section")
    return row


def _fields(source: object, *names: str) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}
