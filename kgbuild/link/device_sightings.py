"""The places where a paper names a device: the model's spans, the catalogue's names, and plain "GPUs"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kgbuild.link.device_names import ACCELERATOR_NOUN, lower_case
from kgbuild.link.devices import Device, DeviceCatalogue, DeviceMatch
from kgbuild.link.quantities import COUNT, MEMORY_SIZE
from kgbuild.link.unknown_devices import read_unknown_device
from kgbuild.records import DEVICE, DeviceKind, Document, FoundBy, Mention, Span

_REACH = 200

_COMPUTING = re.compile(
    r"\b(?:[gct]pus?|nvidia|vram|hardware|(?:pre-?)?train(?:s|ed|ing)?|fine-? ?tun\w+|r[au]n(?:s|ning|times?)?"
    r"|inference|latency|throughput|experiments?|comput(?:e|ed|ing|ations?|ational)|benchmark\w*|timed|speed"
    r"|faster|batch|servers?|workstations?|laptops?|colab|kaggle|cuda|memory|\d+ ?gb|fps|rtf|wall.clock|models?)\b"
)
_HARDWARE = re.compile(r"\b(?:[gct]pus?|nvidia|vram|cuda|colab|accelerators?)\b")
_DEVICE_POSITION = re.compile(
    rf"(?:\b(?:on|using|use[ds]?|with|across|utili[sz]\w+|[gct]pus?:?|hardware:?)"
    rf"(?: (?:an?|the|either|both|only|same|one|single|{COUNT}))*"
    rf"|{COUNT} ?[x×*]|{MEMORY_SIZE}|\bsingle)[ (-]{{0,2}}\Z"
)
_COUNTED = re.compile(rf"(?:{COUNT}|\ban?) \Z")
_SIZED = re.compile(rf"[ (_-]{{0,2}}(?:{MEMORY_SIZE}|[x×] ?\d)")
_LABEL = re.compile(
    r"\b(?:eqs?|eqns?|equations?|tables?|tab|figs?|figures?|appendix|sections?|stages?|lemma|theorem|assumptions?"
    r"|tasks?|grade|layers?|steps?|conditions?)\.? ?\(?\Z"
)
_LIST_GAP = re.compile(r"[^.;]{0,25}?(?:,|/|\band|\bor|&)(?: an?| the| \w+ ?[x×]?)? ?\Z")
_ACCELERATOR = re.compile(rf"(?<![a-wyz])(?:{ACCELERATOR_NOUN})(?P<plural>s)?(?=hour|(?![a-z]))")
_ACCELERATOR_HINT = re.compile(r"gpu|npu|accelerator|graphic|video card")


@dataclass(frozen=True, slots=True)
class DeviceSighting:
    """`device` is None for a plain "GPUs"."""

    span: Span
    device: Device | None
    kind: DeviceKind
    found_by: FoundBy
    plural: bool = False
    slice_cores: int | None = None


def find_device_sightings(
    document: Document, mentions: Sequence[Mention], devices: DeviceCatalogue
) -> list[DeviceSighting]:
    """In the order of the text."""
    lower = lower_case(document.text)
    model_spans = [mention.span for mention in mentions if mention.type == DEVICE and mention.accepted]
    matches = devices.find(document.text)
    named = [
        DeviceSighting(
            match.span,
            match.device,
            match.device.kind,
            "model" if _overlaps_any(match.span, model_spans) else "catalogue",
            match.plural,
            match.slice_cores,
        )
        for match in _confirmed(document, lower, matches, model_spans)
    ]
    taken = [match.span for match in matches]
    for span in model_spans:
        unknown = None if _overlaps_any(span, taken) else read_unknown_device(document, span)
        if unknown and not _overlaps_any(unknown.span, taken):
            named.append(DeviceSighting(unknown.span, unknown.device, unknown.device.kind, "model"))
            taken.append(unknown.span)
    return sorted([*named, *_plain_accelerators(lower, mentions)], key=lambda sighting: sighting.span)


def _confirmed(
    document: Document, lower: str, matches: Sequence[DeviceMatch], model_spans: Sequence[Span]
) -> Iterator[DeviceMatch]:
    """The matches that are devices here. A bare code needs its sentence to bear it out, whatever the model says."""
    certain_ids = {match.device.id for match in matches if match.certain}
    last_end = None
    for match in matches:
        start, end = match.span
        left, right = document.sentences[document.sentence_index(start)]
        in_list = last_end is not None and last_end > left and _LIST_GAP.match(lower, last_end, start)
        vouchers = (match.device.id in certain_ids) + _overlaps_any(match.span, model_spans)
        window = max(left, start - _REACH), min(right, end + _REACH)
        if match.certain or in_list or _reads_as_device(document.text, lower, match, window, vouchers):
            last_end = end
            yield match


def _reads_as_device(text: str, lower: str, match: DeviceMatch, window: Span, vouchers: int) -> bool:
    """`vouchers` counts the model, and a certain naming of the same device elsewhere in the paper."""
    start, end = match.span
    name, near = text[start:end], max(window[0], start - 40)
    if _LABEL.search(lower, near, start) or (name.isalpha() and name.islower()):
        return False
    placed = bool(_DEVICE_POSITION.search(lower, near, start) or _SIZED.match(lower, end))
    counted = bool(_COUNTED.search(lower, near, start))
    computing = bool(_COMPUTING.search(lower, *window))
    hardware = bool(_HARDWARE.search(lower, window[0], start) or _HARDWARE.search(lower, end, window[1]))
    if name.rstrip("s").isdigit():
        return counted and computing and bool(vouchers or hardware or match.plural)
    # Short codes such as T4, A2 and M1 name many things, and so do words such as Titan.
    if len(name) <= 2 or (name.isalpha() and not name.startswith("TPU")):
        return (placed or counted) + hardware + vouchers >= 2 and computing
    return (placed or counted) + computing + hardware + vouchers + (vouchers > 0 and len(name) > 3) >= 2


def _plain_accelerators(lower: str, mentions: Sequence[Mention]) -> Iterator[DeviceSighting]:
    model_spans = [mention.span for mention in mentions if mention.accepted]
    for hint in _ACCELERATOR_HINT.finditer(lower):
        if match := _ACCELERATOR.match(lower, hint.start()):
            kind: DeviceKind = "other" if match[0].startswith(("npu", "accelerator")) else "gpu"
            found_by: FoundBy = "model" if _overlaps_any(match.span(), model_spans) else "catalogue"
            yield DeviceSighting(match.span(), None, kind, found_by, bool(match["plural"]))


def _overlaps_any(span: Span, others: Sequence[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)
