"""The corrections file of a graph: what a person has said about its names and facts."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kgbuild.errors import UsageError
from kgbuild.link.columns import read_rows
from kgbuild.link.spelling import spelling_key
from kgbuild.sheets import SheetRow

_COLUMNS = ("action", "name", "to", "paper", "which")
# The cells that each action needs, then those that it may have.
_ACTIONS = {
    "merge": (("name", "to"), ()),
    "split": (("name",), ()),
    "rename": (("name", "to"), ()),
    "drop": (("name",), ()),
    "reject": (("name", "paper"), ("which",)),
    "fix": (("name", "paper", "to"), ("which",)),
}


@dataclass(frozen=True, slots=True)
class Correction:
    place: str  # the file and the line
    action: str
    name: str
    to: str = ""
    paper: str = ""
    which: Mapping[str, Any] = field(default_factory=dict)  # picks among a paper's facts of one name
    changes: Mapping[str, Any] = field(default_factory=dict)


Corrections = tuple[Correction, ...]


def read_corrections(path: Path) -> Corrections:
    """No file, or an empty one, holds no corrections. A wrong line raises UsageError with its number."""
    if not path.exists() or not path.stat().st_size:
        return ()
    return tuple(_read_correction(row, f"{path}, line {row.line}") for row in read_rows(path, _COLUMNS))


def _read_correction(row: SheetRow, place: str) -> Correction:
    cells = row.cells
    action = cells["action"].casefold()
    if action not in _ACTIONS:
        raise UsageError(f"{place}: '{cells['action']}' is no action; use one of {', '.join(_ACTIONS)}")
    needed, optional = _ACTIONS[action]
    for column in _COLUMNS[1:]:
        if column in needed and not spelling_key(cells[column]):
            raise UsageError(f"{place}: {action} needs a value under '{column}'")
        if column not in (*needed, *optional) and cells[column]:
            raise UsageError(f"{place}: {action} takes no value under '{column}'; leave it empty")
    which = _read_fields(cells["which"], place)
    changes = _read_fields(cells["to"], place) if action == "fix" else {}
    return Correction(place, action, cells["name"], cells["to"], cells["paper"], which, changes)


def _whole_number(text: str) -> int:
    if not re.fullmatch(r"[1-9]\d{0,8}", text):
        raise ValueError("a whole number above 0")
    return int(text)


def _amount(text: str) -> float:
    number = re.fullmatch(r"(\d{1,12}(?:\.\d+)?) ?(?:gb|h|hours?)?", text, re.I)
    if not number or not float(number[1]):
        raise ValueError("a number above 0, such as 40 or 1.5")
    return float(number[1])


def _one_of(*choices: str) -> Callable[[str], str]:
    def read(text: str) -> str:
        if text.casefold() not in choices:
            raise ValueError(" or ".join(choices))
        return text.casefold()

    return read


_FIELDS: dict[str, Callable[[str], Any]] = {
    "role": _one_of("used", "mentioned"),
    "version": str,
    "device": str,
    "count": _whole_number,
    "memory_gb": _amount,
    "purpose": _one_of("training", "inference"),
    "hours": _amount,
    "unit": _one_of("wall", "device"),
}
_NEVER_EMPTY = ("role", "device", "hours", "unit")


def _read_fields(cell: str, place: str) -> dict[str, Any]:
    """`count=4 | memory_gb=80`. A field with no value is unknown."""
    fields = {}
    for part in filter(str.strip, re.split(r"[|;]|,(?=[^,=]*=)", cell)):
        name, equals, text = (side.strip() for side in part.partition("="))
        name = name.casefold()
        if not equals or name not in _FIELDS:
            raise UsageError(
                f"{place}: '{part.strip()}' is not FIELD=VALUE; the fields are {', '.join(_FIELDS)}"
            )
        if not text and name in _NEVER_EMPTY:
            raise UsageError(f"{place}: {name} needs a value after its '='")
        try:
            fields[name] = _FIELDS[name](text) if text else None
        except ValueError as error:
            raise UsageError(f"{place}: {name} must be {error}, not '{text}'") from None
    return fields
