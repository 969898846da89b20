"""Which papers' reported set-ups fit a machine, by the memory of one device and by their count."""

from collections.abc import Mapping
from math import ceil
from typing import Any, Literal, NamedTuple

from kgbuild.errors import UsageError
from kgbuild.link.catalogue import CATALOGUE_FOLDER, Catalogue, load_catalogue
from kgbuild.query.ask.conditions import Amount, Hardware
from kgbuild.query.ask.logic import read_question
from kgbuild.query.audit import accelerator_setups
from kgbuild.query.setup_words import describe_setup, setup_in_words
from kgbuild.records import PaperRecord, Papers, Setup, Table

FITS, ONE_FITS, UNKNOWN = VERDICTS = ("fits", "one of its set-ups fits", "unknown")

_CORES_PER_TPU = 2  # at most


class Machine(NamedTuple):
    n_devices: int
    memory_gb: float
    words: str


class _Judgement(NamedTuple):
    outcome: Literal["fits", "fits at its smallest", "unknown", "too large"]
    reason: str
    setup: Setup


class _NoCorpus:
    """A machine is read from the catalogue alone."""

    def holds(self, phrase: str) -> bool:
        return False

    def uncatalogued(self, name: str) -> None:
        return None


def fits(papers: Papers, machine: str, *, about: str | None = None) -> Table:
    """The papers that fit, then those with one set-up that fits, then those that do not say enough."""
    catalogue = load_catalogue(papers.directory / CATALOGUE_FOLDER)
    own = read_machine(machine, catalogue)
    sizes = {device.id: device.memory_sizes_gb for device in catalogue.hardware}
    with papers.snapshot() as snapshot:
        judged = [_row(record, own, sizes) for record in snapshot.records]

    rows = sorted(filter(None, judged), key=lambda row: (-(row["year"] or 0), row["id"]))
    columns: tuple[str, ...] = ("id", "title", "year", "verdict", "why", "evidence", "page", "source")
    if about is not None:
        rows, columns = _ranked(papers, rows, about), (*columns, "similarity")
    rows.sort(key=lambda row: VERDICTS.index(row["verdict"]))

    sums = ", ".join(f"{verdict} {sum(row['verdict'] == verdict for row in rows)}" for verdict in VERDICTS)
    notes = (
        f"Read as: {own.words}.",
        f"Papers: {sums}; too large, and not listed, {len(judged) - len(rows)}.",
    )
    return Table(columns, tuple(rows), notes)


def read_machine(text: str, catalogue: Catalogue) -> Machine:
    """A machine is worded like the hardware of a question. With no count, it has one device."""
    wrong = UsageError(
        f"cannot read '{text}' as a machine; give one kind of device: '1x RTX 4090' or '2x 24GB'"
    )
    try:
        hardware = read_question(text, catalogue, _NoCorpus())
    except UsageError:
        raise wrong from None
    if not isinstance(hardware, Hardware):
        raise wrong
    if hardware.kinds == {"cpu"}:
        raise UsageError("fits compares accelerators; for work on a CPU, try: kgbuild ask 'CPU without GPU'")
    count = (hardware.count or Amount.exactly("1")).single
    stated = hardware.memory.single if hardware.memory else ""
    if not (count and int(count)) or stated is None:
        raise wrong

    sizes = (float(stated),) if stated else hardware.device.memory_sizes_gb if hardware.device else ()
    if not sizes:
        raise UsageError(f"the memory of '{text}' is not known; add it, as in '{text} 24GB'")
    name = hardware.device.name if hardware.device else "device"
    words = setup_in_words(name, None, int(count), "device", min(sizes))
    if len(sizes) > 1:
        words += f", its smallest size; add '{max(sizes):g}GB' if yours is larger"
    return Machine(int(count), min(sizes), words)


def _row(
    record: PaperRecord, machine: Machine, sizes: Mapping[str, tuple[float, ...]]
) -> dict[str, Any] | None:
    """None if every set-up is too large."""
    judgements = [
        _judge(setup, machine, sizes.get(setup.device_id or "", ())) for setup in accelerator_setups(record)
    ]
    outcomes = {judgement.outcome for judgement in judgements}
    if outcomes == {"too large"}:
        return None
    verdict = (
        FITS if outcomes == {"fits"} else ONE_FITS if outcomes & {"fits", "fits at its smallest"} else UNKNOWN
    )

    judgements.sort(key=lambda judgement: (judgement.outcome == "too large", judgement.outcome))
    why = "; ".join(f"{describe_setup(setup)} {reason}" for _, reason, setup in judgements)
    evidence = next((sentence for judgement in judgements for sentence in judgement.setup.evidence), None)
    return {
        "id": record.id,
        "title": record.title,
        "year": record.year,
        "verdict": verdict,
        "why": why or "reports no accelerator",
        "evidence": evidence and evidence.text,
        "page": evidence and evidence.page,
        "source": record.source,
    }


def _judge(setup: Setup, machine: Machine, real_sizes: tuple[float, ...]) -> _Judgement:
    """With no stated size, a device may be any of its real sizes: a V100 fits 32 GB, but may not fit 16."""
    sizes = (setup.nominal_memory_gb,) if setup.nominal_memory_gb else real_sizes
    least = setup.count_min or setup.count or 1
    fewest = ceil(least / _CORES_PER_TPU) if setup.count_unit == "core" else least

    if fewest > machine.n_devices:
        return _Judgement("too large", "needs more devices", setup)
    if sizes and min(sizes) > machine.memory_gb:
        return _Judgement("too large", "needs more memory", setup)
    gaps = [] if sizes and max(sizes) <= machine.memory_gb else ["size"]
    if setup.count is None or least > machine.n_devices:
        gaps.append("count of devices" if setup.count else "count")
    if gaps:
        return _Judgement("unknown", f"has no {' or '.join(gaps)}", setup)
    if setup.count and setup.count > machine.n_devices:
        return _Judgement("fits at its smallest", "fits at its smallest", setup)
    return _Judgement("fits", "fits" if setup.nominal_memory_gb else "fits in any of its sizes", setup)


def _ranked(papers: Papers, rows: list[dict[str, Any]], topic: str) -> list[dict[str, Any]]:
    """By how near each paper's title and abstract are to the topic."""
    from kgbuild.link.embeddings import embed

    if not topic.strip():
        raise UsageError("the topic is empty; give a few words, as in --about 'machine translation'")
    vectors = embed([topic, *(_summary(papers, row) for row in rows)])
    similarities = (round(float(similarity), 3) for similarity in vectors[1:] @ vectors[0])
    scored = [row | {"similarity": similarity} for row, similarity in zip(rows, similarities, strict=True)]
    return sorted(scored, key=lambda row: -row["similarity"])


def _summary(papers: Papers, row: dict[str, Any]) -> str:
    document = papers.document(row["id"])
    return f"{row['title'] or ''}\n{document.metadata.abstract or document.text[:1500]}"
