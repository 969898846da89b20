"""A table's rows as flat text, for the terminal, a page or a spreadsheet."""

import csv
import json
from collections.abc import Iterator, Sequence
from typing import Any, TextIO

from kgbuild.graph.spreadsheet import spreadsheet_cell
from kgbuild.records import Table


def write_rows(table: Table, out: TextIO) -> None:
    csv.writer(out).writerows(
        [spreadsheet_cell(flat(value)) for value in row] for row in header_and_rows(table)
    )


def header_and_rows(table: Table) -> Iterator[Sequence[Any]]:
    yield table.columns
    yield from ([row[column] for column in table.columns] for row in table.rows)


def flat(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return "; ".join(str(flat(item)) for item in value)
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | bool) else value
