"""The hardware catalogue, and the search for its names in text.

A name matches by its spelling and by the grammar of model numbers, never by similarity: an A10 is no A100.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self

from kgbuild.link.hardware.device_names import (
    BRAND,
    DEVICE_NOUN,
    FORM_FACTOR,
    GAP,
    VENDOR_OF_BRAND,
    device_key,
    spellings_pattern,
)
from kgbuild.link.hardware.device_sheets import Device, read_devices, spellings
from kgbuild.link.hardware.quantities import MEMORY_SIZE
from kgbuild.link.passages import lower_paper
from kgbuild.records import Span

__all__ = ["Device", "DeviceCatalogue", "DeviceMatch"]

_REACH = 60  # characters before a model number in which its brand words can stand
_GLUED_BEFORE = r"(?:x|gb?|nvidia|tesla|geforce|quadro|rtx|gtx|dgx){0,3}"  # 8xA100, 32GBV100, TeslaV100
_NAME_END = rf"(?=(?![^\W_])|gpu|cpu|x ?\d|{FORM_FACTOR}|gtx|rtx|\d\dgb?\b|(?<=\d)(?:core|chip))"
_BRAND_BEFORE = re.compile(rf"(?<![a-z])(?:(?:{BRAND}(?:['’]s)?|gpus?|google|cloud){GAP}){{1,5}}\Z")
_BRAND = re.compile(BRAND)
_EVERYDAY_BRANDS = frozenset({"titan", "galaxy", "cortex"})
_NOUN_AFTER = re.compile(
    rf"(?:[ ()_-]{{0,3}}(?:{MEMORY_SIZE}|{BRAND})){{0,3}}[ ()_-]{{0,3}}"
    rf"(?:{DEVICE_NOUN}s?\b|{FORM_FACTOR}|nvidia)"
)
_MODEL_LIST_BEFORE = re.compile(r"[rg]tx ?\d{3,4}(?: ?ti)?(?:/|,|,? and|,? or) ?\Z")  # "RTX 6000 and 8000"
_VARIANT = re.compile(rf"{GAP}(?:[rg]tx )?(ti|super|xtx?)s?\b")
_CPU_NUMBER = re.compile(
    rf"(?:{GAP}(?:cpu|processor|scalable)){{0,2}}{GAP}\(?(?:(?P<series>e[357]|w[3579]?|d|l|x){GAP})?"
    rf"(?P<number>\d{{3,5}}(?!\d| ?[gm]hz| ?gb)[a-z]{{0,2}}?\d?|\d[a-z]\d\d)"
    r"(?: ?(?P<revision>v\d))?s?(?![a-z\d])"
)
# "v3-8", which may stand on either side of "TPU" and is the only part of the name that gives the generation.
_TPU_SLICE = re.compile(
    r"v(?<![a-tv-z]v)(?P<generation>\d[eip]?)(?:litepod)?(?:[-‐‑–] ?(?P<cores>\d{1,4}))?(?!\w)"
)
_TPU_AFTER = re.compile(r"\)? (?:google |cloud ){0,2}tpus?\b")
_TPU_BEFORE = re.compile(r"tpus?(?: (?:pod|vm|core|chip|slice)s?)?[ (_-]{0,3}\Z")


@dataclass(frozen=True, slots=True)
class DeviceMatch:
    """A device's name with its brand words.

    It is `certain` if a brand word or a noun such as GPU stands by it. A bare T4 may be a tumour's stage.
    """

    span: Span
    device: Device
    certain: bool
    plural: bool = False
    slice_cores: int | None = None  # the 8 of "TPU v3-8"


class DeviceCatalogue:
    def __init__(self, by_key: Mapping[str, Device]) -> None:
        self._devices = sorted(set(by_key.values()), key=lambda device: device.id)
        # A model number outranks a wrong family word, so "2080 Ti" names the RTX 2080 Ti after "GTX" too.
        self._by_key = {re.sub(r"^[rg]tx", "", key): device for key, device in by_key.items()} | {**by_key}

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        names = {name for device in self for name in spellings(device)}
        names |= {re.sub(r"^[RG]TX (?=\w)", "", name) for name in names}
        # The commonest vendors are read as brand words, which halves the pattern.
        names = {name for name in names if not name.startswith(("NVIDIA ", "AMD "))}
        return re.compile(
            rf"(?<![^\W\d_]){_GLUED_BEFORE}?(?P<name>{spellings_pattern(names)})(?P<plural>['’]?s)?{_NAME_END}"
        )

    @classmethod
    def load(cls, files: Sequence[Path]) -> Self:
        """The devices of these CSV files. A later file adds devices and amends earlier ones."""
        return cls(read_devices(files))

    def __iter__(self) -> Iterator[Device]:
        return iter(self._devices)

    def __len__(self) -> int:
        return len(self._devices)

    def narrowed_to(self, text: str) -> "DeviceCatalogue":
        """Only the devices that this short text could name, whose pattern is far quicker to compile."""
        letters = device_key(text)
        kept = {device for key, device in self._by_key.items() if key in letters or device.kind == "tpu"}
        return _catalogue_of(tuple(item for item in self._by_key.items() if item[1] in kept))

    def find(self, text: str) -> list[DeviceMatch]:
        """Every name in the text that could be a device, in order and without overlaps."""
        lower = lower_paper(text)
        found = [self._read_name(text, lower, match) for match in self._pattern.finditer(lower)]
        matches = [match for match in found if match]
        if "tpu" in lower:
            matches.extend(self._tpu_slices(lower))
        return _without_overlaps(matches)

    def _read_name(self, text: str, lower: str, match: re.Match[str]) -> DeviceMatch | None:
        key, end = device_key(match["name"]), match.end()
        device, plural = self._by_key[key], bool(match["plural"])
        # "V100s" are several V100, while "V100S" and "L40s GPUs" are models of their own.
        could_be_plural = key.endswith("s") and key[:-1] in self._by_key and text[end - 1] == "s"
        if could_be_plural and not _NOUN_AFTER.match(lower, end):
            device, plural = self._by_key[key[:-1]], True

        start = _start_of_brand(lower, match.start("name"), device)
        if start is None:
            return None
        branded = _is_branded(lower[start:end], device)
        if key.isdigit() and not branded and not _could_be_model_number(lower, match.start("name"), key):
            return None
        device, end = _with_model_suffix(device, lower, end)
        device = self._by_key.get(device_key(device.name), device)
        certain = branded or bool(_NOUN_AFTER.match(lower, end)) or lower.startswith("gpu", start)
        return DeviceMatch((start, end), device, certain, plural)

    def _tpu_slices(self, lower: str) -> Iterator[DeviceMatch]:
        for match in _TPU_SLICE.finditer(lower):
            start, end = match.span()
            if before := _TPU_BEFORE.search(lower, max(0, start - _REACH), start):
                start = before.start()
            elif after := _TPU_AFTER.match(lower, end):
                end = after.end()
            else:
                continue
            generation = f"v{match['generation']}"
            unknown = Device(name=f"Google TPU {generation}", kind="tpu", vendor="Google", catalogued=False)
            device = self._by_key.get(f"tpu{generation}{'litepod' * ('litepod' in match[0])}", unknown)
            start = _start_of_brand(lower, start, device) or start
            yield DeviceMatch((start, end), device, True, slice_cores=int(match["cores"] or 0) or None)


@lru_cache(maxsize=256)
def _catalogue_of(keyed_devices: tuple[tuple[str, Device], ...]) -> DeviceCatalogue:
    return DeviceCatalogue(dict(keyed_devices))


def _start_of_brand(lower: str, start: int, device: Device) -> int | None:
    """Where the brand words before a model number begin, or None for another vendor's: a Huawei P40."""
    words = _BRAND_BEFORE.search(lower, max(0, start - _REACH), start)
    if not words:
        return start
    brands = list(_BRAND.finditer(lower, words.start(), start))
    foreign = [brand for brand in brands if VENDOR_OF_BRAND[brand[0]] != device.vendor]
    if not foreign:
        return words.start()
    own = [brand.start() for brand in brands if brand.start() > foreign[-1].start()]
    if own:
        return own[0]
    return start if _BRAND.match(lower, start) or device.vendor not in VENDOR_OF_BRAND.values() else None


def _is_branded(name: str, device: Device) -> bool:
    has_vendor = device.vendor is not None and device.vendor.lower() in name
    return has_vendor or not _EVERYDAY_BRANDS.issuperset(_BRAND.findall(name))


def _could_be_model_number(lower: str, start: int, digits: str) -> bool:
    """With no brand word, 3090 may be a card, but 8000 and 980 are only numbers."""
    if _MODEL_LIST_BEFORE.search(lower, max(0, start - 25), start):
        return True
    inside_number = re.search(r"\d[.,]?\Z", lower[max(0, start - 2) : start])
    return len(digits) == 4 and not digits.endswith("00") and not inside_number


def _with_model_suffix(device: Device, lower: str, end: int) -> tuple[Device, int]:
    """The narrower device that the words after a catalogued name make of it, and where they end."""
    if device.kind == "cpu" and (number := _CPU_NUMBER.match(lower, end)):
        model = "-".join(filter(None, [number["series"], number["number"]])).upper()
        joiner = "-" if re.search(r" i\d$", device.name) else " "
        name = " ".join(filter(None, [device.name + joiner + model, number["revision"]]))
        return replace(device, name=name, aliases=()), number.end()
    if re.search(r" (?:RTX|GTX|RX) ", device.name) and (variant := _VARIANT.match(lower, end)):
        word = variant[1].upper() if variant[1].startswith("x") else variant[1].title()
        name = f"{device.name} {word}"
        return Device(name=name, kind=device.kind, vendor=device.vendor, catalogued=False), variant.end()
    return device, end


def _without_overlaps(matches: list[DeviceMatch]) -> list[DeviceMatch]:
    """Of two that overlap, the one that reaches further stays: the V100 of "Titan V100"."""
    kept: list[DeviceMatch] = []
    for match in sorted(matches, key=lambda match: (match.span[1], -match.span[0])):
        while kept and kept[-1].span[1] > match.span[0]:
            kept.pop()
        kept.append(match)
    return kept
