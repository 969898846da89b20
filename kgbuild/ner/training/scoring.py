"""Exact span F1 on held-out sentences."""

from collections.abc import Iterable, Sequence

from kgbuild.ner.labelled.examples import Example, Label
from kgbuild.ner.tokens import split_words, word_range
from kgbuild.records import Mention

_THRESHOLDS = sorted((step / 20 for step in range(4, 17)), key=lambda threshold: abs(threshold - 0.5))


def exact_f1(examples: Sequence[Example], found: Sequence[Sequence[Mention]], threshold: float) -> float:
    n_right = n_spans = 0
    for example, mentions in zip(examples, found, strict=True):
        wanted = _on_words(example.text, example.labels)
        given = _on_words(example.text, [Label(*m.span, m.type) for m in mentions if m.score >= threshold])
        n_right += len(wanted & given)
        n_spans += len(wanted) + len(given)
    return 200 * n_right / max(1, n_spans)


def best_threshold(examples: Sequence[Example], found: Sequence[Sequence[Mention]]) -> tuple[float, float]:
    """The threshold with the highest exact F1, and that F1. Of equals, the nearest to one half."""
    scored = ((threshold, exact_f1(examples, found, threshold)) for threshold in _THRESHOLDS)
    return max(scored, key=lambda pair: pair[1])


def _on_words(text: str, labels: Iterable[Label]) -> set[tuple[tuple[int, int] | None, str]]:
    return {(word_range(split_words(text), *label[:2]), label.type) for label in labels}


def n_unreachable(examples: Iterable[Example], max_span_words: int) -> int:
    """The labels that no prediction can match: too wide, or over no word at all."""
    ranges = (
        word_range(split_words(example.text), *label[:2]) for example in examples for label in example.labels
    )
    return sum(words is None or words[1] - words[0] >= max_span_words for words in ranges)
