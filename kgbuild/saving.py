"""Writes a result file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from kgbuild.errors import KgbuildError


@contextmanager
def text_output(to: str | os.PathLike[str] | TextIO) -> Iterator[TextIO]:
    if not isinstance(to, str | os.PathLike):
        yield to
        return
    path = Path(to)
    is_special = path.exists() and not path.is_file()  # such as /dev/stdout, which must not be replaced
    final = path if is_special else path.resolve()
    unfinished = path if is_special else final.with_name(f".{final.name}.{os.getpid()}.part")
    try:
        with unfinished.open("w", encoding="utf-8", newline="") as out:
            yield out
        if not is_special:
            unfinished.replace(final)
    except OSError as error:
        raise KgbuildError(f"cannot write {path}: {error.strerror}") from None
    finally:
        if not is_special and unfinished.exists():
            unfinished.unlink()
