"""Splits a question into tagged tokens. Names are found by the catalogues that ingest uses."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

from kgbuild.errors import UsageError
from kgbuild.link.catalogue import Catalogue
from kgbuild.link.hardware.device_names import FORM_FACTOR
from kgbuild.link.hardware.devices import DeviceMatch
from kgbuild.link.hardware.quantities import MEMORY_SIZE, NUMBER_WORD, find_memory_sizes, number_value
from kgbuild.link.software.lexicon import NameMatch
from kgbuild.query.ask import vocabulary
from kgbuild.query.ask.conditions import Amount, Bound, Hardware, Text, Tool
from kgbuild.records import Span

LONGEST_QUESTION = 500

_PLAIN_MARKS = str.maketrans("‘’“”„‐‑–—−", '\'\'"""-----')
_QUOTED = re.compile(r""""([^"]*)"|(?<!\w)'([^']+)'(?!\w)""")
_NOT_A_WORD = r"(?![^\W_]|[-.'][^\W\d_])"  # the 8 of "8-bit" and the 7 of "7B" are no numbers
_DIGITS = r"(?:\d{1,3}(?:,\d{3})+|\d+(?:\.\d+)*)"
_PATTERNS = {
    "size": rf"{MEMORY_SIZE}|\d{{1,4}} ?gb(?=-\d)",
    "year": rf"(?:199|20[0-3])\d(?![.,]?\d|\.x| ?[x×*]){_NOT_A_WORD}",
    "number": rf"(?:{_DIGITS}k?|{NUMBER_WORD}|dozen)(?!\.?\d)(?:{_NOT_A_WORD}|(?=x(?![a-z]|\d+b)))",
    "release": rf"(?:v\d\d?(?:\.\d+)*|\d+(?:\.\d+)*\.[x*]|r?20\d\d[ab]){_NOT_A_WORD}",
    "counting": rf"(?:single|dual|quad|pair|multiple|multi|several){_NOT_A_WORD}",
    "times": r"x(?![a-z]|-[a-z])|[×*]",
    "form": rf"{FORM_FACTOR}(?![a-z])",
    **vocabulary.TAGS,
}
_SCANNER = [
    (re.compile(pattern, re.IGNORECASE), meaning)
    for pattern, meaning in [
        *((pattern, ("compare", sign)) for sign, pattern in vocabulary.COMPARISONS.items()),
        *((pattern, ("open_end", sign)) for sign, pattern in vocabulary.OPEN_ENDS.items()),
        *((pattern, (tag, None)) for tag, pattern in _PATTERNS.items()),
    ]
]
_WORD = re.compile(r"[^\W_]+(?:[-._'][^\W_]+)*(?:\+\+|#)?")
_IGNORED = re.compile(r"(?:[ .?:_'®]|!(?![=\w])|(?<! )-|-(?!\w))")


class Token(NamedTuple):
    tag: str
    text: str
    value: Any = None


def tokenize(question: str, catalogue: Catalogue) -> list[Token]:
    if len(question) > LONGEST_QUESTION:
        raise UsageError(f"the question has {len(question)} characters; the limit is {LONGEST_QUESTION}")
    text = " ".join(unicodedata.normalize("NFKC", question.replace("™", "")).translate(_PLAIN_MARKS).split())
    tokens: list[Token] = []
    position = 0
    for (start, end), name in _names(text, catalogue):
        tokens += [*_words(text, position, start), name]
        position = end
    return [*tokens, *_words(text, position, len(text))]


def _names(text: str, catalogue: Catalogue) -> list[tuple[Span, Token]]:
    """Quoted phrases and names. Of two that overlap the longer stays and, of equals, the first."""
    devices = catalogue.hardware.narrowed_to(text).find(text)
    found = [
        *_quoted(text),
        *_hardware_words(text, catalogue),
        *((match.span, _device(text, match, catalogue)) for match in devices),
        *((match.span, tool) for match in catalogue.names.find(text) if (tool := _tool(text, match))),
    ]
    kept: list[tuple[Span, Token]] = []
    for (start, end), token in sorted(found, key=lambda name: name[0][0] - name[0][1]):
        if all(end <= left or right <= start for (left, right), _ in kept):
            kept.append(((start, end), token))
    return sorted(kept, key=lambda name: name[0])


def _quoted(text: str) -> Iterator[tuple[Span, Token]]:
    for match in _QUOTED.finditer(text):
        phrase = match[0][1:-1].strip()
        if not (any(map(str.isalnum, phrase)) and phrase.isprintable()):
            raise UsageError(f"cannot search for {phrase!r}; put plain words between the quotes")
        yield match.span(), Token("condition", match[0], Text((phrase,)))


def _hardware_words(text: str, catalogue: Catalogue) -> Iterator[tuple[Span, Token]]:
    """Kinds, series and vendors. They are found first, to stand apart in "multi-GPU" and "8xRTX"."""
    vendors = {device.vendor for device in catalogue.hardware if device.vendor}
    words = [
        # "GPU memory" and "per GPU" speak of a size.
        *(
            (rf"(?<!per )(?:{noun})(?! (?:memory|mem|v?ram)\b)", "kind", Hardware(kinds=frozenset(kinds)))
            for kinds, noun in vocabulary.KINDS.items()
        ),
        *((f"{series}(?: series)?", "model", Hardware(family=series)) for series in vocabulary.SERIES),
        *(
            (
                re.escape(name),
                "vendor" if name in vocabulary.VENDORS else "maybe_vendor",
                Hardware(vendor=name),
            )
            for name in vendors
            if name.lower() in text.lower()
        ),
    ]
    for word, tag, hardware in words:
        for match in re.finditer(rf"(?i)(?:(?<![a-z])|(?<=\dx)){word}(?:'s)?(?![a-wyz]|x[a-z])", text):
            yield match.span(), Token(tag, match[0], hardware)


def _device(text: str, match: DeviceMatch, catalogue: Catalogue) -> Token:
    written, device = text[slice(*match.span)], match.device
    # "Xeon" and "TPU v5", which the catalogue lists with no size, stand for their models too.
    has_models = device.kind in ("cpu", "tpu") or not any(map(str.isdigit, device.name))
    is_family = has_models and not device.memory_sizes_gb and device in catalogue.hardware
    hardware = Hardware(
        device=None if is_family else device,
        family=device.name if is_family else None,
        vendor=device.vendor,
        kinds=frozenset({device.kind}),
        count=Amount.exactly(str(match.slice_cores)) if match.slice_cores else None,
    )
    has_other_meanings = not match.certain and (len(written) <= 2 or written.isalpha())  # L2, Titan
    return Token("maybe_model" if has_other_meanings else "model", written, hardware)


def _tool(text: str, match: NameMatch) -> Token | None:
    (start, end), entry = match.span, match.entry
    written = text[start:end]
    if entry.category == "lookalike":
        return Token("word", written) if " " in written else None
    if match.needs_context:
        in_compound = re.search(r"[a-zA-Z]-\Z", text[:start]) or re.match(r"-(?!based)[a-zA-Z]", text[end:])
        if in_compound or re.fullmatch(
            vocabulary.TAGS["link"], written, re.IGNORECASE
        ):  # "X-ray", "evaluate"
            return None
    tool = Tool("Software" if entry.category == "software" else "Platform", entry.id, entry.name)
    return Token("maybe_tool" if match.needs_context else "tool", written, tool)


def _words(text: str, position: int, end: int) -> Iterator[Token]:
    """The longest match at each place gives the tag and, of equals, the first."""
    while position < end:
        found = [
            (match, *meaning)
            for pattern, meaning in _SCANNER
            if (match := pattern.match(text, position, end))
        ]
        if found:
            match, tag, comparison = max(found, key=lambda candidate: candidate[0].end())
            yield _token(tag, match[0], comparison)
        elif match := _WORD.match(text, position, end):
            yield Token("word", match[0])
        elif not (match := _IGNORED.match(text, position)):
            remedy = "close the quote" if text[position] == '"' else "say it in words"
            raise UsageError(f"cannot place {text[position]!r} in the question; {remedy}")
        position = match.end()


def _token(tag: str, text: str, value: Any) -> Token:
    word = text.lower()
    match tag:
        case "size":
            value = Amount.exactly(str(next(find_memory_sizes(text)).gigabytes))
        case "number" | "year":
            value = Amount.exactly(_digits(word))
        case "release":
            value = Amount.exactly(word.lstrip("vr").removesuffix(".x").removesuffix(".*"))
        case "counting":
            number = number_value(word)
            value = Amount(((Bound("=", str(number)) if number else Bound(">", "1"),),))
        case "purpose":
            value = Hardware(purpose="training" if "training" in word else "inference")
        case "device":
            value = Hardware()
    return Token(tag, text, value)


def _digits(number: str) -> str:
    if number == "dozen":
        return "12"
    if number[0].isalpha():
        return str(number_value(number))
    digits = number.replace(",", "")
    return f"{float(digits[:-1]) * 1000:.0f}" if re.fullmatch(r"\d+(\.\d+)?k", digits) else digits
