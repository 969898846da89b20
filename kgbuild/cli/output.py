"""Printing. Results go to standard output and all else to standard error; text never becomes markup."""

import json
import re
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from kgbuild.cli.options import RowFormat
from kgbuild.query.rows import flat, header_and_rows, write_rows
from kgbuild.records import Table

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress

# A paper's text must not move the cursor, retitle the window or turn the line around.
_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _CONTROL.sub(" ", text)


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(message: str, style: str | None = None) -> None:
    if sys.stderr.isatty():
        console(stderr=True).print(printable(message), style=style, soft_wrap=True)
    else:
        print(printable(message), file=sys.stderr)


def progress_bar() -> "Progress":
    from rich import progress

    return progress.Progress(
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=console(stderr=True),
        transient=True,
        disable=not sys.stderr.isatty(),
    )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def print_table(table: Table, row_format: RowFormat) -> None:
    if row_format == "json":
        print(json.dumps(table.rows, ensure_ascii=False, indent=2))
    elif row_format == "csv":
        write_rows(table, sys.stdout)
    elif not sys.stdout.isatty():
        for row in header_and_rows(table):
            print("\t".join(map(_line, row)))
    elif table.rows:
        _print_for_a_terminal(table)
    sys.stdout.flush()
    for note in table.notes or ([] if table.rows else ["No rows."]):
        say(note, style="dim")


def _print_for_a_terminal(table: Table) -> None:
    from rich import box
    from rich.table import Table as Grid

    terminal = console()
    cells = [[_line(row[column]) for column in table.columns] for row in table.rows]
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for position, column in enumerate(table.columns):
        is_number = any(type(row[column]) in (int, float) for row in table.rows)
        narrowest = _narrowest([column, *(row[position] for row in cells)])
        grid.add_column(
            printable(column), justify="right" if is_number else "left", min_width=narrowest, overflow="fold"
        )
    if sum((column.min_width or 0) + 2 for column in grid.columns) <= terminal.width:
        for row in cells:
            grid.add_row(*row)
    else:  # too many columns for this window: a block for each row
        grid = Grid.grid(padding=(0, 2))
        grid.add_column(style="bold", no_wrap=True)
        grid.add_column(overflow="fold")
        for row in cells:
            for column, cell in zip(table.columns, row, strict=True):
                if cell:
                    grid.add_row(printable(column), cell)
            grid.add_row()
    terminal.print(grid)


def _narrowest(cells: Sequence[str]) -> int:
    """The width that keeps a column readable: short values whole, and prose at 30 characters a line."""
    return min(30, max(map(len, cells)))


def _line(value: Any) -> str:
    return "" if value is None else " ".join(printable(str(flat(value))).split())
