"""From phrases to distinct set-ups: "4 GPUs" takes a name, and a repeat joins a fuller set-up."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from kgbuild.link.devices import Device
from kgbuild.link.passages import any_of
from kgbuild.link.quantities import Count, nominal_size
from kgbuild.link.roles import clause_around, stance_of
from kgbuild.link.setup_phrases import Phrase
from kgbuild.records import DeviceKind, Document, Role

_NEARBY_SENTENCES = 4

_WORK = re.compile(
    r"train|tun(?:e|ing)|\br[au]n|experiment|comput|conduct|implement|perform(?:ed)?\b|inference|evaluat"
    r"|t(?:ook|akes?)\b|\bus(?:ed?|ing)\b",
    re.IGNORECASE,
)
_BY_MEANS_OF = any_of(
    r"on, using, use[ds]?, use of, with, across, over, utili[sz]\w+, employ\w*, via, has, had, have, by, "
    "into, requires?"
)
_DETERMINER = any_of(
    "an?, the, only, just, same, our, one, multiple, several, both, up to, a total of, cpus? and, cluster of"
)
_RAN_ON = re.compile(rf"\b{_BY_MEANS_OF}(?: {_DETERMINER}){{0,3}} \(?\Z", re.IGNORECASE)
_GRANTED = re.compile(r"supported (?:with|by)|provid(?:ed|ing)|access to|donat", re.IGNORECASE)
_PER_DEVICE = re.compile(r"batch[^.;]{0,50}\b(?:per|each)[ -]\Z", re.IGNORECASE)
_NOT_THE_DEVICE = re.compile(
    r"-[a-z]| (?:memor|ram|util|usage|time|kernel|implementation|architecture|research)", re.IGNORECASE
)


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
    stance = stance_of(document, (phrase.span[0], sighting.span[1]))
    is_used = stance != "mentioned"
    # Papers speak of "GPUs" and "TPUs" in general, so these need more than the absence of doubt.
    if is_used and (sighting.device is None or sighting.device.id == "google-tpu"):
        is_used = _says_it_ran(document, phrase, by_authors=stance == "used")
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


def _says_it_ran(document: Document, phrase: Phrase, by_authors: bool) -> bool:
    before, after = clause_around(document, phrase.span)
    lead = before[-70:]
    if phrase.names_time:
        return bool(re.search(r"\d[kK]? ?\Z", lead))
    if _NOT_THE_DEVICE.match(after):
        return False
    if _PER_DEVICE.search(lead) or (phrase.sighting.device and _GRANTED.search(lead)):
        return True
    ran_on = bool(_RAN_ON.search(lead))
    if phrase.count_span or phrase.sighting.device:
        return by_authors or (ran_on and bool(phrase.count_span and _WORK.search(before + after)))
    return by_authors and ran_on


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
    for group in (same_count, near, candidates if draft.device else []):
        if len({other.device for other in group}) != 1:
            continue
        source = min(group, key=lambda other: abs(other.sentence - draft.sentence))
        # After "8 V100s", "a single GPU" in another sentence may well be another machine.
        is_counted = any(other.count for other in candidates if other.device == source.device)
        if (
            group is same_count
            or draft.device
            or not (draft.count and is_counted)
            or source.sentence == draft.sentence
        ):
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
