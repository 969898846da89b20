"""Runs ScdNER's two stages over sentences, in either runtime. It imports no torch."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np

from kgbuild.errors import KgbuildError
from kgbuild.ner.batches import Batch, Floats, Integers, WordLine, of_like_length
from kgbuild.ner.config import ModelOptions
from kgbuild.ner.tokens import Passage, PassageMaker
from kgbuild.records import Mention

_WEAKEST_MENTION = 0.02


class Runtime(Protocol):
    """Word vectors stay in the runtime's own arrays, on its device."""

    batch_pieces: int

    def read(self, batch: Batch) -> tuple[Any, Floats]:
        """Stage 1: the words' vectors, and each span's probability [n_words, max_span_words]."""

    def classify(
        self, words: Sequence[Any], starts: Integers, reaches: Integers, weights: Floats, names: Integers
    ) -> Floats:
        """Stage 2, for spans of these batches' words → probabilities [n_spans, n_types + 1]."""


@dataclass(slots=True)
class Reading:
    """What stage 1 has read so far, batch by batch."""

    passages: list[Passage] = field(default_factory=list)
    words: list[Any] = field(default_factory=list)
    probabilities: list[Floats] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Tagger:
    passage_maker: PassageMaker
    runtime: Runtime
    options: ModelOptions
    types: tuple[str, ...]
    threshold: float = 0.5

    def tag(self, sentences: Sequence[str], document_of: Sequence[int] | None = None) -> list[list[Mention]]:
        """Each sentence's mentions. All sentences share one memory, unless `document_of` parts them."""
        found = self.mentions(self.read(enumerate(sentences)), document_of or [0] * len(sentences))
        return [found.get(number, []) for number in range(len(sentences))]

    def read(self, sentences: Iterable[tuple[int, str]], so_far: Reading | None = None) -> Reading:
        """Stage 1 over numbered sentences."""
        reading = so_far or Reading()
        passages = [part for number, text in sentences for part in self.passage_maker.passages(number, text)]
        self._read_into(reading, passages)
        return reading

    def mentions(self, reading: Reading, document_of: Sequence[int]) -> dict[int, list[Mention]]:
        """By sentence, in order and with no overlap. Offsets count from the sentence's start."""
        by_sentence: dict[int, list[Mention]] = {}
        for sentence, mention in self.candidates(reading, document_of):
            by_sentence.setdefault(sentence, []).append(mention)
        return {sentence: pool_overlaps(found, self.threshold) for sentence, found in by_sentence.items()}

    def candidates(self, reading: Reading, document_of: Sequence[int]) -> Iterator[tuple[int, Mention]]:
        """Stage 2: every span that may be an entity, with its sentence."""
        if not reading.passages:
            return
        line = WordLine(reading.passages)
        by_filter = np.concatenate(reading.probabilities)
        if not self.options.filter:
            by_filter = np.ones_like(by_filter)
        chosen = line.inside(self.options.max_span_words) & (by_filter > self.options.filter_threshold)
        if not chosen.any():
            return
        starts, reaches = chosen.nonzero()
        names = line.names(starts.tolist(), reaches.tolist(), document_of)
        by_type = self.runtime.classify(reading.words, starts, reaches, by_filter[chosen], names)[:, 1:]
        if self.options.filter:
            # Both stages judge whether a span is an entity; the geometric mean gives them an equal say.
            by_type = by_type * np.sqrt(by_filter[chosen] / by_type.sum(axis=1).clip(1e-12))[:, None]
        for span in np.flatnonzero(by_type.max(axis=1) >= _WEAKEST_MENTION):
            passage, position = line.places[starts[span]]
            row = by_type[span].tolist()
            mention = Mention(
                passage.word_spans[position][0],
                passage.word_spans[position + reaches[span]][1],
                self.types[row.index(max(row))],
                {name: round(p, 3) for name, p in zip(self.types, row, strict=True) if p >= 0.001},
                accepted=round(max(row), 3) >= self.threshold,
            )
            yield passage.sentence, mention

    def _read_into(self, reading: Reading, passages: Sequence[Passage]) -> None:
        groups = of_like_length(passages, self.runtime.batch_pieces)
        for group in groups:
            batch = Batch.of(group)
            try:
                words, probabilities = self.runtime.read(batch)
            except MemoryError:
                if len(group) == 1:
                    raise KgbuildError("the device has too little free memory for one sentence") from None
                break
            reading.passages += group
            reading.words.append(words)
            reading.probabilities.append(probabilities)
        else:
            return
        # Out here the failed batch's memory is free again.
        self.runtime.batch_pieces = batch.piece_ids.size // 2
        self._read_into(reading, [*group, *(passage for later in groups for passage in later)])


def pool_overlaps(candidates: Iterable[Mention], threshold: float) -> list[Mention]:
    """Of overlapping spans the likeliest stays, and gains the probability of those of its type.

    The model is often sure of an entity and unsure where it ends: "A100" or "A100 GPU".
    Each span alone would then fall below the threshold.
    """
    kept: list[Mention] = []
    for mention in sorted(candidates, key=lambda mention: (-mention.score, mention.span)):
        start, end = mention.span
        rivals = [n for n, other in enumerate(kept) if other.char_start < end and start < other.char_end]
        if not rivals:
            kept.append(mention)
        elif alike := [n for n in rivals if kept[n].type == mention.type]:
            winner = kept[alike[0]]
            score = round(
                winner.score + min(mention.score, max(0, 1 - sum(winner.probabilities.values()))), 3
            )
            probabilities = winner.probabilities | {winner.type: score}
            kept[alike[0]] = replace(winner, probabilities=probabilities, accepted=score >= threshold)
    return sorted(kept, key=lambda mention: mention.span)
