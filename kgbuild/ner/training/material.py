"""All that a recipe works from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from kgbuild.ner.training.datasets import Dataset
from kgbuild.records import Document

Progress = Callable[[str, int, int], None]  # the stage, its steps done, and its steps in all

_MOST_PLAIN_SENTENCES = 60_000


@dataclass(frozen=True, slots=True)
class Material:
    dataset: Dataset
    papers: Mapping[str, Document]  # unlabelled, by a name that stays the same from run to run
    spellings: Sequence[str] = ()  # of everything in the catalogues, for the screen
    cues: Sequence[str] = ()  # lower-case words that stand beside names which the screen has never seen
    known_names: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by type, for substitution
    listed_names: Sequence[str] = ()  # of software and platforms, for the catalogue feature
    # Whether each name is a program, for the judge.
    labelled_programs: Mapping[str, bool] = field(default_factory=dict)
    catalogued_programs: Mapping[str, bool] = field(default_factory=dict)

    def plain_sentences(self) -> list[str]:
        """An even sample of the papers' sentences."""
        sentences = [sentence for paper in self.papers.values() for sentence in sentences_of(paper)]
        return sentences[:: 1 + len(sentences) // _MOST_PLAIN_SENTENCES]


def sentences_of(paper: Document) -> list[str]:
    return [paper.text[start:end] for start, end in paper.sentences]
