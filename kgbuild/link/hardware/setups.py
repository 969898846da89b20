"""A paper's hardware: sightings become phrases, phrases become set-ups, and times are tied to those."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from kgbuild.link.hardware.device_sightings import find_device_sightings
from kgbuild.link.hardware.devices import DeviceCatalogue
from kgbuild.link.hardware.durations import StatedTime, find_times
from kgbuild.link.hardware.purposes import purpose_of
from kgbuild.link.hardware.quantities import tidy
from kgbuild.link.hardware.setup_binding import read_phrases
from kgbuild.link.hardware.setup_merging import Draft, distinct_setups
from kgbuild.link.hardware.setup_phrases import Phrase
from kgbuild.link.roles import clause_around, names_the_authors
from kgbuild.records import Document, Duration, Evidence, Mention, Role, Setup

_TIME_ON_DEVICE = re.compile(r"[^,;\d]{0,25}\b(?:on|with|using) (?:an? |the )?")
_ON_CPU = re.compile(r"\bon (?:an? |the |one |a single )?CPU")
_DEVICE_FOR_TIME = re.compile(r" (?:for|in) (?:about |around |approximately )?")


def link_hardware(
    document: Document, mentions: Sequence[Mention], devices: DeviceCatalogue
) -> tuple[tuple[Setup, ...], tuple[Duration, ...]]:
    """The set-ups and the times, each in the order of the text."""
    if not document.sentences:
        return (), ()
    sightings = find_device_sightings(document, mentions, devices)
    drafts = distinct_setups(document, read_phrases(document, sightings, mentions))
    times = _with_roles_of_hardware(document, find_times(document), drafts)
    owners = _owners(document, times, drafts)
    setups = tuple(
        _setup(document, draft, [time for time, owner in zip(times, owners, strict=True) if owner == index])
        for index, draft in enumerate(drafts)
    )
    return setups, tuple(_duration(document, time, owner) for time, owner in zip(times, owners, strict=True))


def _with_roles_of_hardware(
    document: Document, times: list[StatedTime], drafts: list[Draft]
) -> list[StatedTime]:
    """A time beside others' hardware is theirs too, unless its clause speaks of the authors."""
    roles: dict[int, set[Role]] = defaultdict(set)
    for draft in drafts:
        for phrase in draft.phrases:
            roles[document.sentence_index(phrase.span[0])].add(draft.role)

    def is_theirs(time: StatedTime) -> bool:
        is_beside = roles[document.sentence_index(time.span[0])] == {"mentioned"}
        return is_beside and not names_the_authors(clause_around(document, time.span))

    return [replace(time, role="mentioned") if is_theirs(time) else time for time in times]


def _owners(document: Document, times: list[StatedTime], drafts: list[Draft]) -> list[int | None]:
    """For each time: the set-up in its sentence, else in the sentence before, else the paper's only one."""
    has_accelerator = any(draft.kind != "cpu" for draft in drafts)
    peers = {index: draft for index, draft in enumerate(drafts) if draft.kind != "cpu" or not has_accelerator}
    phrases: dict[tuple[str, int], list[tuple[int, Phrase]]] = defaultdict(list)
    for index, draft in peers.items():
        for phrase in draft.phrases:
            phrases[draft.role, document.sentence_index(phrase.span[0])].append((index, phrase))
    used = [index for index, draft in peers.items() if draft.role == "used"]

    def owner(time: StatedTime) -> int | None:
        sentence = document.sentence_index(time.span[0])
        near = phrases.get((time.role, sentence))
        if not near and has_accelerator and _ON_CPU.search(document.text, *document.sentences[sentence]):
            return None
        near = near or phrases.get((time.role, sentence - 1))
        if not near:
            return used[0] if len(used) == 1 and time.role == "used" else None
        if len({index for index, _ in near}) == 1:
            return near[0][0]
        return next((index for index, phrase in near if _stand_together(document.text, time, phrase)), None)

    return [owner(time) for time in times]


def _stand_together(text: str, time: StatedTime, phrase: Phrase) -> bool:
    """Whether they read "40 hours on a V100" or "8 GPUs for two days"."""
    time_first = _TIME_ON_DEVICE.fullmatch(text, time.span[1], phrase.span[0])
    return bool(time_first or _DEVICE_FOR_TIME.fullmatch(text, phrase.span[1], time.span[0]))


def _duration(document: Document, time: StatedTime, setup: int | None) -> Duration:
    evidence = (document.evidence(time.span),)
    return Duration(hours=time.hours, unit=time.unit, setup=setup, role=time.role, evidence=evidence)


def _setup(document: Document, draft: Draft, times: list[StatedTime]) -> Setup:
    device, count = draft.device, draft.count
    # The catalogue gives a TPU's memory by the chip, which is not that of a core.
    sizes = device.memory_sizes_gb if device and draft.count_unit == "device" else ()
    from_catalogue = draft.memory_gb is None and len(sizes) == 1
    hours, device_hours = _hours(document, draft, [time for time in times if time.is_whole_run])
    named = [phrase.sighting for phrase in draft.phrases if phrase.sighting.device]
    sightings = named or [phrase.sighting for phrase in draft.phrases]
    return Setup(
        device=device.name if device else None,
        kind=draft.kind,
        count=count.most if count else None,
        count_min=count.least if count else None,
        count_unit=draft.count_unit,
        memory_gb=sizes[0] if from_catalogue else draft.memory_gb,
        memory_source="catalogue" if from_catalogue else "stated" if draft.memory_gb else None,
        nominal_memory_gb=sizes[0] if from_catalogue else draft.nominal_memory_gb,
        purpose=purpose_of(document, [phrase.span for phrase in draft.phrases]),
        hours=hours,
        device_hours=device_hours,
        role=draft.role,
        found_by="model" if any(sighting.found_by == "model" for sighting in sightings) else "catalogue",
        device_id=device.id if device else None,
        vendor=device.vendor if device else None,
        device_year=device.year if device else None,
        catalogued=bool(device and device.catalogued),
        surface_forms=tuple(sorted({document.text[slice(*sighting.span)] for sighting in named})),
        evidence=_evidence(document, draft.phrases),
    )


def _hours(document: Document, draft: Draft, times: list[StatedTime]) -> tuple[float | None, float | None]:
    """Wall hours and device-hours, where the paper gives one figure. Times are never summed."""
    wall = {time.hours: time for time in times if time.unit == "wall"}
    stated = {time.hours for time in times if time.unit == "device"}
    hours = next(iter(wall)) if len(wall) == 1 else None
    if stated:
        return hours, stated.pop() if len(stated) == 1 else None
    if hours is None or wall[hours].is_range or draft.count is None or draft.count.least != draft.count.most:
        return hours, None
    sentence = document.sentence_index(wall[hours].span[0])
    counted_in = {document.sentence_index(phrase.span[0]) for phrase in draft.phrases if phrase.count}
    return hours, tidy(hours * draft.count.most) if counted_in & {sentence - 1, sentence} else None


def _evidence(document: Document, phrases: list[Phrase]) -> tuple[Evidence, ...]:
    by_text: dict[str, Evidence] = {}
    for phrase in phrases:
        name = phrase.sighting.span
        evidence = document.evidence(name, *phrase.marks)
        # Where a page ends between "NVIDIA" and "A100", the model number is what a reader looks for.
        by_text.setdefault(evidence.text, replace(evidence, page=document.page_at(name[1] - 1)))
    return tuple(by_text.values())
