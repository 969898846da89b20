"""What a paper leaves out that a reader would need to repeat its experiments."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Literal

from kgbuild.errors import UsageError
from kgbuild.records import PaperRecord, Setup, Table

# Each item, with what an author would add.
_REMEDIES = {
    "device_model": 'name the model of the device, as in "NVIDIA A100"',
    "count": 'say how many devices a run used, as in "4 GPUs"',
    "memory": 'give the memory of one device, as in "40 GB"',
    "time": 'say how long the runs took, as in "36 hours" or "144 GPU-hours"',
    "software_versions": 'name the main software with its version, as in "PyTorch 2.1"',
}
_ITEMS = tuple(_REMEDIES)


def audit(records: Iterable[PaperRecord], *, by: Literal["year", "venue"] | None = None) -> Table:
    """What each paper reports and misses or, with `by`, how many papers of each group miss each item."""
    if by is None:
        return _by_paper(records)
    if by not in ("year", "venue"):
        raise UsageError(f"an audit is summed by year or by venue, not by '{by}'")
    return _by_group(records, by)


def is_complete(records: Iterable[PaperRecord]) -> bool:
    """Whether every record is a readable paper that misses nothing."""
    return all(record.status == "ok" and not _missing(_reported(record)) for record in records)


def accelerator_setups(record: PaperRecord) -> list[Setup]:
    return [setup for setup in record.setups if setup.role == "used" and setup.kind != "cpu"]


def _reported(record: PaperRecord) -> dict[str, bool | None]:
    """Whether the paper reports each item; None where the item does not apply."""
    accelerators = accelerator_setups(record)
    setups = accelerators or [setup for setup in record.setups if setup.role == "used"]
    cpu_only = bool(setups) and not accelerators
    return {
        "device_model": any(setup.device for setup in setups),
        "count": None if cpu_only else any(setup.count for setup in setups),
        "memory": None if cpu_only else any(setup.nominal_memory_gb for setup in setups),
        "time": any(duration.role == "used" for duration in record.durations),
        "software_versions": any(tool.version for tool in record.software if tool.role == "used"),
    }


def _missing(reported: dict[str, bool | None]) -> list[str]:
    return [item for item in _ITEMS if reported[item] is False]


def _by_paper(records: Iterable[PaperRecord]) -> Table:
    rows, notes = [], []
    tally: Counter[str] = Counter()
    for record in records:
        if record.status != "ok":
            notes.append(_not_audited(record))
            continue
        reported = _reported(record)
        missing = _missing(reported)
        tally.update(missing or ["complete"])
        paper = {"id": record.id, "title": record.title, "year": record.year}
        rows.append(paper | reported | {"missing": missing, "source": record.source})

    if len(rows) == 1:
        notes += [f"Missing: {remedy}." for item, remedy in _REMEDIES.items() if tally[item]]
    elif rows:
        gaps = ", ".join(f"{item.replace('_', ' ')} {tally[item]}" for item in _ITEMS)
        notes.append(
            f"Complete: {tally['complete']} of {len(rows)} papers. Papers that miss an item: {gaps}."
        )
    return Table(("id", "title", "year", *_ITEMS, "missing", "source"), tuple(rows), tuple(notes))


def _by_group(records: Iterable[PaperRecord], by: str) -> Table:
    groups: defaultdict[str | int | None, Counter[str]] = defaultdict(Counter)
    notes = []
    for record in records:
        if record.status != "ok":
            notes.append(_not_audited(record))
            continue
        gaps = [f"no_{item}" for item in _missing(_reported(record))]
        groups[getattr(record, by)].update(["papers", *(gaps or ["complete"])])

    sums = ("papers", "complete", *(f"no_{item}" for item in _ITEMS))
    order = sorted(groups, key=lambda group: (group is None, group))
    rows = tuple({by: group} | {name: groups[group][name] for name in sums} for group in order)
    return Table((by, *sums), rows, tuple(notes))


def _not_audited(record: PaperRecord) -> str:
    return f"{record.source} was not audited: {record.error}"
