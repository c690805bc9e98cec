"""A snapshot, and the way to get it again in another process."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from . import _native, _runtime
from ._errors import Error
from ._keys import Names


@dataclass(frozen=True)
class Recipe:
    """A path with its options, and each view that has been taken of it."""

    path: str
    options: dict[str, Any]
    prefix: str = ""
    installs: bool = False
    views: tuple[tuple[Names, str], ...] = ()

    def with_view(self, names: Names, index: str) -> "Recipe":
        return Recipe(self.path, self.options, self.prefix, self.installs, (*self.views, (names, index)))

    def follow(self) -> _native.Snapshot:
        def answer(kind: str, text: str) -> str | None:
            return "yes" if kind == "install" and self.installs else _runtime.ask_user(kind, text)

        snapshot = _native.open(self.path, self.options, self.prefix, answer)
        for names, index in self.views:
            snapshot = snapshot.view(names, index)
        return snapshot


class Source:
    """A fork's child shares a local snapshot. It logs in again for a remote one, and a pickle holds only the recipe."""

    def __init__(self, snapshot: _native.Snapshot, recipe: Recipe | None, guesses: list[str] | None = None) -> None:
        self._snapshot = snapshot
        self.recipe = recipe
        # A part rests on those of its whole.
        self.guesses: list[str] = snapshot.facts()["guesses"] if guesses is None else guesses

    @staticmethod
    def made_by(recipe: Recipe) -> "Source":
        snapshot = recipe.follow()
        # The whole path, since the working folder may change.
        return Source(snapshot, recipe if recipe.views else replace(recipe, path=snapshot.facts()["path"]))

    @property
    def snapshot(self) -> _native.Snapshot:
        if self.recipe is not None and not self._snapshot.is_usable():
            self._snapshot = self.recipe.follow()
        return self._snapshot

    def view(self, names: Names, index: str) -> "Source":
        recipe = self.recipe and self.recipe.with_view(names, index)
        return Source(self.snapshot.view(names, index), recipe, self.guesses)

    def with_rows(self, *, filled: bool | None = None, oldest_first: bool | None = None) -> "Source":
        """For one call. What is None stays as it is."""
        if filled is None and oldest_first is None:
            return self
        facts = self.snapshot.facts()
        filled = facts["filled"] if filled is None else filled
        oldest_first = facts["oldest_first"] if oldest_first is None else oldest_first
        return Source(self.snapshot.with_rows(filled, oldest_first), None, (filled and self.guesses) or None)

    def __reduce__(self) -> tuple[Callable[[Recipe], "Source"], tuple[Recipe], dict[str, Any]]:
        if self.recipe is None:
            raise Error("this dataset lives only in this process; save it, and open that")
        return Source.made_by, (self.recipe,), {"guesses": self.guesses}
