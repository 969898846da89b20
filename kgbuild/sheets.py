"""CSV files that people edit: catalogues, corrections and metadata."""

import csv
import io
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from kgbuild.errors import UsageError


class SheetRow(NamedTuple):
    line: int
    cells: dict[str, str]  # by column name in lower_snake_case; a short row's last cells are ""


def read_sheet(path: Path, header_names: Collection[str]) -> list[SheetRow]:
    """The rows below the header, which is the first row that has one of `header_names` as a cell.

    Commas, semicolons or tabs may separate cells. Empty rows and rows that start with "# " are passed over.
    """
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None

    splits = [_split(path, text, separator) for separator in ",;\t"]
    headers = [
        (len(cells), rows, index) for rows in splits for index, cells in _first_header(rows, header_names)
    ]
    if not headers:
        raise UsageError(f"{path} has no header row; it needs a column named {' or '.join(header_names)}")
    _, rows, index = max(headers, key=lambda header: header[0])
    columns = [_column_name(cell) for cell in rows[index][1]]
    if twice := sorted({name for name in columns if name and columns.count(name) > 1}):
        raise UsageError(f"{path}, line {rows[index][0]}: the column '{twice[0]}' stands twice; keep one")

    sheet = []
    for line, cells in rows[index + 1 :]:
        if any(cells[len(columns) :]):
            raise UsageError(
                f"{path}, line {line}: more cells than the header has; quote a cell's separators"
            )
        sheet.append(SheetRow(line, dict.fromkeys(columns, "") | dict(zip(columns, cells, strict=False))))
    return sheet


def _split(path: Path, text: str, separator: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise UsageError(f"{path}, line {reader.line_num}: {error}; look for an unclosed quote") from None
    return [(line, cells) for line, cells in rows if any(cells) and not cells[0].startswith("# ")]


def _first_header(rows: list[tuple[int, list[str]]], names: Collection[str]) -> list[tuple[int, list[str]]]:
    for index, (_, cells) in enumerate(rows):
        if any(_column_name(cell) in names for cell in cells):
            return [(index, cells)]
    return []


def _column_name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.casefold())
