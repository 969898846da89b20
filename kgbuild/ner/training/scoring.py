"""A model's scores on held-out sentences, counted as `kgbuild evaluate` counts them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from kgbuild.ner.evaluation.alignment import TokenRow
from kgbuild.ner.labelled.examples import Example, Label, group_by_paper
from kgbuild.ner.tagger import Tagger
from kgbuild.ner.tokens import split_words, word_range

_THRESHOLDS = sorted((step / 20 for step in range(4, 17)), key=lambda threshold: abs(threshold - 0.5))
_CHANCE_GAIN = 0.5  # points of F1: two or three spans of a usual development split


class HeldOutScores:
    def __init__(self, tagger: Tagger, examples: Sequence[Example]) -> None:
        """Pseudo-documents are no real context, so only the rows of one paper share memory."""
        paper_of = {row: paper for paper, rows in enumerate(group_by_paper(examples)) for row in rows}
        found = tagger.tag([example.text for example in examples], [paper_of[n] for n in sorted(paper_of)])
        self._rows = list(zip(examples, found, strict=True))
        self._wanted = TokenRow.of(examples).spans

    def exact_f1(self, threshold: float) -> float:
        predicted = [
            replace(example, labels=tuple(Label(*m.span, m.type) for m in mentions if m.score >= threshold))
            for example, mentions in self._rows
        ]
        given = TokenRow.of(predicted).spans
        return 200 * len(self._wanted & given) / max(1, len(self._wanted) + len(given))

    def best_threshold(self) -> float:
        """The nearest to one half, of those whose exact F1 is the highest or short of it only by chance."""
        f1s = {threshold: self.exact_f1(threshold) for threshold in _THRESHOLDS}
        return next(threshold for threshold, f1 in f1s.items() if f1 >= max(f1s.values()) - _CHANCE_GAIN)


def n_unreachable(examples: Iterable[Example], max_span_words: int) -> int:
    """The labels that no prediction can match: too wide, or over no word at all."""
    ranges = (
        word_range(split_words(example.text), *label[:2]) for example in examples for label in example.labels
    )
    return sum(words is None or words[1] - words[0] >= max_span_words for words in ranges)
