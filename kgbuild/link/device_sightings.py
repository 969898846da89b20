"""The places where a paper names a device: the model's spans, the catalogue's names, and plain "GPUs"."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from kgbuild.link.device_names import ACCELERATOR_NOUN
from kgbuild.link.devices import Device, DeviceCatalogue, DeviceMatch
from kgbuild.link.passages import Passage, any_of, lower_case
from kgbuild.link.quantities import COUNT, MEMORY_SIZE, TIMES
from kgbuild.link.tables import in_table_row, rows_above
from kgbuild.link.unknown_devices import read_unknown_device
from kgbuild.records import DEVICE, DeviceKind, Document, FoundBy, Mention, Span

_HARDWARE = re.compile(rf"\b{any_of('[gct]pus?, nvidia, vram, cuda, colab, hardware, accelerators?')}\b")
_COMPUTING = re.compile(
    r"\b"
    + any_of(
        r"[gct]pus?, nvidia, vram, hardware, (?:pre-?)?train(?:s|ed|ing)?, fine-? ?tun\w+, r[au]n(?:s|ning)?, "
        r"runtimes?, inference, latency, throughput, experiments?, comput(?:e|ed|ing|ations?|ational), "
        r"benchmark\w*, timed, speed, faster, batch, servers?, workstations?, laptops?, nodes, colab, kaggle, "
        r"cuda, memory, \d+ ?gb, fps, rtf, wall.clock, models?"
    )
    + r"\b"
)
_PLACED = re.compile(
    r"(?:\b(?:on|using|use[ds]?|with|across|utili[sz]\w+|[gct]pus?:?|hardware:?)"
    rf"(?: (?:the|either|both|only|same)){{0,2}}|{COUNT}(?: ?{TIMES})?|\ban?|{MEMORY_SIZE})[ (-]{{1,2}}\Z"
    rf"|\d ?{TIMES}\Z"
)
_COUNTED = re.compile(rf"(?:{COUNT}(?: ?{TIMES})?|\ban?) \Z|\d{TIMES}\Z")
_SIZED = re.compile(rf"[ (_-]{{0,2}}(?:{MEMORY_SIZE}|[x×] ?\d)")
_LABEL = any_of(
    "eqs?, eqns?, equations?, tables?, tab, figs?, figures?, appendix, sections?, stages?, lemma, theorem, "
    "assumptions?, tasks?, grade, layers?, steps?, conditions?"
)
_LABELLED = re.compile(rf"\b{_LABEL}\.? ?\(?\Z")
_LIST_GAP = re.compile(r"[^.;]{0,40}?(?:,|/|\band|\bor|&)(?: an?| the| \w+ ?[x×]?)? ?\Z")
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
    lower = lower_case(document.text)
    accepted = [mention for mention in mentions if mention.accepted]
    by_model = _Cover(mention.span for mention in accepted if mention.type == DEVICE)
    matches = devices.find(document.text)
    sightings = [
        *(
            _sighting(match, by_model.touches(match.span))
            for match in _confirmed(document, lower, matches, by_model)
        ),
        *(_sighting(match, True) for match in _uncatalogued(document, mentions, matches)),
        *_plain_accelerators(lower, _Cover(mention.span for mention in accepted)),
    ]
    return sorted(sightings, key=lambda sighting: sighting.span)


def _sighting(match: DeviceMatch, by_model: bool) -> DeviceSighting:
    found_by: FoundBy = "model" if by_model else "catalogue"
    return DeviceSighting(
        match.span, match.device, match.device.kind, found_by, match.plural, match.slice_cores
    )


def _confirmed(
    document: Document, lower: str, matches: Sequence[DeviceMatch], by_model: _Cover
) -> Iterator[DeviceMatch]:
    """The matches that are devices here. A bare code needs its sentence to bear it out, whatever the model says."""
    certain_devices = {match.device for match in matches if match.certain}
    last_end = -1
    for match in matches:
        sentence = Passage.around(document, lower, match.span)
        in_list = last_end > sentence.start and _LIST_GAP.match(lower, last_end, match.span[0])
        vouchers = (match.device in certain_devices) + by_model.touches(match.span)
        name = document.text[slice(*match.span)]
        if match.certain or (in_list and len(name) > 1) or _reads_as_device(sentence, match, name, vouchers):
            last_end = match.span[1]
            yield match


def _reads_as_device(sentence: Passage, match: DeviceMatch, name: str, vouchers: int) -> bool:
    """Two signs are needed. `vouchers` counts the model, and a certain naming elsewhere in the paper."""
    start, end = match.span
    if sentence.before(_LABELLED, start, reach=15) or (name.isalpha() and name.islower()):
        return False
    placed = bool(sentence.before(_PLACED, start, reach=40) or sentence.after(_SIZED, end))
    hardware = _speaks_of_hardware(sentence, match.span)
    computing = hardware or sentence.has(_COMPUTING)
    if name.rstrip("s").isdigit():
        return (
            bool(sentence.before(_COUNTED, start)) and computing and (vouchers + hardware + match.plural > 0)
        )
    # Short codes such as T4, A2 and M1 name many things, and so do words such as Titan.
    if len(name.replace("-", "")) <= 2 or (name.isalpha() and not name.startswith("TPU")):
        return computing and placed + hardware + vouchers >= 2
    is_distinctive = len(name) > 3 and vouchers > 1
    return placed + computing + hardware + (vouchers > 0) + is_distinctive >= 2


def _speaks_of_hardware(sentence: Passage, name: Span) -> bool:
    """Whether the rest of the sentence does, or the heading of the name's table."""
    lower = sentence.lower
    if _HARDWARE.search(lower, sentence.start, name[0]) or _HARDWARE.search(lower, name[1], sentence.end):
        return True
    return in_table_row(lower, name[0]) and any(map(_HARDWARE.search, rows_above(lower, name[0])))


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
