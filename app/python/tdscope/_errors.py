"""What the package raises, and warns of."""

import errno
import sys
import warnings
from collections.abc import Iterable
from typing import Any


class Error(Exception):
    """A failure. Its text names the file and the cause, which are also attributes. `file` may be empty."""

    def __init__(self, message: str, file: str = "", cause: str = "") -> None:
        super().__init__(message)
        self.file = file
        self.cause = cause or message

    def __str__(self) -> str:
        return str(self.args[0])

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.args[0], self.file, self.cause)


class MissingKeyError(Error, KeyError):
    """A key that names nothing."""


class MissingPathError(Error, FileNotFoundError):
    """A path that leads to nothing."""

    def __init__(self, message: str, file: str = "", cause: str = "") -> None:
        super().__init__(message, file, cause)
        self.errno, self.strerror, self.filename = errno.ENOENT, cause, file


class BadIndexError(Error, IndexError):
    """An index that does not fit."""

    @staticmethod
    def of(error: Error) -> "BadIndexError":
        return BadIndexError(str(error), error.file, error.cause)


class HandoverError(Error, BufferError):
    """Values that DLPack cannot give in the way that was asked for."""


class Warning(UserWarning):
    """Something that was guessed, dropped or changed."""


def warn(lines: Iterable[str]) -> None:
    """Warns of each, at the line that called into the package."""
    if not lines:
        return
    frame, level = sys._getframe(), 1
    while frame.f_back is not None and frame.f_globals.get("__name__", "").startswith(("tdscope.", "contextlib")):
        frame, level = frame.f_back, level + 1
    for line in lines:
        warnings.warn(line, Warning, stacklevel=level)
