"""Which sizes are a device's memory, and not the machine's RAM, a total, a data set or what a job took up."""

import re

from kgbuild.link.device_sightings import DeviceSighting
from kgbuild.link.quantities import MEMORY_SIZE, find_memory_sizes, nominal_size, number_value
from kgbuild.records import Span

Sizes = tuple[float, ...]

# "16GB or 32GB", "40/80 GB"
MEMORY_LIST = rf"(?:(?:{MEMORY_SIZE}|(?<![\w.])\d{{1,3}})(?: ?[/–-] ?| or | and |, )){{0,2}}{MEMORY_SIZE}"

_LARGEST_CARD_GB = 96  # above this, an unknown device's "RAM" or "memory" is taken for the machine's

_ABOUT = (
    r"(?:(?:an?|about|around|approximately|roughly|nearly|close to|up to|only|mix of|either) |[~∼≈] ?){0,2}"
)
_LINK = re.compile(
    r"\)?(?:[ ,(]{1,3}(?:(?:each|all|both|which|that|every one) ){0,2}(?:(?:is|are) )?"
    r"(?P<verb>with|having|has|have|had|of|featuring|offering|providing|possessing|containing|equipped with)"
    r"|(?P<conjunction>,? and|,)|[ :(]{1,2}) ?"
    rf"{_ABOUT}(?P<label>(?:(?:gpu|video|graphics?|device) )?(?:memory|v?ram)(?: size| capacity)?(?: of|:| is)? {_ABOUT})?"
    rf"(?P<sizes>{MEMORY_LIST})"
)
_OWN = r"(?:v-?ram|gram|hbm\w{0,3}|gddr\w{0,3}|(?:gpu|video|graphics?|device|on-?board|dedicated) (?:memory|ram))"
_OWN_AFTER = re.compile(
    rf"\)? (?:of )?(?:{_OWN}|(?:(?:memory|ram) )?(?:each\b|(?:per|for each|on each) (?:gpu|card|device)))"
)
_OWN_BEFORE = re.compile(
    rf"(?:{_OWN}(?: size| capacity)?(?: of| is| was|:)?"
    r"|\b(?:each|every|the|these|all|both) (?:of the )?(?:gpu|card|device|accelerator)s? "
    r"(?:has|had|have|is equipped with|provides|offers|comes with|with)"
    r"|\beach (?:has|had|having|with|equipped with))"
    rf" {_ABOUT}(?:memory (?:size |capacity )?of {_ABOUT})?\Z"
)
_OTHER_AFTER = re.compile(
    r"\)? (?:of |in )?(?:the )?(?:total|combined|aggregate|cpu|system|host|main|physical|ddr|disk|ssd|hdd|storage|data"
    r"|text|corpus|(?:(?:gpu )?memory|v?ram) (?:in )?total)"
)
_RAM_AFTER = re.compile(r" (?:of )?ram\b")
_USAGE = re.compile(
    r"\b(?:occup|consum|requir|peak|usage|need|exceed|less than|more than|at least|fit|under|within|took|take|reduc"
    r"|total|limit)"
)


def read_sizes(
    lower: str, span: Span, sighting: DeviceSighting, phrase_end: int | None = None
) -> tuple[Sizes, Span]:
    """The sizes of a MEMORY_LIST that touches the device's name, and where they stand."""
    sizes = tuple(number_value(number) for number in re.findall(r"\d+(?:\.\d+)?", lower[slice(*span)]))
    if len(sizes) > 1 and not all(is_real_size(size, sighting) for size in sizes):
        # In "batch size 8 and 40GB A100s" or "A100 40GB, 256GB RAM", one number alone is the card's.
        found = list(find_memory_sizes(lower[slice(*span)]))
        size = found[-1] if phrase_end is None else found[0]
        sizes, span = (size.gigabytes,), (span[0] + size.span[0], span[0] + size.span[1])
    says_ram = _RAM_AFTER.match(lower, span[1]) and not is_real_size(sizes[0], sighting)
    if sighting.kind == "cpu" or says_ram or _is_too_large(sizes[0], sighting, slack=3):
        return (), span
    return sizes, span


def memory_after(lower: str, start: int, end: int, sighting: DeviceSighting) -> tuple[Sizes, Span] | None:
    """The memory in "…, each with 32 GB" or "… and 24 GB of VRAM", straight after a device's phrase."""
    link = _LINK.match(lower, start, end)
    if not link or sighting.kind == "cpu":
        return None
    sizes, span = read_sizes(lower, link.span("sizes"), sighting, link.end())
    if not sizes or _OTHER_AFTER.match(lower, span[1]):
        return None
    is_own = _OWN_AFTER.match(lower, span[1]) or re.search(_OWN, link["label"] or "")
    if link["conjunction"] and not is_own:
        is_ram = _RAM_AFTER.match(lower, span[1]) or "ram" in (link["label"] or "")
        return (sizes, span) if is_real_size(sizes[0], sighting) and not is_ram else None
    known_sizes = sighting.device and sighting.device.memory_sizes_gb
    return None if (known_sizes or not is_own) and _is_too_large(sizes[0], sighting) else (sizes, span)


def memory_nearby(
    lower: str, window: Span, sighting: DeviceSighting, model_spans: list[Span]
) -> tuple[Sizes, Span] | None:
    """A size further off that the words or the model call device memory, and that this device can have."""
    if sighting.kind == "cpu":
        return None
    for size in find_memory_sizes(lower[slice(*window)]):
        start, end = window[0] + size.span[0], window[0] + size.span[1]
        near = max(window[0], start - 60)
        is_own = _OWN_AFTER.match(lower, end) or _OWN_BEFORE.search(lower, near, start)
        is_other = _OTHER_AFTER.match(lower, end) or _USAGE.search(lower, max(near, start - 35), start)
        by_model = any(left <= start < right for left, right in model_spans) and not _RAM_AFTER.match(
            lower, end
        )
        has_sizes = sighting.device is not None and bool(sighting.device.memory_sizes_gb)
        fits = is_real_size(size.gigabytes, sighting) if has_sizes else is_own
        if (is_own or by_model) and fits and not is_other:
            return (size.gigabytes,), (start, end)
    return None


def is_real_size(size_gb: float, sighting: DeviceSighting) -> bool:
    real_sizes = sighting.device.memory_sizes_gb if sighting.device else ()
    return nominal_size(size_gb, real_sizes) in real_sizes


def _is_too_large(size_gb: float, sighting: DeviceSighting, slack: float = 1.2) -> bool:
    real_sizes = sighting.device.memory_sizes_gb if sighting.device else ()
    return size_gb > slack * max(real_sizes, default=_LARGEST_CARD_GB)
