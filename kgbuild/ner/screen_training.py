"""Fits the screen by logistic regression, and sets its threshold on held-out sentences."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate

import torch
from torch import nn

from kgbuild.ner.examples import Example
from kgbuild.ner.screen import SCREEN_WORD, Screen, ScreenWeights, word_features

_WEIGHT_PENALTY = 1.0
_SMALLEST_WEIGHT = 0.03
_RARE_SHARE = 2e-4  # of the sentences with no entity


def fit_screen(
    examples: Sequence[Example], held_out: Sequence[Example], names: Iterable[str], recall: float
) -> ScreenWeights:
    """A screen that keeps the share `recall` of the held-out sentences that have an entity."""
    features = _fit_features(examples)
    rare_names = _rare_words(names, [example.text for example in examples if not example.labels])
    unset = Screen(ScreenWeights(0, rare_names, features))
    scores = sorted(unset.score(example.text) for example in held_out if example.labels)
    threshold = scores[int(len(scores) * (1 - recall))] if scores else 0.0
    return ScreenWeights(threshold if math.isfinite(threshold) else 0.0, rare_names, features)


def _fit_features(examples: Sequence[Example]) -> dict[str, float]:
    bags = [
        [
            feature
            for word in dict.fromkeys(SCREEN_WORD.findall(example.text))
            for feature in word_features(word)
        ]
        for example in examples
    ]
    numbers = {feature: number for number, feature in enumerate(sorted({f for bag in bags for f in bag}))}
    ids = torch.tensor([numbers[feature] for bag in bags for feature in bag], dtype=torch.long)
    offsets = torch.tensor([0, *accumulate(map(len, bags[:-1]))])
    wanted = torch.tensor([float(bool(example.labels)) for example in examples])
    weights, bias = torch.zeros(len(numbers), 1, requires_grad=True), torch.zeros(1, requires_grad=True)
    optimizer = torch.optim.LBFGS([weights, bias], max_iter=150, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        logits = nn.functional.embedding_bag(ids, weights, offsets, mode="sum")[:, 0] + bias
        misfit = nn.functional.binary_cross_entropy_with_logits(logits, wanted, reduction="sum")
        # No word counts against a sentence, or a long one could bury its one name.
        total = (
            misfit + _WEIGHT_PENALTY * weights.square().sum() / 2 + 1000 * weights.clamp_max(0).square().sum()
        )
        total.backward()
        return total

    optimizer.step(loss)
    fitted = zip(numbers, weights[:, 0].tolist(), strict=True)
    return {feature: round(weight, 2) for feature, weight in fitted if weight >= _SMALLEST_WEIGHT}


def _rare_words(names: Iterable[str], plain_sentences: Sequence[str]) -> list[str]:
    """One-word names, and the model numbers in longer ones, unless ordinary sentences hold them too."""
    counts = Counter(word for text in plain_sentences for word in set(SCREEN_WORD.findall(text.casefold())))
    telling = {
        word
        for words in (SCREEN_WORD.findall(name.casefold()) for name in names)
        for word in words
        if len(word) > 2 and not word.isdigit() and (len(words) == 1 or not word.isalpha())
    }
    return sorted(word for word in telling if counts[word] <= _RARE_SHARE * len(plain_sentences))
