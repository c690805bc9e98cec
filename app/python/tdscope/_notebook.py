"""The window in a notebook's cell. Its frames and input travel as the messages of a widget."""

import base64
import os
import threading
import time
import uuid
from contextlib import suppress
from typing import Any

from ._errors import Error, warn
from ._runtime import PACKAGE, notebook_shell
from ._screens import Screen
from ._subjects import Subject
from ._window import Window

_INPUT_KINDS = frozenset(["pointer", "wheel", "key", "text", "paste"])
_VIEWER_KINDS = _INPUT_KINDS | {"attach", "confirm", "resize", "leave"}
_by_cell: dict[str, tuple[str, list["NotebookScreen"]]] = {}


def _make_widget(name: str, height: int) -> Any:
    try:
        import anywidget
        import traitlets
    except ImportError:
        warn(["the window can be used in a cell only with anywidget, so this is a picture: pip install anywidget"])
        return None
    with open(os.path.join(PACKAGE, "_viewer.js"), encoding="utf-8") as script:
        source = script.read()
    traits = {"name": traitlets.Unicode(name).tag(sync=True), "height": traitlets.Int(height).tag(sync=True)}
    return type("Viewer", (anywidget.AnyWidget,), {"_esm": source, **traits})()


class NotebookScreen(Screen):
    """It has two outputs: the widget, and the last still picture, which the widget hides for as long as it is live."""

    # What the browser last said, which the next view can start with.
    _last_scale = 1.0
    _last_width = 1100

    def __init__(self, subject: Subject, options: list[str], height: int) -> None:
        super().__init__(subject, options)
        self._name = f"tdscope-{uuid.uuid4().hex}"
        self._height = height
        self._scale = NotebookScreen._last_scale
        self._widget: Any = None
        self._has_had_input = False
        self._last_frame = 0
        self._next_unconfirmed_time = 0.0
        self._still: dict[str, str] = {"text/plain": "tdscope"}
        self._still_size: dict[str, Any] = {}
        self._has_still = threading.Event()
        self._is_displayed = False
        self._displaying = threading.Lock()

    def start(self) -> None:
        if notebook_shell() is None:
            raise Error("this is not a notebook")
        from IPython.display import display

        self._replace_those_of_this_cell()
        self._subject.prepare()
        self._start_window()
        self._has_still.wait(2)  # so that a notebook which is run with no browser has it too
        self._widget = _make_widget(self._name, self._height)
        if self._widget is not None:
            self._widget.on_msg(self._take_from_viewer)
            display(self._widget)
        with self._displaying:
            display(self._still, metadata=self._still_size, raw=True, display_id=self._name)
            self._is_displayed = True

    def _replace_those_of_this_cell(self) -> None:
        """Running a cell again removes its outputs, and nobody could reach their windows."""
        request = getattr(notebook_shell(), "parent_header", None) or {}
        cell = request.get("metadata", {}).get("cellId")
        if cell is None:
            return
        run, screens = _by_cell.get(cell, ("", []))
        if run != request["header"]["msg_id"]:
            while screens:
                screens.pop().close()
        _by_cell[cell] = (request["header"]["msg_id"], [*screens, self])

    def _start_window(self) -> None:
        self._window = Window("embedded", self._note_end, self._take_from_window, self._scale)
        self._window.send({"kind": "resize", "width": NotebookScreen._last_width, "height": self._height})
        self._launch(self._window, self._options + self._subject.arguments())

    def _take_from_viewer(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        kind = message.get("kind")
        if kind not in _VIEWER_KINDS or self._window is None or not self.is_open():
            return
        if kind == "resize":
            NotebookScreen._last_width = int(message["width"])
            self._rescale(min(max(float(message["scale"]), 1), 4))
        elif kind in _INPUT_KINDS and (kind != "pointer" or message["buttons"]):
            self._has_had_input = True
        self._window.send(message)

    def _rescale(self, scale: float) -> None:
        """Qt takes its scale only at the start, and a new window would lose what the user has done in the old."""
        NotebookScreen._last_scale = scale
        if scale == self._scale or self._has_had_input:
            return
        self._scale = scale
        earlier, self._window = self._window, None
        assert earlier is not None
        earlier.close()
        with suppress(Error):  # the window shows it, and nobody is there to catch it
            self._start_window()
        if self._window is not None:
            self._window.send({"kind": "attach"})

    def _take_from_window(self, message: dict[str, Any], pictures: list[bytes]) -> None:
        if message["kind"] == "still":
            self._keep_still(pictures[0], round(message["width"] / self._scale))
        elif self._widget is not None:
            self._last_frame = message.get("number", self._last_frame)
            self._widget.send({**message, "scale": self._scale}, pictures)

    def _keep_still(self, png: bytes, width: int) -> None:
        from IPython.display import update_display

        text = base64.b64encode(png).decode()
        image = f'<img class="{self._name}" alt="tdscope" width="{width}" src="data:image/png;base64,{text}">'
        with self._displaying:
            self._still = {"text/plain": "tdscope", "text/html": image, "image/png": text}
            self._still_size = {"image/png": {"width": width}}
            if self._is_displayed:
                update_display(self._still, metadata=self._still_size, raw=True, display_id=self._name)
        self._has_still.set()

    def update(self) -> None:
        super().update()
        # A cell that updates in a loop holds back the browser's confirmations, and would get no more frames.
        if self._window is not None and time.monotonic() >= self._next_unconfirmed_time:
            self._next_unconfirmed_time = time.monotonic() + 2
            self._window.send({"kind": "confirm", "number": self._last_frame})

    def _note_end(self, window: Window) -> None:
        super()._note_end(window)
        if window is self._window and self._widget is not None:
            self._widget.send({"kind": "closed"})

    def close(self) -> None:
        if self._window is not None and self._is_displayed and self.is_open():
            self._has_still.clear()
            self._window.send({"kind": "still"})
            self._has_still.wait(2)
        super().close()
