"""A name for a device that the model found and the catalogue lacks."""

import re

from kgbuild.link.hardware.device_names import DEVICE_NOUN, FORM_FACTOR, TRADE_MARK, VENDOR_OF_BRAND
from kgbuild.link.hardware.devices import Device, DeviceMatch
from kgbuild.link.hardware.quantities import COUNT, MEMORY_SIZE, NUMBER_WORD
from kgbuild.link.passages import any_of
from kgbuild.records import DeviceKind, Document, Mention

_REACH = 50

# What stands in or by a device's span and is no part of its name.
_NOISE = re.compile(
    rf"{MEMORY_SIZE}|[\d.]{{1,5}} ?[gm]hz|\d{{1,4}}[ -]cores?\b"
    r"|\b\d{1,4} ?[x×]|(?<= )[x×] ?\d{1,2}(?=[.,;])"
    rf"|\b(?:{DEVICE_NOUN}s?|{FORM_FACTOR}|ai)\b"
    rf"|(?:\b{any_of('an?, the, our, all, each, on, using, with, single')}|{NUMBER_WORD})(?= )",
    re.IGNORECASE,
)
_WORD = r"(?:[A-Z]\w{0,30}|[a-z]{1,2}\d\w{0,30}|[a-z][A-Z]\w{1,30})"
_NAME = re.compile(rf"(?<![\w.]){_WORD}(?:(?:-| {{1,7}})(?:{_WORD}|\d\w{{0,9}}|ti\b)){{0,5}}(?!\w|\.\w)")
_MODEL_NUMBER = re.compile(r"\w+ (?:[RG]TX |RX |Titan )?[A-Z]{0,4}-?\d{1,5}\w{0,4}\b")
_NOT_A_CHIP = re.compile(
    r"\b(?:cuda|cudnn|driver|ubuntu|linux|windows|python|pytorch|tensorflow|ec2|aws|azure)\b",
    re.IGNORECASE,
)

# "ColBERT-v2 GPU latency" has the noun too, but not as the head of its phrase.
_PHRASE_END = r"(?=[.,;:)]| ?\(| (?:for|with|and|or|in|using|to|each|on|at|was|were|is|are|that|which)\b|$)"
_NOUN_AFTER = re.compile(
    rf"(?:[ ()-]{{0,3}}{MEMORY_SIZE})?[ ()-]{{1,3}}(?:AI )?(?P<noun>{DEVICE_NOUN})(?:s\b|{_PHRASE_END})",
    re.IGNORECASE | re.MULTILINE,
)
_RUN_ON_BEFORE = re.compile(rf"\bon (?:an? )?{COUNT}(?: ?[x×])? ?(?:{MEMORY_SIZE} )?\Z", re.IGNORECASE)
_ENDS_PHRASE = re.compile(_PHRASE_END, re.MULTILINE)

_UNWRITTEN_BRANDS = frozenset({"tesla", "telsa", "geforce", "quadro", "instinct", "radeon", "dgx", "hgx"})
_KINDS_BY_NOUN: dict[DeviceKind, tuple[str, ...]] = {
    "gpu": ("gp", "graphic", "video"),
    "cpu": ("cpu", "processor"),
    "tpu": ("tpu",),
}


def read_unknown_device(document: Document, mention: Mention) -> DeviceMatch | None:
    """The device at the model's span, if its name has a digit and the words around it bear it out.

    The model also calls data sets, models and cloud instances devices. A brand with a model number, a noun
    such as GPU, and "on four …" each count as a sign: an accepted span needs one, and a weak one two.
    """
    text = document.text
    left, right = document.sentences[document.sentence_index(mention.char_start)]
    left, right = max(left, mention.char_start - _REACH), min(right, mention.char_end + _REACH)
    for name in _NAME.finditer(_without_noise(text[left:right])):
        start, end = left + name.start(), left + name.end()
        is_in_span = start < mention.char_end and mention.char_start < end
        if not is_in_span or not re.search(r"\d", name[0]) or _NOT_A_CHIP.search(name[0]):
            continue
        noun = _NOUN_AFTER.match(text, end)
        device = _device(name[0], noun["noun"].lower() if noun else "")
        is_branded = device.vendor and _MODEL_NUMBER.match(device.name)
        is_run_on = _RUN_ON_BEFORE.search(text, left, start) and (noun or _ENDS_PHRASE.match(text, end))
        if sum(map(bool, (is_branded, noun, is_run_on, mention.accepted))) >= 2:
            return DeviceMatch((start, end), device, certain=True)
    return None


def _without_noise(text: str) -> str:
    """At the same offsets. A name goes on across a trade mark, and ends at other noise."""
    text = TRADE_MARK.sub(lambda mark: " " * len(mark[0]), text)
    return _NOISE.sub(lambda noise: "|" * len(noise[0]), text)


def _device(spelling: str, noun: str) -> Device:
    """Named as the catalogue would: the vendor once, no brand words, and a space after RTX."""
    words = re.sub(r"(?i)\b([rg]tx|(?:nvidia|geforce|tesla|quadro)(?=-))-?(?=\w)", r"\1 ", spelling).split()
    vendors = [VENDOR_OF_BRAND.get(word.lower().partition("-")[0]) for word in words]
    vendor = next(filter(None, vendors), None)
    if vendor:
        model = words[vendors.index(vendor) :]
        words = [vendor, *(_usual_case(word) for word in model if not _is_left_out(word.lower(), vendor))]
    name = re.sub(r"(?<=\d)s$", "", " ".join(words))
    return Device(name=name, kind=_kind(noun, vendor), vendor=vendor, catalogued=False)


def _kind(noun: str, vendor: str | None) -> DeviceKind:
    stated = (kind for kind, nouns in _KINDS_BY_NOUN.items() if noun.startswith(nouns))
    return next(stated, "gpu" if vendor == "NVIDIA" else "other")


def _is_left_out(word: str, vendor: str) -> bool:
    misspelt_vendor = vendor == "NVIDIA" and word in VENDOR_OF_BRAND and word.startswith("n")
    return word == vendor.lower() or word in _UNWRITTEN_BRANDS or misspelt_vendor


def _usual_case(word: str) -> str:
    if word.lower() in ("rtx", "gtx"):
        return word.upper()
    return re.sub(r"(?i)(?<=\d)ti$", " Ti", word[0].upper() + word[1:])
