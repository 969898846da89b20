"""Which sizes are a device's memory, and not the machine's RAM, a total, a data set or what a job took up."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kgbuild.link.hardware.device_sightings import DeviceSighting
from kgbuild.link.hardware.quantities import MEMORY_SIZE, find_memory_sizes, nominal_size
from kgbuild.link.passages import Passage, any_of
from kgbuild.records import Span

# "16GB or 32GB", "40/80 GB"
MEMORY_LIST = rf"(?:(?:{MEMORY_SIZE}|(?<![\w.])\d{{1,3}})(?: ?[/–-] ?| or | and |, )){{0,2}}{MEMORY_SIZE}"

_LARGEST_CARD_GB = 96  # for a device of unknown size, more "memory" than this is the machine's
_ROUNDING = 1.2
_SMALLEST_MACHINE_GB = 32  # less is the card's, even in "an RTX 2080 with 11 GB", which has 8

_HEDGE = any_of("an?, about, around, approximately, roughly, nearly, close to, up to, only, mix of, either")
_ABOUT = rf"(?:{_HEDGE} |[~∼≈] ?){{0,2}}"
_HAVING = any_of(
    "with, having, has, have, had, of, featuring, offering, offers, providing, provides, possessing, "
    "containing, (?:is |are )?(?:equipped|fitted) with, comes with"
)
_OWN_MEMORY = any_of(
    r"v-?ram, gram, hbm\w{0,3}, gddr\w{0,3}, "
    "(?:gpu|video|graphics?|device|on-?board|dedicated) (?:memory|ram)"
)
_UNIT = any_of("gpu, card, device, accelerator, core, chip")
_LINK = re.compile(
    rf"\)?(?:[ ,(]{{1,3}}(?:(?:each|all|both|which|that) ){{0,2}}{_HAVING}"
    r"|(?P<listed>,? and|,)|[ :(]{1,2}) ?"
    rf"{_ABOUT}(?P<label>(?:{_OWN_MEMORY}|memory|ram|capacity|size)"
    rf"(?: size| capacity)?(?: of|:| is)? {_ABOUT})?"
    rf"(?P<sizes>{MEMORY_LIST})"
)
_OWN_AFTER = re.compile(
    rf"\)? (?:of )?(?:{_OWN_MEMORY}|version|variant|edition"
    rf"|(?:memory |ram )?(?:each\b|(?:per|for each|on each) {_UNIT}))"
)
_OWN_BEFORE = re.compile(
    rf"(?:(?:{_OWN_MEMORY}|{_UNIT}['’]s memory|memory (?:per|of each|of the) {_UNIT})"
    r"(?: size| capacity)?(?: of| is| was|:)?"
    rf"|\b(?:(?:each|every|the|this|these|all|both) (?:of the |of these )?{_UNIT}s?"
    rf"|each(?: one)?|(?:each|all|both) of them) {_HAVING}) "
    rf"{_ABOUT}(?:memory (?:size |capacity )?of {_ABOUT})?\Z"
)
_OTHER_AFTER = re.compile(
    r"\)? (?:of |in )?(?:the )?"
    + any_of(
        "total, combined, aggregate, cpu, system, host, main, physical, ddr, disk, ssd, hdd, storage, data, "
        "text, corpus, (?:(?:gpu )?memory|v?ram) (?:in )?total"
    )
)
_PRONOUN_BEFORE = re.compile(rf"\b(?:it|they|these|both)(?: all| each)? {_HAVING} {_ABOUT}\Z")
_CPU = re.compile(r"cpu|xeon|epyc|ryzen")
_RAM_AFTER = re.compile(r" (?:of )?ram\b")
_USAGE = re.compile(
    r"\b"
    + any_of(
        "occup, consum, requir, peak, usage, need, exceed, less than, more than, at least, fit(?!ted), "
        "under, within, took, take, reduc, total, limit"
    )
)


class Memory(NamedTuple):
    sizes_gb: tuple[float, ...]
    span: Span


def memory_beside(passage: Passage, span: Span, sighting: DeviceSighting) -> Memory | None:
    """The memory in a MEMORY_LIST that touches the name. It stands even if no such card exists."""
    sizes = tuple(map(_gigabytes, re.findall(rf"{MEMORY_SIZE}|\d+", passage[span])))
    if len(sizes) > 1 and not all(is_real_size(size, sighting) for size in sizes):
        # In "batch size 8 and 40GB A100s" or "A100 40GB, 256GB RAM", only the nearer size is the card's.
        size = list(find_memory_sizes(passage[span]))[-1 if span[0] < sighting.span[0] else 0]
        sizes, span = (size.gigabytes,), (span[0] + size.span[0], span[0] + size.span[1])
    is_system_ram = passage.after(_RAM_AFTER, span[1]) and sizes[0] > _ROUNDING * _largest_size(sighting)
    is_other = is_system_ram or passage.after(_OTHER_AFTER, span[1]) or sighting.kind == "cpu"
    return None if is_other or not 0 < sizes[0] <= 3 * _largest_size(sighting) else Memory(sizes, span)


def _gigabytes(size: str) -> float:
    """In "40/80 GB", the first size has no unit of its own."""
    return int(size) if size.isdigit() else next(find_memory_sizes(size)).gigabytes


def memory_after(passage: Passage, offset: int, sighting: DeviceSighting, count: int) -> Memory | None:
    """The memory in "…, each with 32 GB" or "… and 24 GB of VRAM", straight after a device's phrase."""
    link = passage.after(_LINK, offset)
    memory = link and memory_beside(passage, link.span("sizes"), sighting)
    if not link or not memory:
        return None
    size, label, largest = memory.sizes_gb[0], link["label"] or "", _largest_size(sighting)
    if not is_real_size(size, sighting) and is_real_size(size / count, sighting):  # the total of them all
        return None
    if passage.after(_OWN_AFTER, memory.span[1]) or re.match(_OWN_MEMORY, label):
        return memory
    if link["listed"]:  # "an RTX 3090 and 64 GB of memory" describes a machine
        is_ram = "ram" in label or _may_be_the_machines(passage, memory.span)
        return memory if is_real_size(size, sighting) and not is_ram else None
    return memory if size <= max(_ROUNDING * largest, _SMALLEST_MACHINE_GB - 1) else None


def memory_nearby(passage: Passage, sighting: DeviceSighting, model_spans: Sequence[Span]) -> Memory | None:
    """A size further off that the words or the model call device memory, and that this device can have."""
    for size in find_memory_sizes(passage[passage.start, passage.end]):
        start, end = passage.start + size.span[0], passage.start + size.span[1]
        if passage.after(_OTHER_AFTER, end) or passage.before(_USAGE, start, reach=35):
            continue
        is_own = bool(passage.after(_OWN_AFTER, end) or passage.before(_OWN_BEFORE, start))
        by_model = any(left <= start < right for left, right in model_spans)
        is_hinted = by_model or bool(passage.before(_PRONOUN_BEFORE, start))
        if _real_sizes(sighting):
            is_vouched = is_own or (is_hinted and not _may_be_the_machines(passage, (start, end)))
            is_own = is_vouched and is_real_size(size.gigabytes, sighting)
        if is_own and size.gigabytes and sighting.kind != "cpu":
            return Memory((size.gigabytes,), (start, end))
    return None


def _may_be_the_machines(passage: Passage, span: Span) -> bool:
    """Whether it is called RAM, or listed after a CPU, which may stand before the passage."""
    return bool(
        passage.after(_RAM_AFTER, span[1]) or _CPU.search(passage.lower, max(0, span[0] - 60), span[0])
    )


def is_real_size(size_gb: float, sighting: DeviceSighting) -> bool:
    return nominal_size(size_gb, _real_sizes(sighting)) in _real_sizes(sighting)


def _real_sizes(sighting: DeviceSighting) -> tuple[float, ...]:
    return sighting.device.memory_sizes_gb if sighting.device else ()


def _largest_size(sighting: DeviceSighting) -> float:
    return max(_real_sizes(sighting), default=_LARGEST_CARD_GB)
