"""A name for a device that the model found and the catalogue lacks."""

import re

from kgbuild.link.device_names import DEVICE_NOUN, FORM_FACTOR, VENDOR_OF_BRAND
from kgbuild.link.devices import Device, DeviceMatch
from kgbuild.link.quantities import COUNT, MEMORY_SIZE
from kgbuild.records import DeviceKind, Document, Mention

_REACH = 40
_MOST_WORDS = 5

# What stands in a device's span and is no part of its name.
_NOISE = re.compile(
    rf"{MEMORY_SIZE}|[\d.]{{1,5}} ?[gm]hz|\d{{1,4}}[ -]cores?\b|\b(?:{DEVICE_NOUN}s?|{FORM_FACTOR})\b"
    r"|\b\d{1,4} ?[x×]|\b[x×] ?\d{1,3}\b|\b(?:an?|the|our|all|each|on|using|with|single|one|two|four|eight)(?= )",
    re.IGNORECASE,
)
_TRADE_MARK = re.compile(r"\( ?(?:R|TM) ?\)|[®™]")
_WORD = r"(?:[A-Z]\w*|[a-z]{1,2}\d\w*|[a-z][A-Z]\w+)"
_NAME = re.compile(
    rf"(?<![\w.]){_WORD}(?:(?:-| {{1,7}})(?:{_WORD}|\d\w*|ti\b)){{0,{_MOST_WORDS}}}(?![\w]|\.\w)"
)
_NOUN_AFTER = re.compile(
    rf"(?:[ ()-]{{0,3}}(?:{MEMORY_SIZE}))?[ ()-]{{1,3}}(?:\w+ )??({DEVICE_NOUN})s?\b", re.I
)
_COUNT_BEFORE = re.compile(
    rf"\b(?:on|using|with|used?) (?:an? )?{COUNT}(?: ?[x×])? ?(?:{MEMORY_SIZE} )?\Z", re.I
)
_NOT_A_CHIP = re.compile(
    r"\b(?:cuda|cudnn|driver|ubuntu|linux|windows|python|pytorch|tensorflow|mkl|ddr\d|gddr\d|dell|lenovo|hpe?"
    r"|supermicro|ec2|aws|azure|colab)\b",
    re.IGNORECASE,
)
_UNWRITTEN_BRANDS = frozenset({"tesla", "telsa", "geforce", "quadro", "instinct", "radeon", "dgx", "hgx"})
_KIND_OF_NOUN: dict[str, DeviceKind] = {
    "gp": "gpu",
    "gr": "gpu",
    "vi": "gpu",
    "cp": "cpu",
    "pr": "cpu",
    "tp": "tpu",
}


def read_unknown_device(document: Document, mention: Mention) -> DeviceMatch | None:
    """The device at the model's span, if it has a model number and a brand, a noun or a count to bear it out.

    The model also calls Colab, clusters and cloud instances devices; they fail this test.
    """
    span = mention.span
    left, right = document.sentences[document.sentence_index(span[0])]
    left, right = max(left, span[0] - _REACH), min(right, span[1] + _REACH)
    window = _TRADE_MARK.sub(lambda mark: " " * len(mark[0]), document.text[left:right])
    window = _NOISE.sub(lambda noise: "|" * len(noise[0]), window)
    for name in _NAME.finditer(window):
        start, end = left + name.start(), left + name.end()
        if (
            start < span[1]
            and span[0] < end
            and re.search(r"\d", name[0])
            and not _NOT_A_CHIP.search(name[0])
        ):
            noun = _NOUN_AFTER.match(document.text, end)
            device = _device(name[0].split(), noun[1].lower() if noun else "")
            signs = bool(device.vendor) + bool(noun) + bool(_COUNT_BEFORE.search(document.text, left, start))
            if signs + mention.accepted >= 2:
                return DeviceMatch((start, end), device, certain=True)
    return None


def _device(words: list[str], noun: str) -> Device:
    """Named as the catalogue would: the vendor once, no brand words, and a space after RTX."""
    words = re.sub(r"(?i)\b([rg]tx)-?(?=\w)", r"\1 ", " ".join(words)).split()
    vendors = [VENDOR_OF_BRAND.get(word.lower().partition("-")[0]) for word in words]
    vendor = next(filter(None, vendors), None)
    if vendor:
        model = words[vendors.index(vendor) :]
        words = [vendor, *(_usual_case(word) for word in model if not _is_left_out(word.lower(), vendor))]
    kind = _KIND_OF_NOUN.get(
        noun[:2], "gpu" if vendor == "NVIDIA" else "cpu" if vendor == "Intel" else "other"
    )
    name = re.sub(r"(?<=\d)s$", "", " ".join(words))
    return Device(name=name, kind=kind, vendor=vendor, catalogued=False)


def _is_left_out(word: str, vendor: str) -> bool:
    misspelt_vendor = vendor == "NVIDIA" and word in VENDOR_OF_BRAND and word.startswith("n")
    return word == vendor.lower() or word in _UNWRITTEN_BRANDS or misspelt_vendor


def _usual_case(word: str) -> str:
    if word.lower() in ("rtx", "gtx"):
        return word.upper()
    return re.sub(r"(?i)(?<=\d)ti$", " Ti", word[0].upper() + word[1:])
