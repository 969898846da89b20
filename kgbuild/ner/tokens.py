"""Sentences as the model sees them: words, their pieces, and windows that fit the encoder."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from tokenizers import Tokenizer

from kgbuild.records import Span

# Letters, digits and marks stand apart, so spacing changes nothing. The "x" of 8xA100 is a word too.
_WORD = re.compile(r"(?<=\d)[xX](?=[A-Z]|[a-z]\d)|[^\W\d_]+|\d+|\S")
_MAX_WORD_PIECES = 6
_MAX_PASSAGE_PIECES = 250  # more than the widest span (32 words) can take, so windows always advance
_N_CASES = 7
N_SHAPES = 2 * _N_CASES  # a word stands free, or is glued on like the 100 of A100
N_NAME_PLACES = 5  # outside a listed name; or its middle, first, last or only word


@dataclass(frozen=True, slots=True)
class Passage:
    """A sentence, or one window of a long one."""

    sentence: int
    words: list[str]
    word_spans: list[Span]  # within the sentence
    shapes: list[int]  # each word's shape, plus N_SHAPES times its place in a listed name
    piece_ids: list[int]  # with the encoder's opening and closing pieces
    word_pieces: list[tuple[int, int]]  # each word's first and last position in `piece_ids`


def split_words(text: str) -> list[Span]:
    return [match.span() for match in _WORD.finditer(text)]


def word_range(word_spans: Sequence[Span], char_start: int, char_end: int) -> tuple[int, int] | None:
    """The first and last word that a label touches, so that a stray space in it costs nothing."""
    inside = [i for i, (start, end) in enumerate(word_spans) if start < char_end and end > char_start]
    return (inside[0], inside[-1]) if inside else None


def word_shape(word: str) -> int:
    if not word.isalpha():
        return 0 if word.isdigit() else 1
    if word.islower():
        return 2
    if word.isupper():
        return 3 if len(word) == 1 else 4
    return 5 if word.istitle() else 6


class NameList:
    """Finds names among words, whatever their letter case and spacing."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = {tuple(map(str.casefold, _WORD.findall(name))) for name in names}
        self._first_words = {name[0] for name in self._names if name}
        self._most_words = max(map(len, self._names), default=0)

    def places(self, words: Sequence[str]) -> list[int]:
        """Each word's place, of N_NAME_PLACES. The leftmost name wins, and then the longest.

        >>> NameList(["PyTorch", "PyTorch Lightning"]).places(["pytorch", "or", "Pytorch", "Lightning"])
        [4, 0, 2, 3]
        """
        folded = tuple(word.casefold() for word in words)
        places = [0] * len(words)
        for first, word in enumerate(folded):
            if word in self._first_words and not places[first]:
                ends = range(min(len(words), first + self._most_words), first, -1)
                end = next((end for end in ends if folded[first:end] in self._names), first)
                places[first:end] = (1 + (n == first) + 2 * (n == end - 1) for n in range(first, end))
        return places


class PassageMaker:
    def __init__(self, tokenizer: Tokenizer, max_span_words: int, listed_names: Iterable[str] = ()) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self._tokenizer = tokenizer
        self._names = NameList(listed_names)
        self._overlap = max_span_words - 1
        probe = tokenizer.encode("a")
        content = [position for position, special in enumerate(probe.special_tokens_mask) if not special]
        self._opening: list[int] = probe.ids[: content[0]]
        self._closing: list[int] = probe.ids[content[-1] + 1 :]
        self._pieces = lru_cache(maxsize=100_000)(self._encode_word)

    def passages(self, sentence: int, text: str) -> Iterator[Passage]:
        """Windows overlap by the widest span, so however long the sentence, each span is whole in one."""
        spans = [(start, end) for start, end in split_words(text) if self._pieces(text[start:end], False)]
        first = 0
        while first < len(spans):
            words: list[str] = []
            piece_ids, word_pieces, shapes = list(self._opening), [], []
            while first + len(words) < len(spans) and len(piece_ids) < _MAX_PASSAGE_PIECES:
                start, end = spans[first + len(words)]
                glued = start > 0 and text[start - 1 : start + 1].isalnum()
                pieces = self._pieces(text[start:end], glued)
                words.append(text[start:end])
                shapes.append(word_shape(words[-1]) + _N_CASES * glued)
                word_pieces.append((len(piece_ids), len(piece_ids) + len(pieces) - 1))
                piece_ids += pieces
            last = first + len(words)
            shapes = [
                s + N_SHAPES * place for s, place in zip(shapes, self._names.places(words), strict=True)
            ]
            yield Passage(sentence, words, spans[first:last], shapes, piece_ids + self._closing, word_pieces)
            first = last if last == len(spans) else last - self._overlap

    def _encode_word(self, word: str, glued: bool) -> list[int]:
        # The space is for byte-level vocabularies, which mark a word's start with it.
        ids: list[int] = self._tokenizer.encode(word if glued else f" {word}", add_special_tokens=False).ids
        return ids[:_MAX_WORD_PIECES]
