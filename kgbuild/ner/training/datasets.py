"""Labelled sentences as documents to train on, and a split to judge by."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from kgbuild.errors import UsageError
from kgbuild.ner.config import Recipe
from kgbuild.ner.labelled.data_files import read_examples
from kgbuild.ner.labelled.examples import Example


@dataclass(frozen=True, slots=True)
class Dataset:
    name: str
    documents: list[list[Example]]
    held_out: list[Example]

    @property
    def examples(self) -> list[Example]:
        return [example for document in self.documents for example in document]

    @property
    def types(self) -> tuple[str, ...]:
        return tuple(sorted({label.type for example in self.examples for label in example.labels}))


def split_examples(path: Path, recipe: Recipe, development: Path | None = None) -> Dataset:
    """With no development file, every n-th document is held out: that keeps the mix of a file in blocks."""
    documents = _as_documents(_labelled_rows(path), recipe.document_rows)
    if development:
        return Dataset(path.name, documents, _labelled_rows(development))
    every = recipe.development_every
    dataset = Dataset(
        path.name,
        documents=[document for number, document in enumerate(documents, start=1) if number % every],
        held_out=[example for document in documents[every - 1 :: every] for example in document],
    )
    if not dataset.types or not any(example.labels for example in dataset.held_out):
        raise UsageError(
            f"{path} has too few labelled rows to hold out one document in {every}; "
            "add rows, or lower development_every or document_rows in the recipe"
        )
    return dataset


def _labelled_rows(path: Path) -> list[Example]:
    examples = [example for example in read_examples(path) if example.text.strip()]
    if not any(example.labels for example in examples):
        raise UsageError(f"{path} has no row with a label")
    return examples


def _as_documents(examples: Sequence[Example], max_rows: int) -> list[list[Example]]:
    """Runs of one paper's rows. Rows with no paper are taken to stand in reading order."""
    runs = (list(run) for _, run in groupby(examples, key=lambda example: example.paper_id))
    return [run[start : start + max_rows] for run in runs for start in range(0, len(run), max_rows)]
