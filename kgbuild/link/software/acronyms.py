"""The acronyms that a paper defines: "the Montreal Forced Aligner (MFA)"."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from kgbuild.link.spelling import spelling_key
from kgbuild.records import Span

_DEFINITION = re.compile(r"\(([A-Z][A-Za-z]{0,3}[A-Z][A-Za-z]{0,5})[);,]")
_SMALL_WORDS = frozenset({"a", "and", "for", "in", "of", "on", "the", "to", "with"})
_REACH = 100


class Acronym(NamedTuple):
    short: str  # both are spelling keys
    long: str


def defined_acronyms(text: str, keys: Container[str]) -> Iterator[Acronym]:
    """Those of which both forms are among these spelling keys."""
    for definition in _DEFINITION.finditer(text):
        short = definition[1].casefold()
        if short in keys and (long := long_form(text, definition.span(1))) in keys:
            yield Acronym(short, long)


def long_form(text: str, span: Span) -> str:
    """The spelling key of the words that the acronym at `span` is defined by, or "" if it is not."""
    if not (definition := _DEFINITION.match(text, max(0, span[0] - 1), span[1] + 1)):
        return ""
    words = re.findall(r"[^\W_]+", text[max(0, definition.start() - _REACH) : definition.start()])
    return spelling_key(" ".join(_words_that_spell(definition[1].casefold(), words)))


def _words_that_spell(short: str, words: list[str]) -> list[str]:
    """The fewest last words that spell `short`: each gives its initial, and perhaps more of its letters."""
    for length in range(2, min(len(words), len(short) + 2) + 1):
        last = [word.casefold() for word in words[-length:]]
        if last[0] not in _SMALL_WORDS and _spells(short, last):
            return words[-length:]
    return []


def _spells(short: str, words: list[str]) -> bool:
    if not words:
        return not short
    word, *rest = words
    if word in _SMALL_WORDS and _spells(short, rest):
        return True
    letters = iter(word[1:])
    for taken, letter in enumerate(short, 1):
        if not (letter == word[0] if taken == 1 else letter in letters):
            return False
        if _spells(short[taken:], rest):
            return True
    return False
