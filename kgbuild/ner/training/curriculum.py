"""What each epoch of training sees."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from kgbuild.ner.config import Training
from kgbuild.ner.labelled.examples import Example
from kgbuild.ner.training.lessons import Lesson
from kgbuild.ner.training.material import Material
from kgbuild.ner.training.variation import Variation


@dataclass(frozen=True, slots=True)
class Curriculum:
    material: Material
    taught: Sequence[Sequence[Lesson]] = ()  # documents that teachers labelled
    taught_per_epoch: float = 1.0

    @property
    def types(self) -> tuple[str, ...]:
        return self.material.dataset.types

    @property
    def held_out(self) -> list[Example]:
        return self.material.dataset.held_out

    def documents(self, settings: Training, epoch: int) -> list[list[Lesson]]:
        """The labelled documents and the next share of the taught ones: varied, shuffled, and seeded."""
        random = Random(f"{settings.seed}/{epoch}")
        labelled = [
            [Lesson.of(row) for row in document if row.labels or random.random() < settings.negative_share]
            for document in self.material.dataset.documents
        ]
        n_taught = math.ceil(self.taught_per_epoch * len(self.taught))
        in_turn = Random(settings.seed).sample(self.taught, len(self.taught))
        taught = [in_turn[turn % len(in_turn)] for turn in range((epoch - 1) * n_taught, epoch * n_taught)]
        variation = Variation(
            settings, map(Lesson.of, self.material.dataset.examples), self.material.known_names
        )
        documents = [variation.apply(document, random) for document in (*labelled, *taught) if document]
        return random.sample(documents, len(documents))
