"""Passages as arrays: in batches for the encoder, and laid end to end for the spans."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgbuild.ner.tokens import Passage

Integers = NDArray[np.int64]
Floats = NDArray[np.float32]

_MAX_PADDING = 1.25  # a batch's longest passage over its shortest


class Batch(NamedTuple):
    piece_ids: Integers  # [n_passages, n_pieces]
    mask: Integers  # [n_passages, n_pieces]
    word_ends: Integers  # [n_words, 2]: each word's first and last piece, counted through the batch
    shapes: Integers  # [n_words]

    @classmethod
    def of(cls, passages: Sequence[Passage]) -> "Batch":
        lengths = np.array([len(passage.piece_ids) for passage in passages])
        longest = int(lengths.max())
        columns = (
            [p.piece_ids + [0] * (longest - len(p.piece_ids)) for p in passages],
            np.arange(longest) < lengths[:, None],
            np.concatenate([np.array(p.word_pieces) + row * longest for row, p in enumerate(passages)]),
            [shape for passage in passages for shape in passage.shapes],
        )
        return cls(*(np.asarray(column, np.int64) for column in columns))


def of_like_length(passages: Sequence[Passage], batch_pieces: int) -> Iterator[list[Passage]]:
    """Groups that need little padding, each of at most `batch_pieces` or of one passage."""
    group: list[Passage] = []
    for passage in sorted(passages, key=lambda passage: len(passage.piece_ids)):
        length = len(passage.piece_ids)
        if group and (
            length * (len(group) + 1) > batch_pieces or length > _MAX_PADDING * len(group[0].piece_ids)
        ):
            yield group
            group = []
        group.append(passage)
    if group:
        yield group


class WordLine:
    """Passages laid end to end. A span is a word of the line and its reach: how many more words it takes."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.places = [(passage, position) for passage in passages for position in range(len(passage.words))]

    def inside(self, max_span_words: int) -> NDArray[np.bool_]:
        """[n_words, max_span_words], false where a span would leave its passage."""
        room = np.array([len(passage.words) - position for passage, position in self.places])
        return np.arange(max_span_words) < room[:, None]

    def names(self, starts: Sequence[int], reaches: Sequence[int], document_of: Sequence[int]) -> Integers:
        """A number for each span, shared by the spans of one document that are spelled alike."""
        numbers: dict[tuple[int, str], int] = {}
        names = []
        for start, reach in zip(starts, reaches, strict=True):
            passage, position = self.places[start]
            name = " ".join(passage.words[position : position + reach + 1]).casefold()
            names.append(numbers.setdefault((document_of[passage.sentence], name), len(numbers)))
        return np.array(names, np.int64)
