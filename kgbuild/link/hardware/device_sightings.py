"""The places where a paper names a device: the model's spans, the catalogue's names, and plain "GPUs"."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from kgbuild.link.hardware.device_codes import confirmed_devices
from kgbuild.link.hardware.device_names import ACCELERATOR_NOUN
from kgbuild.link.hardware.devices import Device, DeviceCatalogue, DeviceMatch
from kgbuild.link.hardware.unknown_devices import read_unknown_device
from kgbuild.link.passages import lower_paper
from kgbuild.records import DEVICE, DeviceKind, Document, FoundBy, Mention, Span

_ACCELERATOR = re.compile(rf"(?<![a-wyz]){ACCELERATOR_NOUN}(?P<plural>s)?(?=hour|(?![a-z]))")
_ACCELERATOR_HINT = re.compile(r"gpu|npu|accelerator|graphic|video card")  # far quicker to search for


@dataclass(frozen=True, slots=True)
class DeviceSighting:
    """`device` is None for a plain "GPUs"."""

    span: Span
    device: Device | None
    kind: DeviceKind
    found_by: FoundBy
    plural: bool = False
    slice_cores: int | None = None


class _Cover:
    """The characters that some spans take up."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._offsets = {offset for span in spans for offset in range(*span)}

    def add(self, span: Span) -> None:
        self._offsets.update(range(*span))

    def touches(self, span: Span) -> bool:
        return not self._offsets.isdisjoint(range(*span))


def find_device_sightings(
    document: Document, mentions: Sequence[Mention], devices: DeviceCatalogue
) -> list[DeviceSighting]:
    """In the order of the text."""
    lower = lower_paper(document.text)
    accepted = [mention for mention in mentions if mention.accepted]
    by_model = _Cover(mention.span for mention in accepted if mention.type == DEVICE)
    matches = devices.find(document.text)
    found_by_model = {match for match in matches if by_model.touches(match.span)}
    confirmed = confirmed_devices(document, lower, matches, found_by_model)
    sightings = [
        *(_sighting(match, match in found_by_model) for match in confirmed),
        *(_sighting(match, True) for match in _uncatalogued(document, mentions, matches)),
        *_plain_accelerators(lower, _Cover(mention.span for mention in accepted)),
    ]
    return sorted(sightings, key=lambda sighting: sighting.span)


def _sighting(match: DeviceMatch, by_model: bool) -> DeviceSighting:
    found_by: FoundBy = "model" if by_model else "catalogue"
    return DeviceSighting(
        match.span, match.device, match.device.kind, found_by, match.plural, match.slice_cores
    )


def _uncatalogued(
    document: Document, mentions: Sequence[Mention], matches: Sequence[DeviceMatch]
) -> Iterator[DeviceMatch]:
    taken = _Cover(match.span for match in matches)
    for mention in mentions:
        if mention.type == DEVICE and not taken.touches(mention.span):
            unknown = read_unknown_device(document, mention)
            if unknown and not taken.touches(unknown.span):
                taken.add(unknown.span)
                yield unknown


def _plain_accelerators(lower: str, by_model: _Cover) -> Iterator[DeviceSighting]:
    for hint in _ACCELERATOR_HINT.finditer(lower):
        if match := _ACCELERATOR.match(lower, hint.start()):
            kind: DeviceKind = "other" if match[0].startswith(("npu", "accelerator")) else "gpu"
            found_by: FoundBy = "model" if by_model.touches(match.span()) else "catalogue"
            yield DeviceSighting(match.span(), None, kind, found_by, bool(match["plural"]))
