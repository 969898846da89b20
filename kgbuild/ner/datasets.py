"""Labelled sentences, from doccano JSON Lines."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from kgbuild.errors import UsageError
from kgbuild.ner.config import Recipe


class Label(NamedTuple):
    char_start: int
    char_end: int
    type: str


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    labels: tuple[Label, ...] = ()
    paper_id: str | None = None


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


def split_examples(path: Path, recipe: Recipe) -> Dataset:
    """Holding out every n-th document keeps the mix of a file that comes in blocks."""
    examples = [example for example in read_examples(path) if example.text.strip()]
    documents = _as_documents(examples, recipe.document_rows)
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


def read_rows(path: Path) -> list[tuple[int, dict[str, Any]]]:
    """Each row that has a `text`, as it stands, with its line number."""
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except (OSError, UnicodeDecodeError) as error:
        raise UsageError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    rows = []
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except ValueError as error:
            raise UsageError(f"{path}, line {number}: not JSON ({error}); give one object a line") from None
        if not isinstance(row, dict) or not isinstance(row.get("text"), str):
            raise UsageError(f'{path}, line {number}: a row must be an object with a "text" string')
        rows.append((number, row))
    return rows


def paper_id(row: dict[str, Any]) -> str | None:
    comments = row.get("Comments")
    found = comments.get("paper_id") if isinstance(comments, dict) else None
    return None if found in (None, "") else str(found)


def read_examples(path: Path) -> list[Example]:
    return [
        Example(row["text"], _labels(row, f"{path}, line {number}"), paper_id(row))
        for number, row in read_rows(path)
    ]


def _labels(row: dict[str, Any], place: str) -> tuple[Label, ...]:
    try:
        labels = msgspec.convert(row.get("label"), tuple[Label, ...])
    except msgspec.ValidationError as error:
        raise UsageError(f'{place}: "label" must be a list of [start, end, type] ({error})') from None
    for label in labels:
        if not 0 <= label.char_start < label.char_end <= len(row["text"]):
            raise UsageError(f"{place}: the label {list(label)} is no span of {len(row['text'])} characters")
    return labels


def _as_documents(examples: Sequence[Example], max_rows: int) -> list[list[Example]]:
    """Runs of one paper's rows. Rows with no paper are taken to stand in reading order."""
    runs = (list(run) for _, run in groupby(examples, key=lambda example: example.paper_id))
    return [run[start : start + max_rows] for run in runs for start in range(0, len(run), max_rows)]
