"""The lines of a labelled file, each of which knows its place for an error message."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kgbuild.errors import UsageError


@dataclass(frozen=True, slots=True)
class Line:
    path: Path
    number: int
    text: str

    def error(self, cause: str) -> UsageError:
        return UsageError(f"{self.path}, line {self.number}: {cause}")


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        number = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}, line {number}: not UTF-8 text; save the file as UTF-8") from None


def read_lines(path: Path) -> list[Line]:
    return [Line(path, number, text) for number, text in enumerate(read_text(path).split("\n"), start=1)]


def read_json_lines(path: Path) -> Iterator[tuple[Line, dict[str, Any]]]:
    for line in read_lines(path):
        if not line.text.strip():
            continue
        try:
            row = json.loads(line.text)
        except (ValueError, RecursionError) as error:
            raise line.error(f"not JSON ({getattr(error, 'msg', error)}); give one object a line") from None
        if not isinstance(row, dict):
            raise line.error("not a JSON object; give one object a line")
        yield line, row
