"""The errors that kgbuild raises on purpose. Each message is one line: the cause, then what to do."""

from typing import Literal


class KgbuildError(Exception):
    """The work could not be done. The command line exits with 1."""


class UsageError(KgbuildError):
    """The call itself is wrong: a missing path, a broken query, a bad option. The exit code is 2."""


class UnreadableError(KgbuildError):
    """One file is no readable paper. It is reported, and the other files go on."""

    def __init__(self, message: str, status: Literal["failed", "no_text"] = "failed") -> None:
        super().__init__(message)
        self.status = status
