"""A paper's set-ups: one for each device, count and memory that it gives, with every sentence that does."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from kgbuild.link.device_sightings import find_device_sightings
from kgbuild.link.devices import Device, DeviceCatalogue
from kgbuild.link.durations import StatedTime, find_times
from kgbuild.link.purposes import purpose_of
from kgbuild.link.quantities import Count, nominal_size, tidy
from kgbuild.link.roles import clause_around, stance_of
from kgbuild.link.setup_binding import read_phrases
from kgbuild.link.setup_phrases import Phrase
from kgbuild.records import DeviceKind, Document, Duration, Evidence, Mention, Role, Setup

_NEARBY_SENTENCES = 4

_RAN_ON = re.compile(
    r"\b(?:on|using|use[ds]?|with|across|over|utili[sz]\w+|employ\w*|via|has|had|have|by)"
    r"(?: (?:an?|the|only|just|same|our|one|multiple|several|both|up to|a total of|cpus? and|cluster of))* \(?\Z",
    re.IGNORECASE,
)
_WORK = re.compile(
    r"train|tun(?:e|ing)|\br[au]n|experiment|comput|conduct|perform(?:ed)?\b|inference|evaluat|t(?:ook|akes?)\b|us(?:ed?|ing)\b",
    re.IGNORECASE,
)
_NOT_THE_DEVICE = re.compile(
    r"-[a-z]| (?:memor|ram|util|usage|time|kernel|implementation|architecture)", re.I
)


@dataclass(slots=True)
class _Draft:
    """A set-up, and the phrases that state it, the fullest first."""

    device: Device | None
    kind: DeviceKind
    role: Role
    count: Count | None
    count_unit: Literal["device", "core"]
    memory_gb: float | None
    phrases: list[Phrase] = field(default_factory=list)

    @property
    def nominal_memory_gb(self) -> float | None:
        sizes = self.device.memory_sizes_gb if self.device else ()
        return None if self.memory_gb is None else nominal_size(self.memory_gb, sizes)

    @property
    def start(self) -> int:
        return min(phrase.span[0] for phrase in self.phrases)


def link_hardware(
    document: Document, mentions: Sequence[Mention], devices: DeviceCatalogue
) -> tuple[tuple[Setup, ...], tuple[Duration, ...]]:
    """The set-ups in the order of the text, and the times, which point to them."""
    if not document.sentences:
        return (), ()
    phrases = read_phrases(document, find_device_sightings(document, mentions, devices), mentions)
    drafts = [draft for phrase in phrases for draft in _drafts(document, phrase)]
    drafts = sorted(_merged(_with_names(document, drafts)), key=lambda draft: draft.start)
    times = [(time, _owner_of_time(document, time, drafts)) for time in find_times(document)]
    setups = tuple(
        _setup(document, draft, [time for time, owner in times if owner == index and time.role == draft.role])
        for index, draft in enumerate(drafts)
    )
    durations = tuple(
        Duration(
            hours=time.hours,
            unit=time.unit,
            setup=owner,
            role=time.role,
            evidence=(document.evidence(time.span),),
        )
        for time, owner in times
    )
    return setups, durations


def _drafts(document: Document, phrase: Phrase) -> Iterator[_Draft]:
    sighting = phrase.sighting
    stance = stance_of(document, (phrase.span[0], sighting.span[1]))
    # Papers speak of "GPUs" and "TPUs" in general, so these need more than the absence of doubt.
    is_generic = sighting.device is None or (sighting.device.id == "google-tpu")
    if is_generic and (stance == "mentioned" or not _says_it_ran(document, phrase, stance == "used")):
        if sighting.device is None:
            return
        stance = "mentioned"
    role: Role = "mentioned" if stance == "mentioned" else "used"
    for memory_gb in phrase.memory_gb or (None,):
        yield _Draft(
            sighting.device, sighting.kind, role, phrase.count, phrase.count_unit, memory_gb, [phrase]
        )


def _says_it_ran(document: Document, phrase: Phrase, is_used: bool) -> bool:
    before, after = clause_around(document, phrase.span)
    if phrase.names_time:
        return bool(re.search(r"\d[\dk]* ?\Z", before[-10:], re.IGNORECASE))
    if not _WORK.search(before) and not _WORK.search(after):
        return False
    if phrase.count_span:
        return is_used or bool(_RAN_ON.search(before[-50:]))
    return is_used and bool(_RAN_ON.search(before[-50:])) and not _NOT_THE_DEVICE.match(after)


def _with_names(document: Document, drafts: list[_Draft]) -> list[_Draft]:
    """Give "4 GPUs" and "16 TPUs" the name that the paper gives its devices close by, where it gives only one."""
    named = [draft for draft in drafts if draft.device and draft.role == "used"]
    result = []
    for draft in drafts:
        fuller = [other for other in named if _names_more_fully(other, draft)] if draft.role == "used" else []
        if not fuller:
            result.append(draft)
            continue
        index = document.sentence_index(draft.start)
        near = [
            other
            for other in fuller
            if abs(document.sentence_index(other.start) - index) <= _NEARBY_SENTENCES
        ]
        candidates = near if draft.device is None else near or fuller
        same_count = [other for other in fuller if draft.count and other.count == draft.count]
        if (
            len({other.device for other in same_count}) == 1
            or len({other.device for other in candidates}) == 1
        ):
            source = (same_count or candidates)[0]
            is_news = draft.phrases[0].count_span or draft.memory_gb or draft.device
            if is_news and (same_count or draft.device or not draft.count or _lacks_count(source, fuller)):
                memory_gb = draft.memory_gb or (None if source.count else source.memory_gb)
                phrases = (
                    [*source.phrases, *draft.phrases]
                    if draft.device is None or draft.count
                    else draft.phrases
                )
                result.append(replace(draft, device=source.device, memory_gb=memory_gb, phrases=phrases))
                continue
        if draft.phrases[0].count_span and draft.count:
            result.append(draft)
    return result


def _names_more_fully(named: _Draft, draft: _Draft) -> bool:
    if named.device is None:
        return False
    if draft.device is None:
        return named.kind != "cpu" and draft.kind in (named.kind, "other")
    is_family = (
        draft.device.year is None
        and not re.search(r"\d{3}", draft.device.name)
        or draft.device.id == "nvidia-titan"
    )
    return is_family and named.device.name.startswith(f"{draft.device.name} ")


def _lacks_count(source: _Draft, named: list[_Draft]) -> bool:
    return not any(other.count for other in named if other.device == source.device)


def _merged(drafts: list[_Draft]) -> list[_Draft]:
    """Join each repeat, and each vaguer repeat, to the set-up that says the most."""
    merged: list[_Draft] = []
    used_devices = {draft.device for draft in drafts if draft.role == "used"}
    for draft in sorted(
        drafts, key=lambda draft: (draft.count is None, draft.memory_gb is None, draft.device is None)
    ):
        same = [
            other
            for other in merged
            if (other.device, other.kind, other.role) == (draft.device, draft.kind, draft.role)
        ]
        fuller = [other for other in same if _says_as_much(other, draft)]
        if (
            not fuller
            and draft.count is None
            and _is_the_only_size(draft, drafts)
            and len(same) == 1
            and same[0].memory_gb is None
        ):
            same[0].memory_gb, fuller = draft.memory_gb, same
        if fuller:
            home = min(fuller, key=lambda other: abs(other.start - draft.start))
            home.phrases.extend(
                phrase for phrase in draft.phrases if not any(phrase is known for known in home.phrases)
            )
        elif draft.role == "used" or draft.count or draft.device not in used_devices:
            merged.append(draft)
    for draft in merged:
        if draft.count is None and all(phrase.definite for phrase in draft.phrases):
            draft.count = Count(1, 1)
    return merged


def _says_as_much(draft: _Draft, repeat: _Draft) -> bool:
    same_count = repeat.count is None or (draft.count is not None and draft.count.most == repeat.count.most)
    return same_count and repeat.nominal_memory_gb in (None, draft.nominal_memory_gb)


def _is_the_only_size(draft: _Draft, drafts: list[_Draft]) -> bool:
    peers = [other for other in drafts if (other.device, other.role) == (draft.device, draft.role)]
    return len({other.nominal_memory_gb for other in peers} - {None}) == 1


def _owner_of_time(document: Document, time: StatedTime, drafts: list[_Draft]) -> int | None:
    """The one set-up in the time's sentence, else in the sentence before, else the paper's only one."""
    index = document.sentence_index(time.span[0])
    peers = [(position, draft) for position, draft in enumerate(drafts) if draft.role == time.role]
    peers = [(position, draft) for position, draft in peers if draft.kind != "cpu"] or peers
    for sentence in (index, index - 1):
        here = [
            (phrase.span[0], position)
            for position, draft in peers
            for phrase in draft.phrases
            if document.sentence_index(phrase.span[0]) == sentence
        ]
        if len({position for _, position in here}) == 1:
            return here[0][1]
        if here:
            # "40 hours on a V100 and 25 hours on an A100"
            on = re.compile(r"[^,;]{0,25}\b(?:on|with|using) (?:an? |the )?")
            return next(
                (position for start, position in here if on.fullmatch(document.text, time.span[1], start)),
                None,
            )
    return peers[0][0] if len(peers) == 1 and time.role == "used" else None


def _setup(document: Document, draft: _Draft, times: list[StatedTime]) -> Setup:
    device, count = draft.device, draft.count
    sizes = device.memory_sizes_gb if device and draft.count_unit == "device" else ()
    from_catalogue = draft.memory_gb is None and len(sizes) == 1
    purposes = {purpose_of(document, phrase.span) for phrase in draft.phrases} - {None}
    hours, device_hours = _hours(document, draft, times)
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
        purpose=purposes.pop() if len(purposes) == 1 else None,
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


def _hours(document: Document, draft: _Draft, times: list[StatedTime]) -> tuple[float | None, float | None]:
    """Wall hours and device-hours, where the paper gives one figure for the whole of a run."""
    wall = {time.hours: time for time in times if time.unit == "wall" and time.is_whole_run}
    stated = {time.hours for time in times if time.unit == "device" and time.is_whole_run}
    hours = next(iter(wall)) if len(wall) == 1 else None
    if stated:
        return hours, stated.pop() if len(stated) == 1 else None
    if hours is None or draft.count is None or draft.count.least != draft.count.most:
        return hours, None
    index = document.sentence_index(wall[hours].span[0])
    counted = [phrase for phrase in draft.phrases if phrase.count]
    together = any(index - document.sentence_index(phrase.span[0]) in (0, 1) for phrase in counted)
    return hours, tidy(hours * draft.count.most) if together and not wall[hours].is_range else None


def _evidence(document: Document, phrases: list[Phrase]) -> tuple[Evidence, ...]:
    by_text: dict[str, Evidence] = {}
    for phrase in phrases:
        evidence = document.evidence(phrase.sighting.span, *phrase.marks)
        by_text.setdefault(evidence.text, evidence)
    return tuple(by_text.values())
