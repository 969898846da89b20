"""What a model is trained on: sentences whose spans people labelled, or teachers gave a probability."""

from dataclasses import dataclass
from typing import NamedTuple

from kgbuild.ner.labelled.examples import Example


class Target(NamedTuple):
    char_start: int
    char_end: int
    type: str
    probability: float = 1.0


@dataclass(frozen=True, slots=True)
class Lesson:
    text: str
    targets: tuple[Target, ...] = ()

    @classmethod
    def of(cls, example: Example) -> "Lesson":
        return cls(example.text, tuple(Target(*label) for label in example.labels))

    @property
    def entities(self) -> list[Target]:
        return [target for target in self.targets if target.probability > 0.5]

    def rewritten(self, start: int, end: int, new: str) -> "Lesson":
        """With `new` in place of a stretch. A target that begins or ends within the stretch is gone."""
        shift = len(new) - (end - start)
        targets = tuple(
            target._replace(
                char_start=target.char_start + shift * (target.char_start >= end),
                char_end=target.char_end + shift * (target.char_end > start),
            )
            for target in self.targets
            if not (start < target.char_start < end or start < target.char_end < end)
        )
        return Lesson(self.text[:start] + new + self.text[end:], targets)
