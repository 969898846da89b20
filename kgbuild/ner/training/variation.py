"""Varies training sentences, so that the model learns contexts and not only a list of names."""

import re
from collections.abc import Iterable, Mapping, Sequence
from random import Random
from string import ascii_uppercase

from kgbuild.ner.config import Training
from kgbuild.ner.training.lessons import Lesson

_MODEL_NUMBER = re.compile(r"(?<![A-Za-z])[A-Z]\d{2,4}(?!\d)")
_LONG_WORD = re.compile(r"[A-Za-z]{7,}")


class Variation:
    def __init__(
        self, settings: Training, lessons: Iterable[Lesson], known_names: Mapping[str, Sequence[str]]
    ) -> None:
        """`known_names`, by type, are swapped in half as often as the names of the lessons."""
        names: dict[str, set[str]] = {kind: set() for kind in settings.substitution_types}
        for lesson in lessons:
            for start, end, kind, _ in lesson.entities:
                if kind in names:
                    names[kind].add(lesson.text[start:end].strip())
        # Each distinct name is as likely as any other, which favours the rare ones.
        self._names = {kind: sorted(found) for kind, found in names.items() if found}
        self._known_names, self._settings = known_names, settings

    def apply(self, document: Sequence[Lesson], random: Random) -> list[Lesson]:
        """A name changes alike throughout the document, so its memory still has repeats to learn from."""
        swaps: dict[str, str] = {}
        swapped = [self._swap_names(lesson, swaps, random) for lesson in document]
        return [
            _as_from_a_pdf(x, random) if random.random() < self._settings.noise_rate else x for x in swapped
        ]

    def _swap_names(self, lesson: Lesson, swaps: dict[str, str], random: Random) -> Lesson:
        entities = lesson.entities
        for start, end, kind, _ in sorted(entities, reverse=True):
            n_overlapping = sum(other.char_start < end and start < other.char_end for other in entities)
            if kind not in self._names or n_overlapping > 1:
                continue
            name = lesson.text[start:end].strip()
            if name not in swaps:
                is_swapped = random.random() < self._settings.substitution_rate
                swaps[name] = self._other_name(name, kind, random) if is_swapped else name
            if swaps[name] != name:
                lesson = lesson.rewritten(start, end, lesson.text[start:end].replace(name, swaps[name]))
        return lesson

    def _other_name(self, name: str, kind: str, random: Random) -> str:
        if _MODEL_NUMBER.search(name) and random.random() < 0.5:  # next year's device
            number = random.choice(ascii_uppercase) + str(random.randint(1, 9) * 10 ** random.randint(1, 3))
            return _MODEL_NUMBER.sub(number, name)
        if self._known_names.get(kind) and random.random() < 1 / 3:
            return random.choice(self._known_names[kind])
        return random.choice(self._names[kind])


def _as_from_a_pdf(lesson: Lesson, random: Random) -> Lesson:
    """A footnote's number after a name, or a word that a line end broke."""
    ends = [end for _, end, _, _ in lesson.entities if lesson.text[end - 1].isalpha()]
    if ends and random.random() < 0.5:
        end = random.choice(ends)
        return lesson.rewritten(end, end, str(random.randint(1, 9)))
    if words := list(_LONG_WORD.finditer(lesson.text)):
        word = random.choice(words)
        middle = random.randint(word.start() + 3, word.end() - 3)
        return lesson.rewritten(middle, middle, "-")
    return lesson
