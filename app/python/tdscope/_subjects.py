"""What a view shows: a path, or an object that this process shares with the window."""

import os
from typing import Any, Protocol

from . import _native
from ._dataset import Dataset
from ._dataset import open as open_dataset
from ._held import tree_of
from ._keys import Key, Names
from ._leaf import Leaf
from ._sharing import share
from ._source import Source

_open_snapshots: set[int] = set()


class Subject(Protocol):
    is_remote: bool
    is_on_disk: bool

    def outline(self) -> Dataset:
        """Its tree as it is now. The values may be missing."""

    def prepare(self) -> None:
        """Takes it as it is now."""

    def arguments(self) -> list[str]:
        """The window's options that open what was last prepared."""

    def drop_earlier(self) -> None:
        """Frees what was prepared before the last, once the window has moved on from it."""

    def drop_copies(self) -> None:
        """Frees what was last prepared."""

    def release(self) -> None:
        """The same, and lets go of the object."""


class PathSubject:
    is_on_disk = True

    def __init__(self, path: str, prefix: str = "") -> None:
        self.is_remote = not os.path.lexists(path) and _native.is_address(path)
        self._path = path if self.is_remote else os.path.abspath(os.path.expanduser(path))
        self._prefix = prefix

    def outline(self) -> Dataset:
        return open_dataset(self._path, remote_prefix=self._prefix)

    def prepare(self) -> None:
        if not self.is_remote and not os.path.exists(self._path):
            self.outline()  # it raises the same error as `open`

    def arguments(self) -> list[str]:
        return [*([f"--remote-prefix={self._prefix}"] if self._prefix else []), "--", self._path]

    def drop_earlier(self) -> None:
        pass

    def drop_copies(self) -> None:
        pass

    def release(self) -> None:
        pass


class SharedSubject:
    is_remote = False
    is_on_disk = False

    def __init__(self, value: Any) -> None:
        self._value = value
        self._descriptor: int | None = None
        self._on_gpu: list[Any] = []
        self._earlier_on_gpu: list[Any] = []

    def outline(self) -> Dataset:
        return Dataset(Source(_native.outline(tree_of(self._value, with_values=True)), None))

    def prepare(self) -> None:
        descriptor, on_gpu = share(self._value, is_for_this_process=False)
        self._close_snapshot()
        self._earlier_on_gpu += self._on_gpu
        self._on_gpu = on_gpu
        self._descriptor = descriptor
        _open_snapshots.add(descriptor)

    def arguments(self) -> list[str]:
        assert self._descriptor is not None
        return [f"--shared-snapshot={_native.path_of_descriptor(self._descriptor)}"]

    def drop_earlier(self) -> None:
        self._earlier_on_gpu = []

    def drop_copies(self) -> None:
        self._close_snapshot()
        self._on_gpu, self._earlier_on_gpu = [], []

    def _close_snapshot(self) -> None:
        descriptor, self._descriptor = self._descriptor, None
        if descriptor is not None and descriptor in _open_snapshots:
            _open_snapshots.remove(descriptor)
            os.close(descriptor)

    def release(self) -> None:
        self.drop_copies()
        self._value = None


def subject_of(value: Any) -> tuple[Subject, Key | None, str | None]:
    """With the key and the index at which a part of an open dataset is."""
    if isinstance(value, str | bytes | os.PathLike):
        return PathSubject(os.fsdecode(value)), None, None
    if not isinstance(value, Dataset | Leaf):
        return SharedSubject(value), None, None
    recipe = value._source.recipe
    views = [*(recipe.views if recipe else ()), *([(value._names, value._index)] if isinstance(value, Leaf) else [])]
    indices = [index for _, index in views if index]
    if recipe is None or len(indices) > 1 or recipe.options:
        raise TypeError("the window cannot open this as it is here; show its to_tensordict() or to_torch() instead")
    names: Names = tuple(name for part, _ in views for name in part)
    return PathSubject(recipe.path, recipe.prefix), names or None, indices[0] if indices else None


def _close_inherited_snapshots() -> None:
    """A fork's child would otherwise keep their memory after the view has ended."""
    while _open_snapshots:
        os.close(_open_snapshots.pop())


os.register_at_fork(after_in_child=_close_inherited_snapshots)
