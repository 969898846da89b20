"""The names that the program judge weighs: the span model's, and those that stand where programs do."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field

from kgbuild.name_spans import name_within
from kgbuild.records import SOFTWARE, Mention, Span

_WORD = r"[A-Za-z]\w{0,30}(?:(?:-|\.(?=[a-z]))[A-Za-z]\w{0,30}){0,3}(?:\+\+)?"
_NAME = rf"(?:(?=[A-Z]){_WORD}(?: (?=[A-Z]){_WORD}){{0,3}}|{_WORD})"
_NOUN = (
    r"(?:librar(?:y|ies)|tool(?:-?kit|-?box)?|packages?|software|program|plug-?in|simulator|solver|engine"
    r"|parser|tagger|aligner|segmenter|toolchain|compiler)"
)
_VERSION = r"\(?(?:[vV]\.? ?\d+\.\d|[vV]ersion \d|\d+\.\d+\.\d+(?![\d.]*\d{3}))"
_CITATION = r"(?:\([^()]{0,60}(?:\d{4}|http)[^()]{0,60}\)|\[[^\[\]]{1,40}\])"
_QUOTE = "[“”\"‘’'`*_]?"

_NAME_BEFORE = re.compile(
    rf"(?<![\w/.-])({_NAME}){_QUOTE}(?: ?{_CITATION}| \d\d?)?(?:,| is)?(?: an?(?: [\w-]+){{1,3}}?)?\Z"
)
_SIGN_AFTER = re.compile(rf" (?:(?:Python |python |R |MATLAB )?{_NOUN}\b|{_VERSION})")
_SIGN_BEFORE = re.compile(
    rf" (?:(?:{_NOUN},?(?: called| named)?|implement(?:ed|ation) (?:in|with|using|from|by))"
    rf" (?:the )?{_QUOTE}({_NAME})"
    rf"|(?:us(?:ing|ed?)|with|via|(?:employ|utili[sz]e)\w*) (?:the )?({_NAME})(?= ?{_CITATION}| \d\d?\.\d))"
)
_REACH = 110


@dataclass(slots=True)
class Candidate:
    """One name of one paper."""

    spans: list[Span] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)  # none if the span model passed it over


def name_key(name: str) -> str:
    return "".join(filter(str.isalnum, name)).casefold()


def find_candidates(
    text: str, mentions: Sequence[Mention], common_words: Container[str]
) -> dict[str, Candidate]:
    """By `name_key`."""
    found: dict[str, Candidate] = {}
    taken = {offset for mention in mentions for offset in range(*mention.span)}
    for mention in mentions:
        if mention.type == SOFTWARE and (span := name_within(text, mention.span)):
            candidate = found.setdefault(name_key(text[slice(*span)]), Candidate())
            candidate.spans.append(span)
            candidate.mentions.append(mention)
    for span in sorted(filter(None, (name_within(text, span) for span in _beside_a_sign(text)))):
        name = text[slice(*span)]
        is_plain = name[1:].islower() and all(word in common_words for word in name.lower().split("-"))
        if not is_plain and taken.isdisjoint(range(*span)):
            taken.update(range(*span))
            found.setdefault(name_key(name), Candidate()).spans.append(span)
    return found


def _beside_a_sign(text: str) -> Iterator[Span]:
    """As in "the X package", "X v1.2", "implemented in X" and "using X [12]"."""
    for sign in _SIGN_AFTER.finditer(text):
        if name := _NAME_BEFORE.search(text, max(0, sign.start() - _REACH), sign.start()):
            yield name.span(1)
    for sign in _SIGN_BEFORE.finditer(text):
        yield sign.span(1 if sign[1] else 2)
