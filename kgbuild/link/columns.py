"""The columns of a file that people edit."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from kgbuild.errors import UsageError
from kgbuild.sheets import SheetRow, read_sheet


def read_rows(path: Path, columns: Sequence[str]) -> list[SheetRow]:
    """The first column must be there. Other columns are passed over, but a misspelt one is refused."""
    rows = read_sheet(path, columns[:1])
    present = rows[0].cells if rows else {}
    absent = [column for column in columns if column not in present]
    for column in present:
        if column not in columns and (meant := get_close_matches(column, absent, n=1, cutoff=0.7)):
            raise UsageError(f"{path} has a column '{column}'; name it '{meant[0]}'")
    return [SheetRow(row.line, dict.fromkeys(columns, "") | row.cells) for row in rows]
