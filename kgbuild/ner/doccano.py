"""Labelled rows in doccano's JSON Lines."""

import json
from pathlib import Path
from typing import Any

import msgspec

from kgbuild.errors import UsageError
from kgbuild.ner.examples import Example, Label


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
