"""The cheap test that picks the few sentences worth the model's time: a linear model over words."""

import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import msgspec

from kgbuild.ner.tokens import word_shape
from kgbuild.records import Document

SCREEN_WORD = re.compile(r"[^\W_]+")
_DIGITS = re.compile(r"\d+")


class ScreenWeights(msgspec.Struct, frozen=True):
    threshold: float
    names: list[str]  # rare words of known names; one of them passes a sentence outright
    features: dict[str, float]


def word_features(word: str) -> tuple[str, ...]:
    lower = word.casefold()
    if word.isalpha():
        return (lower, "<mixed case>") if word_shape(word) == 6 else (lower,)
    # A100 and A800, or 40GB and 48GB, share a pattern.
    return lower, "<" + _DIGITS.sub(lambda digits: "0" * min(4, len(digits[0])), lower) + ">"


class Screen:
    def __init__(self, weights: ScreenWeights) -> None:
        self._threshold = weights.threshold
        self._names = frozenset(weights.names)
        self._features: Mapping[str, float] = weights.features
        self._weight = lru_cache(maxsize=200_000)(self._weigh)

    @classmethod
    def load(cls, path: Path) -> "Screen":
        return cls(msgspec.json.decode(path.read_bytes(), type=ScreenWeights))

    def score(self, sentence: str) -> float:
        return sum(map(self._weight, dict.fromkeys(SCREEN_WORD.findall(sentence))))

    def passes(self, sentence: str) -> bool:
        return self.score(sentence) >= self._threshold

    def select(self, document: Document) -> list[int]:
        """The numbers of the sentences that pass."""
        return [n for n, (start, end) in enumerate(document.sentences) if self.passes(document.text[start:end])]

    def _weigh(self, word: str) -> float:
        if word.casefold() in self._names:
            return float("inf")
        return sum(self._features.get(feature, 0.0) for feature in word_features(word))
