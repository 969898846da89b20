"""Where a paper lies, as the store writes it: relative to the graph folder, so that both can move."""

import os
from pathlib import Path
from typing import NamedTuple


class Place(NamedTuple):
    path: str
    member: str = ""

    @classmethod
    def of(cls, path: Path, member: str | None = None, *, relative_to: Path | None = None) -> "Place":
        if relative_to:
            # A linked file keeps its own name, which may hold the paper's id.
            path = Path(os.path.relpath(path.parent.resolve() / path.name, relative_to.resolve()))
        return cls(os.fsencode(path.as_posix()).decode("utf-8", "backslashreplace"), member or "")

    def __str__(self) -> str:
        return f"{self.path}#{self.member}" if self.member else self.path
