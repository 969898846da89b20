"""The command that scores an extractor."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import kgbuild
from kgbuild.cli import options
from kgbuild.cli.output import print_table
from kgbuild.errors import UsageError
from kgbuild.records import Table

_MEASURES = ("precision", "recall", "f1", "f1_low", "f1_high")
# A row is too wide for a window, so people get its columns as several tables.
_PARTS = {
    "exact match": {name: f"exact_{name}" for name in _MEASURES} | {"labelled": "labelled"},
    "partial match": {name: f"partial_{name}" for name in _MEASURES} | {"predicted": "predicted"},
    "errors": {name: name for name in ("missing", "extra", "wrong_boundary", "wrong_type", "wrong_both")},
    "predicted names": {
        "repeats": "predicted_repeats",
        "inconsistent": "inconsistent",
        "percent": "inconsistent_percent",
    },
    "labelled names": {
        "repeats": "labelled_repeats",
        "partly_found": "partly_found",
        "percent": "partly_found_percent",
    },
}


def evaluate(
    data: Annotated[
        Path, Argument(metavar="FILE", readable=False, help="Labels: doccano, CoNLL, PubTator or DyGIE.")
    ],
    predicted: Annotated[
        Path | None, Option(metavar="FILE", help="Score these labels of the same text, and run no model.")
    ] = None,
    extractor: options.ExtractorOption = None,
    device: options.DeviceOption = "auto",
    row_format: options.FormatOption = "table",
) -> None:
    """Score the extractor on a labelled file: F1 by type, kinds of error, and consistency."""
    if predicted and extractor:
        raise UsageError("give --predicted or --extractor, and not both")
    scores = kgbuild.evaluate(data, predicted=predicted, device=device, extractor=extractor)
    if row_format != "table":
        print_table(scores, row_format)
        return
    for number, (title, columns) in enumerate(_PARTS.items(), start=1):
        rows = tuple(
            {title: row["type"]} | {name: row[key] for name, key in columns.items()} for row in scores
        )
        print_table(Table((title, *columns), rows, scores.notes if number == len(_PARTS) else ()), row_format)
        if number < len(_PARTS):
            print()
