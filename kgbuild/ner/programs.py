"""The second judgement on a name: is it a program, or a model, a metric, a method or a data set?

It is a linear model over the name's spelling and the words around it, and needs no encoder.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

import msgspec

from kgbuild.ner.program_candidates import find_candidates
from kgbuild.ner.program_features import Features, PaperView, Vocabulary
from kgbuild.records import SOFTWARE, Document, Mention

PROGRAMS_FILE = "programs.json"

# In log odds. A paper may outweigh a label, and more easily a "no": new programs take used names.
_LABEL_WEIGHTS = {True: 3.0, False: -2.0}
_WEAKEST_PROPOSAL = 0.2


class JudgeWeights(msgspec.Struct, frozen=True):
    bias: float
    features: dict[str, float]
    vocabulary: Vocabulary
    labels: dict[str, bool]  # by `name_key`, whether it is a program


class ProgramJudge:
    def __init__(self, weights: JudgeWeights) -> None:
        self._weights = weights

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(msgspec.json.decode(path.read_bytes(), type=JudgeWeights))

    def judge(self, document: Document, mentions: Sequence[Mention]) -> tuple[Mention, ...]:
        """The mentions in order, those of software with their name's `program`.

        A likely program that the span model passed over is added, as a weak mention with a score of 0.
        """
        paper = PaperView(document, self._weights.vocabulary)
        judged = {mention.span: mention for mention in mentions}
        candidates = find_candidates(document.text, mentions, self._weights.vocabulary.common_words)
        for key, candidate in candidates.items():
            program = self._chance(key, paper.features(candidate))
            judged |= {mention.span: replace(mention, program=program) for mention in candidate.mentions}
            if program >= _WEAKEST_PROPOSAL:
                for span in candidate.spans[len(candidate.mentions) :]:
                    judged[span] = Mention(*span, SOFTWARE, {SOFTWARE: 0.0}, accepted=False, program=program)
        return tuple(judged[span] for span in sorted(judged))

    def _chance(self, key: str, features: Features) -> float:
        weights = self._weights
        log_odds = weights.bias + math.fsum(weights.features.get(f, 0.0) * x for f, x in features.items())
        if key in weights.labels:
            log_odds += _LABEL_WEIGHTS[weights.labels[key]]
        return round((1 + math.tanh(log_odds / 2)) / 2, 2)
