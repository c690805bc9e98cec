"""The window's process. app/window/host.h describes what the two say to each other."""

import json
import os
import select
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from ._errors import Error
from ._runtime import PROGRAMS

OnOutput = Callable[[dict[str, Any], list[bytes]], None]
_running: set["Window"] = set()


def _environment(scale: float | None) -> dict[str, str]:
    # OpenCV and others point these at their own Qt.
    dropped = {"QT_PLUGIN_PATH", "QT_QPA_PLATFORM_PLUGIN_PATH", "QT_QPA_FONTDIR"}
    if scale is not None:
        dropped |= {"QT_SCREEN_SCALE_FACTORS", "QT_FONT_DPI", "QT_QPA_PLATFORMTHEME", "QT_ENABLE_HIGHDPI_SCALING"}
    environment = {name: value for name, value in os.environ.items() if name not in dropped}
    environment.setdefault("TDSCOPE_PYTHON", sys.executable)
    return environment if scale is None else {**environment, "QT_SCALE_FACTOR": str(scale)}


class Window:
    """It ends when this process does, however that happens, unless `hosting` is "lasting".

    Replies are read by whoever waits for them, since a debugger stops every other thread.
    """

    def __init__(
        self,
        hosting: str,
        on_end: Callable[["Window"], None] | None = None,
        on_output: OnOutput | None = None,
        scale: float = 1,
    ) -> None:
        self._on_end, self._on_output = on_end, on_output
        self._socket, far_end = socket.socketpair()
        self._socket.settimeout(None)
        self._sending, self._asking = threading.Lock(), threading.Lock()
        self._received = b""
        self._last_id = 0
        self._complaints = tempfile.TemporaryFile()  # noqa: SIM115
        program = os.path.join(PROGRAMS, "tdscope")
        try:
            with far_end:
                self._process = subprocess.Popen(
                    [program, "--hosted", hosting],
                    stdin=far_end.fileno(),
                    stdout=subprocess.PIPE,
                    stderr=self._complaints,
                    env=_environment(scale if hosting == "embedded" else None),
                    start_new_session=True,  # out of reach of Ctrl-C, and of a kernel's interrupt
                )
        except OSError as error:
            raise Error(f"{program}: cannot be started: {error.strerror}", program, str(error.strerror)) from None
        _running.add(self)
        threading.Thread(target=self._relay_output, name="tdscope window", daemon=True).start()

    def _relay_output(self) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as output:
            for line in output:
                if self._on_output is not None and line.endswith(b"\n"):
                    message = json.loads(line)
                    self._on_output(message, [output.read(patch["bytes"]) for patch in message["patches"]])
        self._process.wait()
        _running.discard(self)
        if self._on_end is not None:
            self._on_end(self)

    def is_open(self) -> bool:
        return self in _running and self._process.poll() is None

    def send(self, message: dict[str, Any]) -> None:
        """A window that has ended ignores it."""
        with self._sending, suppress(OSError):
            self._socket.sendall(json.dumps(message).encode() + b"\n", socket.MSG_NOSIGNAL)

    def launch(self, arguments: Sequence[str], patience: float | None = None) -> None:
        """Has it act on these options, and waits until that is on screen, or for `patience` seconds."""
        with self._asking:
            self._last_id += 1
            words = [quote(os.fsencode(word)) for word in arguments]
            self.send({"kind": "launch", "id": self._last_id, "arguments": words})
            deadline = None if patience is None else time.monotonic() + patience
            while (reply := self._next_reply(deadline)) is not None:
                if reply["id"] != self._last_id:
                    continue
                if reply["failures"]:
                    raise Error("; ".join(reply["failures"]))
                return

    def _next_reply(self, deadline: float | None) -> Any:
        waiting = select.poll()
        waiting.register(self._socket, select.POLLIN)
        while b"\n" not in self._received:
            if not waiting.poll(None if deadline is None else max(deadline - time.monotonic(), 0) * 1000):
                return None
            more = b""
            with suppress(ConnectionError):
                more = self._socket.recv(1 << 16)
            if not more:
                self._complaints.seek(0)
                said = self._complaints.read()[-2000:].decode(errors="replace").strip()
                raise Error("the window has ended" + (f": {said}" if said else ""))
            self._received += more
        line, _, self._received = self._received.partition(b"\n")
        return json.loads(line)

    def wait(self) -> None:
        while self.is_open():
            time.sleep(0.05)

    def close(self) -> None:
        self.send({"kind": "close"})
        deadline = time.monotonic() + 5
        # Its end of the socket closes with it. The thread that would reap it may be stopped in a debugger.
        with self._asking, suppress(Error):
            while self._next_reply(deadline) is not None:
                pass
            self._process.kill()
        _running.discard(self)

    def __del__(self) -> None:
        self._socket.close()
        self._complaints.close()


def _disown_windows() -> None:
    """A fork's child would otherwise keep them open after its parent has gone."""
    for window in _running:
        window._socket.close()
        assert window._process.stdout is not None
        # Closing that file would wait for its lock, which a thread that stayed behind may hold.
        with suppress(ValueError), open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), window._process.stdout.fileno(), inheritable=False)
    _running.clear()


os.register_at_fork(after_in_child=_disown_windows)
