"""`show`, and the handle that it returns."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._errors import Error, MissingKeyError
from ._keys import Key, index_text, names_of
from ._runtime import notebook_shell

if TYPE_CHECKING:
    from ._screens import Screen
    from ._subjects import Subject

Where = Literal["desktop", "notebook", "text"]


class View:
    """What `show` has opened. It stays open whether or not this handle is kept."""

    def __init__(self, screen: "Screen", where: Where) -> None:
        self._screen = screen
        self.where = where

    @property
    def closed(self) -> bool:
        return not self._screen.is_open()

    def _open_screen(self) -> "Screen":
        if self.closed:
            raise Error("the view is closed")
        return self._screen

    def update(self) -> None:
        """Shows the object, or the path, as it is now. The selection, the pins and the row cursor stay."""
        self._open_screen().update()

    def screenshot(self, file: str | os.PathLike[str]) -> None:
        """Saves the window as PNG, once all that it is reading has been drawn."""
        self._open_screen().screenshot(os.path.abspath(os.path.expanduser(os.fsdecode(file))))

    def wait(self) -> None:
        """Returns once the user has closed the desktop window. Elsewhere it returns at once."""
        self._screen.wait()

    def close(self) -> None:
        """Closes it, and frees what was copied for it. A notebook keeps the last picture."""
        self._screen.close()

    def __enter__(self) -> "View":
        return self

    def __exit__(self, *_details: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"View({self.where}{', closed' if self.closed else ''})"

    def _ipython_display_(self) -> None:
        """It is on show already."""


def _usual_place() -> Where:
    if notebook_shell() is not None:
        return "notebook"
    has_display = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY"))
    return "desktop" if has_display else "text"


def _key_text(key: Key) -> str:
    return key if isinstance(key, str) else _native.format_key(names_of(key))


def show(
    data: Any,
    *,
    select: Key | None = None,
    index: Any = None,
    view: str | None = None,
    pin: Key | list[Key] | None = None,
    row: int | None = None,
    theme: Literal["system", "light", "dark"] | None = None,
    height: int = 640,
    where: Where | None = None,
) -> View:
    """Opens tdscope's window on `data`, and returns at once.

    `data` is a path, a tensordict or tensorclass, a TorchRL buffer, a module, a tensor or an array, or nested dicts of
    those, on any device. Mapped leaves are read from their files, and CUDA tensors on their GPU. The others are
    copied once, as they are now.

    In a notebook the window is in the cell, `height` pixels high. Otherwise it is on the desktop, and with no display
    the tree is printed. `where` chooses one of the three.

    `select` is the key to show, `index` a slice of it, and `view` a view's name, such as "line" or "histogram". `pin`
    is a key, or a list of keys, to keep beside it. `row` is where the row cursor starts.
    """
    # This and the screens bring in subprocess and sockets, which a program that only reads need not wait for.
    from ._subjects import subject_of

    where = where or _usual_place()
    if where not in ("desktop", "notebook", "text"):
        raise ValueError(f'where is "desktop", "notebook" or "text", and not {where!r}')
    subject, own_key, own_index = subject_of(data)
    select = own_key if select is None else select
    pins: Iterable[Key] = pin if isinstance(pin, list) else ([] if pin is None else [pin])
    chosen = {
        "select": None if select is None else _key_text(select),
        "index": own_index if index is None else (index if isinstance(index, str) else index_text(index)),
        "view": view,
        "row": row,
        "theme": theme,
    }
    options = [f"--{name}={value}" for name, value in chosen.items() if value not in (None, "")]
    options += [f"--pin={_key_text(key)}" for key in pins]
    return View(_open_screen(where, subject, options, select, height), where)


def _open_screen(where: str, subject: "Subject", options: list[str], select: Key | None, height: int) -> "Screen":
    from ._screens import DesktopScreen, TextScreen

    screen: Screen
    if where == "notebook":
        from ._notebook import NotebookScreen

        screen = NotebookScreen(subject, options, height)
    else:
        screen = DesktopScreen(subject, options) if where == "desktop" else TextScreen(subject, options, select)
    try:
        screen.start()
    except BaseException as error:
        screen.close()
        if type(error) is Error and "no such key" in str(error):
            raise MissingKeyError(str(error)) from None
        raise
    return screen
