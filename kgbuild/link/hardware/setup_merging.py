"""From phrases to distinct set-ups: "4 GPUs" takes a name, and a repeat joins a fuller set-up."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from kgbuild.link.hardware.devices import Device
from kgbuild.link.hardware.quantities import Count, nominal_size
from kgbuild.link.hardware.setup_phrases import Phrase
from kgbuild.link.hardware.setup_roles import stance_on
from kgbuild.records import DeviceKind, Document, Role

_NEARBY_SENTENCES = 4


@dataclass(slots=True)
class Draft:
    """A set-up, and the phrases that state it, the fullest first."""

    device: Device | None
    kind: DeviceKind
    role: Role
    count: Count | None
    count_unit: Literal["device", "core"]
    memory_gb: float | None
    phrases: list[Phrase]
    sentence: int
    is_stated_use: bool  # the sentence says that the authors ran on it, and so makes the better evidence

    @property
    def nominal_memory_gb(self) -> float | None:
        sizes = self.device.memory_sizes_gb if self.device else ()
        return None if self.memory_gb is None else nominal_size(self.memory_gb, sizes)


def distinct_setups(document: Document, phrases: Sequence[Phrase]) -> list[Draft]:
    """In the order in which the paper first names them."""
    drafts = [draft for phrase in phrases for draft in _drafts(document, phrase)]
    groups: dict[tuple[Device | None, DeviceKind, Role], list[Draft]] = defaultdict(list)
    for draft in _with_names(drafts):
        groups[draft.device, draft.kind, draft.role].append(draft)
    setups = [
        draft
        for (device, kind, role), group in groups.items()
        for draft in _merged(group)
        # A device that the paper uses is also spoken of in general; only another's count adds anything.
        if role == "used" or draft.count or (device, kind, "used") not in groups
    ]
    return sorted(setups, key=lambda draft: min(phrase.span for phrase in draft.phrases))


def _drafts(document: Document, phrase: Phrase) -> Iterator[Draft]:
    sighting = phrase.sighting
    stance = stance_on(document, phrase)
    is_used = stance != "mentioned"
    if not is_used and sighting.device is None:
        return
    for memory_gb in phrase.memory_gb or (None,):
        yield Draft(
            device=sighting.device,
            kind=sighting.kind,
            role="used" if is_used else "mentioned",
            count=phrase.count,
            count_unit=phrase.count_unit,
            memory_gb=memory_gb,
            phrases=[phrase],
            sentence=document.sentence_index(sighting.span[0]),
            is_stated_use=stance == "used",
        )


def _with_names(drafts: list[Draft]) -> Iterator[Draft]:
    """Name each vague draft that can be named. Beside a named device, "on a GPU" is then no set-up."""
    named = [draft for draft in drafts if draft.device and draft.role == "used"]
    vague_devices = {None, *(draft.device for draft in drafts if draft.device and _is_family(draft.device))}
    fuller = {
        (device, kind): [other for other in named if _names_more_fully(other, device, kind)]
        for device, kind in {(draft.device, draft.kind) for draft in drafts if draft.device in vague_devices}
    }
    for draft in drafts:
        candidates = fuller.get((draft.device, draft.kind))
        is_counted = bool(draft.count and draft.phrases[0].count_span)
        if not candidates or (is_counted and draft.role != "used"):
            yield draft
        elif draft.role != "used":
            continue
        elif (is_counted or draft.memory_gb) and (source := _name_giver(draft, candidates)):
            yield _named_after(draft, source)
        elif is_counted:
            yield draft


def _is_family(device: Device) -> bool:
    """Whether the name has no model number, as with TPU, Titan and Xeon."""
    return not device.memory_sizes_gb and not re.search(r"\d{3}|M\d", device.name)


def _names_more_fully(named: Draft, device: Device | None, kind: DeviceKind) -> bool:
    if device is None:
        return named.kind != "cpu" and kind in (named.kind, "other")
    return named.device is not None and named.device.name.startswith((f"{device.name} ", f"{device.name}-"))


def _name_giver(draft: Draft, candidates: list[Draft]) -> Draft | None:
    """The draft whose device this one must mean. Where it could mean two, there is none."""
    same_count = [other for other in candidates if draft.count and other.count == draft.count]
    near = [other for other in candidates if abs(other.sentence - draft.sentence) <= _NEARBY_SENTENCES]
    beside = [other for other in near if other.sentence == draft.sentence]
    for group in (same_count, beside, near, candidates if draft.device else []):
        if len({other.device for other in group}) != 1:
            continue
        source = min(group, key=lambda other: abs(other.sentence - draft.sentence))
        # After "8 V100s", "a single GPU" in another sentence may well be another machine.
        is_counted = any(other.count for other in candidates if other.device == source.device)
        if group is not near or draft.device or not (draft.count and is_counted):
            return source
    return None


def _named_after(draft: Draft, source: Draft) -> Draft:
    """The evidence must show the name too: as one passage if the sentences touch, else as two."""
    vague, naming = draft.phrases[0], source.phrases[0]
    if abs(source.sentence - draft.sentence) <= 1 and source.count is None:
        phrases = [replace(vague, sighting=naming.sighting, marks=[*vague.marks, *naming.marks])]
    else:
        phrases = [naming, vague]
    memory_gb = draft.memory_gb or (None if source.count else source.memory_gb)
    return replace(draft, device=source.device, kind=source.kind, memory_gb=memory_gb, phrases=phrases)


def _merged(drafts: list[Draft]) -> list[Draft]:
    """One device's drafts, with each repeat and each vaguer repeat joined to the one that says the most."""
    merged: list[Draft] = []
    sizes = {draft.nominal_memory_gb for draft in drafts} - {None}
    for draft in sorted(drafts, key=_vagueness):
        homes = [other for other in merged if _says_as_much(other, draft)]
        # "8 A100s" and "A100 80GB" are one set-up, if the paper has no other count and no other size.
        if not homes and draft.count is None and len(merged) == len(sizes) == 1:
            merged[0].memory_gb, homes = draft.memory_gb, merged
        if homes:
            min(homes, key=lambda home: abs(home.sentence - draft.sentence)).phrases.extend(draft.phrases)
        else:
            merged.append(draft)
    for draft in merged:
        is_singular = any(phrase.is_singular for phrase in draft.phrases)
        if draft.count is None and is_singular and not any(phrase.is_plural for phrase in draft.phrases):
            draft.count = Count(1, 1)
    return merged


def _vagueness(draft: Draft) -> tuple[bool, ...]:
    return draft.count is None, draft.memory_gb is None, not draft.is_stated_use


def _says_as_much(draft: Draft, repeat: Draft) -> bool:
    same_count = repeat.count is None or (draft.count is not None and draft.count.most == repeat.count.most)
    return same_count and repeat.nominal_memory_gb in (None, draft.nominal_memory_gb)
