"""The cheap test that picks the few sentences worth the model's time: a linear model over words."""

import math
import re
from functools import lru_cache
from pathlib import Path

import msgspec

from kgbuild.ner.tokens import word_shape
from kgbuild.records import Document

SCREEN_WORD = re.compile(r"[^\W_]+")
NAME_FEATURE = "<name>"
_DIGITS = re.compile(r"\d+")
_USUAL_LENGTH = 150  # characters


class ScreenWeights(msgspec.Struct, frozen=True):
    threshold: float
    names: frozenset[str]  # rare words of known names
    features: dict[str, float]
    length_weight: float


def word_features(word: str, names: frozenset[str]) -> tuple[str, ...]:
    lower = word.casefold()
    features = (lower, NAME_FEATURE) if lower in names else (lower,)
    if word.isalpha():
        return (*features, "<mixed case>") if word_shape(word) == 6 else features
    # A100 and A800, or 40GB and 48GB, share a pattern.
    return *features, "<" + _DIGITS.sub(lambda digits: "0" * min(4, len(digits[0])), lower) + ">"


def excess_length(sentence: str) -> float:
    return math.log(max(1, len(sentence) / _USUAL_LENGTH))


class Screen:
    def __init__(self, weights: ScreenWeights) -> None:
        self._weights = weights
        self._features = lru_cache(maxsize=100_000)(self._weighted_features)

    @classmethod
    def load(cls, path: Path) -> "Screen":
        return cls(msgspec.json.decode(path.read_bytes(), type=ScreenWeights))

    def score(self, sentence: str) -> float:
        """Each feature counts once, or a table's many numbers would add up to a pass."""
        features = set().union(*map(self._features, SCREEN_WORD.findall(sentence)))
        evidence = math.fsum(map(self._weights.features.__getitem__, features))
        return evidence - self._weights.length_weight * excess_length(sentence)

    def passes(self, sentence: str) -> bool:
        return self.score(sentence) >= self._weights.threshold

    def select(self, document: Document) -> list[int]:
        """The numbers of the sentences that pass."""
        return [
            n for n, (start, end) in enumerate(document.sentences) if self.passes(document.text[start:end])
        ]

    def _weighted_features(self, word: str) -> tuple[str, ...]:
        return tuple(filter(self._weights.features.__contains__, word_features(word, self._weights.names)))
