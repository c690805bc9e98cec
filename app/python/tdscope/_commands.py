"""The commands that the package installs. Each becomes the program of its name."""

import os
import signal
import sys

from ._runtime import PROGRAMS


def _become(name: str) -> None:
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)  # Python ignores them, and the program would inherit that
    os.environ.setdefault("TDSCOPE_PYTHON", sys.executable)
    program = os.path.join(PROGRAMS, name)
    os.execv(program, [program, *sys.argv[1:]])  # Qt finds its plugins by the first argument


def window() -> None:
    _become("tdscope")


def command_line() -> None:
    _become("tdscope-cli")
