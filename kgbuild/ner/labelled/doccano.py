"""Labelled rows in doccano's JSON Lines."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from kgbuild.ner.labelled.examples import Example, Label
from kgbuild.ner.labelled.lines import Line, read_json_lines


def read_rows(path: Path) -> list[tuple[int, dict[str, Any]]]:
    """Each row as it stands, with its line number."""
    return [(line.number, row) for line, row in _rows(path)]


def paper_id(row: dict[str, Any]) -> str | None:
    comments = row.get("Comments")
    found = comments.get("paper_id") if isinstance(comments, dict) else None
    return None if found in (None, "") else str(found)


def read_examples(path: Path) -> list[Example]:
    return [Example(row["text"], _labels(line, row), paper_id(row)) for line, row in _rows(path)]


def as_row(example: Example) -> dict[str, Any]:
    return {"text": example.text, "label": example.labels, "Comments": {"paper_id": example.paper_id}}


def _rows(path: Path) -> Iterator[tuple[Line, dict[str, Any]]]:
    for line, row in read_json_lines(path):
        if not isinstance(row.get("text"), str):
            raise line.error('a row must have a "text" string')
        yield line, row


def _labels(line: Line, row: dict[str, Any]) -> tuple[Label, ...]:
    try:
        labels = msgspec.convert(row.get("label"), tuple[Label, ...])
    except msgspec.ValidationError as error:
        raise line.error(f'"label" must be a list of [start, end, type] ({error})') from None
    for label in labels:
        if not 0 <= label.char_start < label.char_end <= len(row["text"]):
            raise line.error(f"the label {list(label)} is no span of {len(row['text'])} characters")
        if not label.type.strip():
            raise line.error(f"the label {list(label)} has no type")
    return labels
