"""The places where a view can be: on the desktop, or printed. The notebook's is in _notebook."""

from ._keys import Key
from ._subjects import Subject
from ._window import Window


class Screen:
    def __init__(self, subject: Subject, options: list[str]) -> None:
        self._subject, self._options = subject, options
        self._window: Window | None = None

    def start(self) -> None:
        raise NotImplementedError

    def _launch(self, window: Window, arguments: list[str]) -> None:
        # A slow disk goes on opening, and a login may need the user.
        window.launch(arguments, 0 if self._subject.is_remote else 10)

    def _note_end(self, window: Window) -> None:
        if window is self._window:
            self._subject.release()

    def is_open(self) -> bool:
        return self._window is not None and self._window.is_open()

    def update(self) -> None:
        assert self._window is not None
        self._subject.prepare()
        self._launch(self._window, ["--refresh"] if self._subject.is_on_disk else self._subject.arguments())
        self._subject.drop_earlier()

    def screenshot(self, file: str) -> None:
        assert self._window is not None
        self._window.launch([f"--screenshot={file}"])

    def wait(self) -> None:
        pass

    def close(self) -> None:
        if self._window is not None and self._window.is_open():
            self._window.close()
        self._subject.release()


class DesktopScreen(Screen):
    def start(self) -> None:
        self._subject.prepare()
        self._window = Window("lasting" if self._subject.is_on_disk else "desktop", self._note_end)
        self._launch(self._window, self._options + self._subject.arguments())

    def wait(self) -> None:
        assert self._window is not None
        self._window.wait()


class TextScreen(Screen):
    """It copies nothing, unless a screenshot is asked for."""

    def __init__(self, subject: Subject, options: list[str], select: Key | None) -> None:
        super().__init__(subject, options)
        self._select = select
        self._is_open = True

    def start(self) -> None:
        outline = self._subject.outline()
        if self._select is not None:
            outline._source.snapshot.nodes(outline._names(self._select), "", False)  # a wrong key is an error
        print(outline.tree(), end="")

    def is_open(self) -> bool:
        return self._is_open

    def update(self) -> None:
        self.start()

    def screenshot(self, file: str) -> None:
        self._subject.prepare()
        window = Window("embedded")
        try:
            window.launch([*self._options, f"--screenshot={file}", *self._subject.arguments()])
        finally:
            window.close()
            self._subject.drop_copies()

    def close(self) -> None:
        self._is_open = False
        super().close()
