"""CSV files that people edit: catalogues, corrections and metadata."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from kgbuild.errors import UsageError


class SheetRow(NamedTuple):
    line: int
    cells: dict[str, str]  # by column name in lower_snake_case; a short row's last cells are ""


class _Header(NamedTuple):
    line: int
    separator: str
    columns: list[str]


def read_sheet(path: Path, header_names: Collection[str]) -> list[SheetRow]:
    """The rows below the header, which is the first line that has one of `header_names` as a cell.

    Commas, semicolons or tabs may separate cells. Empty rows, and rows that start with "# ", are passed over.
    """
    try:
        lines = list(io.StringIO(path.read_text("utf-8-sig")))
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    if not (header := _find_header(lines, header_names)):
        raise UsageError(f"{path} has no header row; it needs a column named {' or '.join(header_names)}")
    columns = header.columns
    if twice := [name for name in columns if name and columns.count(name) > 1]:
        raise UsageError(f"{path}, line {header.line}: the column '{twice[0]}' stands twice; keep one")

    sheet = []
    for line, cells in _rows_below(header, lines, path):
        if any(cells[len(columns) :]):
            raise UsageError(
                f"{path}, line {line}: more cells than the header has; quote a cell's separators"
            )
        sheet.append(SheetRow(line, dict.fromkeys(columns, "") | dict(zip(columns, cells, strict=False))))
    return sheet


def _find_header(lines: list[str], names: Collection[str]) -> _Header | None:
    for number, line in enumerate(lines, start=1):
        separator = max(",;\t", key=line.count)
        cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True))
        columns = [re.sub(r"[\s_-]+", "_", cell.strip().casefold()) for cell in cells]
        if any(column in names for column in columns):
            return _Header(number, separator, columns)
    return None


def _rows_below(header: _Header, lines: list[str], path: Path) -> Iterator[tuple[int, list[str]]]:
    # Strict, or an unclosed quote would swallow the rows after it.
    reader = csv.reader(lines[header.line :], delimiter=header.separator, skipinitialspace=True, strict=True)
    line = header.line + 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and not cells[0].startswith("# "):
                yield line, cells
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        raise UsageError(f"{path}, line {line}: {error}; look for a stray or unclosed quote") from None
