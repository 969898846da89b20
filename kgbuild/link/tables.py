"""Tables, as the running text keeps them: a row is a line that is no sentence."""

import re
from collections.abc import Iterator

_LONGEST_ROW = 160
_MOST_ROWS = 30
_CAPTION = re.compile(r"Tab(?:le|\.) ?\w{1,4}\b", re.IGNORECASE)


def in_table_row(text: str, offset: int) -> bool:
    start = text.rfind("\n", max(0, offset - _LONGEST_ROW), offset)
    end = text.find("\n", offset, offset + _LONGEST_ROW)
    return start >= 0 and end >= 0 and is_row(text[start + 1 : end])


def is_row(line: str) -> bool:
    return len(line) <= _LONGEST_ROW and not line.endswith((".", ":")) and not _CAPTION.match(line)


def rows_above(text: str, offset: int) -> Iterator[str]:
    """The rows above the one at `offset`, nearest first, so that the heading comes last."""
    for line in _lines_above(text, offset):
        if not is_row(line):
            return
        yield line


def caption_of(text: str, offset: int) -> str:
    """The caption below or above the table that has a row at `offset`, or ""."""
    below = text[offset : offset + _MOST_ROWS * _LONGEST_ROW].split("\n")[1:_MOST_ROWS]
    for lines in (below, _lines_above(text, offset)):
        neighbour = next((line for line in lines if not is_row(line)), "")
        if _CAPTION.match(neighbour):
            return neighbour
    return ""


def _lines_above(text: str, offset: int) -> list[str]:
    return text[max(0, offset - _MOST_ROWS * _LONGEST_ROW) : offset].split("\n")[-2:-_MOST_ROWS:-1]
