"""Fits the screen by logistic regression, and sets its threshold."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate

import numpy as np
import torch
from msgspec.structs import replace
from torch import nn

from kgbuild.ner.screen import SCREEN_WORD, Screen, ScreenWeights, excess_length, word_features
from kgbuild.ner.training.lessons import Lesson

_WEIGHT_PENALTY = 1.0
_SMALLEST_WEIGHT = 0.03
_RARE_SHARE = 2e-4  # of the sentences with no entity
_RECALL_WITHOUT_PAPERS = 0.97


def fit_screen(lessons: Sequence[Lesson], names: Iterable[str]) -> ScreenWeights:
    """A screen that passes nearly all of the lessons that have an entity."""
    rare_names = _rare_words(names, [lesson.text for lesson in lessons if not lesson.entities])
    weights = ScreenWeights(0, rare_names, *_fit_weights(lessons, rare_names))
    screen = Screen(weights)
    scores = sorted(screen.score(lesson.text) for lesson in lessons if lesson.entities)
    return replace(weights, threshold=scores[int(len(scores) * (1 - _RECALL_WITHOUT_PAPERS))])


def passing_share(weights: ScreenWeights, sentences: Sequence[str], share: float) -> ScreenWeights:
    """The same screen, set to pass this share of the sentences' text."""
    scores = np.array(list(map(Screen(weights).score, sentences)))
    threshold = np.quantile(scores, 1 - share, weights=list(map(len, sentences)), method="inverted_cdf")
    return replace(weights, threshold=float(threshold))


def with_cues(weights: ScreenWeights, cues: Iterable[str]) -> ScreenWeights:
    """The same screen, but each cue alone passes a sentence of usual length."""
    raised = {cue: max(weights.threshold, weights.features.get(cue, 0)) for cue in cues}
    return replace(weights, features=weights.features | raised)


def _fit_weights(lessons: Sequence[Lesson], names: frozenset[str]) -> tuple[dict[str, float], float]:
    """The features' weights, and the length's."""
    bags = [
        sorted(
            {feature for word in SCREEN_WORD.findall(lesson.text) for feature in word_features(word, names)}
        )
        for lesson in lessons
    ]
    numbers = {feature: number for number, feature in enumerate(sorted({f for bag in bags for f in bag}))}
    ids = torch.tensor([numbers[feature] for bag in bags for feature in bag], dtype=torch.long)
    offsets = torch.tensor([0, *accumulate(map(len, bags[:-1]))])
    lengths = torch.tensor([excess_length(lesson.text) for lesson in lessons])
    wanted = torch.tensor([max((t.probability for t in lesson.targets), default=0.0) for lesson in lessons])
    weights = torch.zeros(len(numbers), 1, requires_grad=True)
    bias, length_weight = (torch.zeros((), requires_grad=True) for _ in range(2))
    optimizer = torch.optim.LBFGS(
        [weights, bias, length_weight], max_iter=150, history_size=20, line_search_fn="strong_wolfe"
    )

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        evidence = nn.functional.embedding_bag(ids, weights, offsets, mode="sum")[:, 0]
        logits = evidence + bias - length_weight * lengths
        misfit = nn.functional.binary_cross_entropy_with_logits(logits, wanted, reduction="sum")
        # No word counts against a sentence, or a long one could bury its one name.
        total = (
            misfit + _WEIGHT_PENALTY * weights.square().sum() / 2 + 1000 * weights.clamp_max(0).square().sum()
        )
        total.backward()
        return total

    optimizer.step(loss)
    fitted = zip(numbers, weights[:, 0].tolist(), strict=True)
    features = {feature: round(weight, 2) for feature, weight in fitted if weight >= _SMALLEST_WEIGHT}
    return features, round(length_weight.item(), 2)


def _rare_words(names: Iterable[str], plain_sentences: Sequence[str]) -> frozenset[str]:
    """One-word names, and the model numbers in longer ones, unless ordinary sentences hold them too."""
    counts = Counter(word for text in plain_sentences for word in set(SCREEN_WORD.findall(text.casefold())))
    telling = {
        word
        for words in (SCREEN_WORD.findall(name.casefold()) for name in names)
        for word in words
        if len(word) > 2 and not word.isdigit() and (len(words) == 1 or not word.isalpha())
    }
    return frozenset(word for word in telling if counts[word] <= _RARE_SHARE * len(plain_sentences))
