"""Numbers as papers write them: counts, ranges and memory sizes.

The patterns are for embedding in larger ones that ignore case. They have no groups, and bounded repeats only.
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from kgbuild.records import Span

_SMALL = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORD_VALUES = (
    {word: value for value, word in enumerate(_SMALL.split(), 1)}
    | {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
    | {"single": 1, "lone": 1, "dual": 2, "pair": 2, "both": 2, "quad": 4}
)
_MULTIPLES = {"thousand": 1000, "hundred": 100, "dozen": 12}

_DIGIT_WORD = "|".join(_SMALL.split()[:9])
_BELOW_HUNDRED = rf"(?:(?:{_TENS.replace(' ', '|')})(?:[ -](?:{_DIGIT_WORD}))?|{_SMALL.replace(' ', '|')})"

NUMBER_WORD = (
    rf"(?<![a-z])(?:(?:half a|a|{_DIGIT_WORD}) (?:hundred(?: (?:and )?{_BELOW_HUNDRED})?|thousand|dozen)"
    rf"|{_BELOW_HUNDRED})(?![a-z])"
)
WHOLE_NUMBER = r"(?<!\d)(?<!\d[.,])(?:[1-9]\d{0,2}(?:,\d{3}| 0\d\d|k\b)|[1-9]\d{0,5})(?![.,]?\d)"
COUNT = rf"(?:{WHOLE_NUMBER}|{NUMBER_WORD}|\b(?:single|lone|dual|quad|pair of|both of our)\b)"
# "4 to 8", "between 2 and 4", "1, 2 or 4". A bare "and" is left out: it usually starts another phrase.
COUNT_RANGE = (
    rf"(?:between {COUNT} and {COUNT}"
    rf"|(?:{COUNT}, ){{1,6}}(?:{COUNT},? )?(?:or|and) {COUNT}"
    rf"|{COUNT}(?:(?: ?[-–—~∼/] ?| to | or ){COUNT}){{0,3}})"
)

TIMES = r"(?:[x×*✕]|\$?`?\\times`?\$?)"

# "GiG" and "Go" are misspelt and French, and both occur. Megabytes are copied from nvidia-smi.
MEMORY_SIZE = (
    r"(?<!\d)(?<!\d[.,])(?:\d{1,3},?\d{3} ?mi?b|\d{1,4}(?:\.\d{1,2})?[ -]?"
    r"(?:giga-?bytes?|gbytes?|gi[bg]s?|gbs?|(?-i:Go)|g))(?![a-z])(?!/s|ps|-\d)"
)

_COUNT = re.compile(COUNT, re.IGNORECASE)
_MEMORY_SIZE = re.compile(MEMORY_SIZE, re.IGNORECASE)
_MEMORY_HINT = re.compile(r"\d[ -]?[gGmM]")  # far quicker to search for
_NOMINAL_TOLERANCE = 0.15


class Count(NamedTuple):
    least: int
    most: int

    def times(self, other: "Count") -> "Count":
        return Count(self.least * other.least, self.most * other.most)


class MemorySize(NamedTuple):
    span: Span
    gigabytes: float


def tidy(number: float) -> float:
    """The number to four places, and as an int where it is whole, so that it prints as 40 and not 40.0."""
    rounded = round(number, 4)
    return int(rounded) if rounded == int(rounded) else rounded


def number_value(text: str) -> float:
    """The value of digits or number words.

    >>> number_value("1,024"), number_value("Sixty-four"), number_value("2.5"), number_value("16K")
    (1024, 64, 2.5, 16000)
    """
    text = text.lower()
    if text[0].isdigit():
        return tidy(float(re.sub("[, ]", "", text).replace("k", "e3")))
    for word, multiple in _MULTIPLES.items():
        many, found, rest = text.partition(word)
        if found:
            return tidy(multiple * (0.5 if "half" in many else _word_sum(many) or 1) + _word_sum(rest))
    return _word_sum(text)


def _word_sum(words: str) -> int:
    return sum(_WORD_VALUES.get(word, 0) for word in re.split("[ -]", words))


def read_count(text: str) -> Count | None:
    """The least and the greatest count in the text.

    >>> read_count("between 2 and four")
    Count(least=2, most=4)
    """
    values = [int(number_value(match[0])) for match in _COUNT.finditer(text)]
    return Count(min(values), max(values)) if values else None


def find_memory_sizes(text: str) -> Iterator[MemorySize]:
    """Each size in gigabytes. GiB counts as GB, since papers write either for the same card.

    >>> [size.gigabytes for size in find_memory_sizes("A100-40G, 24 GiB or 32,510 MiB")]
    [40, 24, 32]
    """
    for match in _MEMORY_SIZE.finditer(text) if _MEMORY_HINT.search(text) else ():
        number = number_value(re.split(r"[^\d.,]", match[0])[0])
        yield MemorySize(match.span(), round(number / 1024) if "m" in match[0].lower() else number)


def nominal_size(stated_gb: float, real_sizes_gb: Collection[float]) -> float:
    """The nearest real size within 15%, else the stated one.

    >>> nominal_size(46, [48]), nominal_size(20, [40, 80])
    (48, 20)
    """
    near = [size for size in real_sizes_gb if abs(size - stated_gb) <= _NOMINAL_TOLERANCE * size]
    return min(near, key=lambda size: abs(size - stated_gb), default=stated_gb)
