"""Where the sentences of one paragraph begin and end."""

import re
from collections.abc import Iterator

from kgbuild.records import Span

_CLOSERS = r"""(?:["”’')]|\[[\d,– -]{1,20}\]){0,3}"""  # 'as shown.)' and 'as shown.[3]'
_STOP = re.compile(rf"[.!?]{_CLOSERS} ")
_FINAL_STOP = re.compile(rf"[.!?]{_CLOSERS}$")
_LABEL = re.compile(r"(?:(?:Table|Figure|Fig\.|Step) )?[A-Z]?[\d.]{1,6}|[IVX]{1,4}|[a-z]", re.IGNORECASE)
_NEVER_FINAL = re.compile(
    r"e\.g|i\.e|cf|vs|viz|w\.r\.t|a\.k\.a|approx|appx|ca|incl|resp|avg|figs?|tabs?|eqs?|eqn|secs?|sect"
    r"|refs?|alg|thm|app|vol|ver|pp|dr|prof|mr|mrs|st|suppl",
    re.IGNORECASE,
)
_SOMETIMES_FINAL = re.compile(
    r"[A-Za-z]|(?:[A-Za-z]{1,2}\.)+[A-Za-z]|al|etc|[Nn]os?|[Mm]ax|[Mm]in|Inc|Ltd|Co|Corp|Jr|Dept|Univ|spp?"
)
_OPENING_WORD = re.compile(
    r"(?:We|Our|The|This|These|That|In|It|Its|For|All|Each|To|As|An?|On|At|They|There|However|Training"
    r"|Both|When|While|With|Note|Since|Models?|Experiments)[ ,]"
)


def ends_sentence(text: str) -> bool:
    return not text[-1:].isalnum() and _FINAL_STOP.search(text[-30:]) is not None


def split_sentences(text: str) -> Iterator[Span]:
    """The spans of the sentences in single-spaced text. Together they hold all of it."""
    start = 0
    for stop in _STOP.finditer(text):
        if _is_boundary(text, start, stop):
            yield start, stop.end() - 1
            start = stop.end()
    yield start, len(text)


def _is_boundary(text: str, start: int, stop: re.Match[str]) -> bool:
    before = text[max(start, stop.start() - 24) : stop.start()].rstrip()
    word = before.rpartition(" ")[2].lstrip("([“\"'")
    following = text[stop.end()]
    if not word or _LABEL.fullmatch(before) or _NEVER_FINAL.fullmatch(word):
        return False
    if _SOMETIMES_FINAL.fullmatch(word):
        return _OPENING_WORD.match(text, stop.end()) is not None
    if following.islower():  # 'spaCy' and 'scikit-learn' open sentences too
        return stop[0].endswith((". ", "] ")) and len(word) > 3 and word.isalpha()
    return following.isalnum() or following in "“\"‘'([•"
