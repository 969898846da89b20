"""Swaps names in training sentences, so that the model learns contexts and not only a list."""

from collections.abc import Collection, Iterable, Sequence
from random import Random

from kgbuild.ner.examples import Example, Label


class NameSubstitution:
    def __init__(self, examples: Iterable[Example], types: Collection[str], rate: float) -> None:
        names: dict[str, set[str]] = {name: set() for name in types}
        for example in examples:
            for start, end, kind in example.labels:
                if kind in names:
                    names[kind].add(example.text[start:end].strip())
        # Each distinct name is as likely as any other, which favours the rare ones.
        self._names = {kind: sorted(found) for kind, found in names.items()}
        self._rate = rate

    def apply(self, document: Sequence[Example], random: Random) -> list[Example]:
        """A name changes alike throughout the document, so its memory still has repeats to learn from."""
        swaps: dict[str, str] = {}
        return [self._rewrite(example, swaps, random) for example in document]

    def _rewrite(self, example: Example, swaps: dict[str, str], random: Random) -> Example:
        text, labels, done = "", [], 0
        for start, end, kind in sorted(example.labels):
            if start < done:  # overlapping labels cannot be rewritten one by one
                return example
            name = example.text[start:end]
            if kind in self._names and name not in swaps:
                swap = random.choice(self._names[kind]) if random.random() < self._rate else name.strip()
                swaps[name] = name.replace(name.strip(), swap)
            text += example.text[done:start]
            labels.append(Label(len(text), len(text) + len(swaps.get(name, name)), kind))
            text += swaps.get(name, name)
            done = end
        return Example(text + example.text[done:], tuple(labels), example.paper_id)
