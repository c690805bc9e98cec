"""What the module needs of the process: where the programs are, a progress line, prompts, and word of a fork."""

import os
import sys
import time
from typing import Any

from . import _native

PACKAGE = os.path.dirname(os.path.abspath(__file__))
PROGRAMS = os.path.join(PACKAGE, "programs", "bin")


def notebook_shell() -> Any:
    """IPython's shell if it is a kernel's, as in Jupyter and VS Code; else None."""
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython is not None else None
    return shell if hasattr(shell, "kernel") else None


class Progress:
    """One line on standard error for a call that takes a while, where someone is watching."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._is_watched = notebook_shell() is not None or (sys.stderr is not None and sys.stderr.isatty())
        self._next_time = time.monotonic() + 0.4
        self._line = ""

    def show(self, fraction: float) -> None:
        if self._is_watched and time.monotonic() >= self._next_time:
            self._next_time = time.monotonic() + 0.2
            self._line = f"{self._label} [{'#' * int(30 * fraction):-<30}] {fraction:4.0%}"
            print("\r" + self._line, end="", file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._line:
            print("\r" + " " * len(self._line) + "\r", end="", file=sys.stderr, flush=True)


def ask_user(kind: str, text: str) -> str | None:
    """The reply to a login's prompt, or None to decline. With nobody to ask, it declines."""
    if notebook_shell() is None and (sys.stdin is None or not sys.stdin.isatty()):
        return None
    if kind == "secret":
        import getpass

        return getpass.getpass(text)
    return "yes" if input(text + " [y/N] ").lower().startswith("y") else None


def start() -> None:
    libraries = os.path.join(PACKAGE, "lib")
    _native.configure(PROGRAMS, libraries if os.path.isdir(libraries) else "", Progress)
    os.register_at_fork(
        before=_native.before_fork,
        after_in_parent=_native.after_fork_in_parent,
        after_in_child=_native.after_fork_in_child,
    )
