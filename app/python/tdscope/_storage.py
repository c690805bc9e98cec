"""Is a tensordict in this process still mapped?"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from . import _native
from ._errors import warn
from ._held import tree_of
from ._keys import Key, Names, key_of
from ._leaves import HeldLeaf
from ._tables import Result, html_table


@dataclass(frozen=True)
class Verdict(Result):
    """`offset` is where the leaf's first element is in `file`. Both are None unless it is mapped from a named file.

    `copied_bytes` lie in pages of a copy-on-write mapping that have been written. A leaf with any is not mapped.
    """

    mapped: bool
    file: str | None
    offset: int | None
    reason: str
    copied_bytes: int = 0


class Verdicts(dict[Key, Verdict]):
    """A verdict for each leaf's key."""

    def __repr__(self) -> str:
        unmapped = [key for key, verdict in self.items() if not verdict.mapped]
        named = f"; not {', '.join(map(repr, unmapped[:5]))}{', ...' * (len(unmapped) > 5)}" if unmapped else ""
        return f"Verdicts({len(self) - len(unmapped)} of {len(self)} leaves mapped{named})"

    def _repr_html_(self) -> str:
        rows = ([key, each.mapped, each.file, each.offset, each.reason] for key, each in self.items())
        return html_table("", ["key", "mapped", "file", "offset", "reason"], rows, len(self))


def storage(data: Any) -> Verdicts:
    """Looks each leaf's address up in the kernel's list of this process's mappings, whatever its class claims.

    It takes all that `show` does but a path. A lazy stack's key is mapped if it is in every member.
    """
    return _verdicts_of(_leaves_of(data))


def _leaves_of(data: Any) -> list[tuple[Names, HeldLeaf]]:
    return [(names, node.leaf) for names, node in tree_of(data, with_values=False).root.walk() if node.leaf]


def _verdicts_of(leaves: list[tuple[Names, HeldLeaf]]) -> Verdicts:
    verdicts = Verdicts()
    for (names, _), found in zip(leaves, _native.storage_locations([leaf.place for _, leaf in leaves]), strict=True):
        key, verdict = key_of(names), Verdict(**found)
        if earlier := verdicts.get(key):
            worse = verdict if earlier.mapped and not verdict.mapped else earlier
            verdict = replace(worse, copied_bytes=earlier.copied_bytes + verdict.copied_bytes)
        verdicts[key] = verdict
    return verdicts


def _lines(verdicts: Verdicts, keys: list[Key]) -> str:
    return "".join(f"\n  {key!r}: {verdicts[key].reason}" for key in keys)


def assert_mapped(data: Any) -> None:
    """Raises AssertionError, naming each leaf that is not mapped. It does so too if there is no value to judge."""
    __tracebackhide__ = True
    leaves = _leaves_of(data)
    if all(0 in leaf.place.shape for _, leaf in leaves):
        raise AssertionError(f"nothing was judged: this {type(data).__name__} holds no tensor with a value")
    verdicts = _verdicts_of(leaves)
    if unmapped := [key for key, verdict in verdicts.items() if not verdict.mapped]:
        raise AssertionError(f"not mapped: {len(unmapped)} of {len(verdicts)} leaves{_lines(verdicts, unmapped)}")


@dataclass(repr=False)
class WatchReport:
    """`unmapped` has the keys that lost their mapping in the block, and `removed` the mapped ones that are gone."""

    before: Verdicts
    after: Verdicts = field(default_factory=Verdicts)
    unmapped: list[Key] = field(default_factory=list)
    removed: list[Key] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"WatchReport(unmapped={self.unmapped}, removed={self.removed})"

    def _repr_html_(self) -> str:
        rows = [[key, self.after[key].reason] for key in self.unmapped] + [[key, "removed"] for key in self.removed]
        return html_table(f"Lost their mapping: {len(rows)}", ["key", "now"], rows, len(rows))


@contextmanager
def watch(data: Any) -> Iterator[WatchReport]:
    """Compares the verdicts before and after the block, and warns of each leaf that has lost its mapping."""
    report = WatchReport(storage(data))
    try:
        yield report
    finally:
        report.after = storage(data)
        were_mapped = [key for key, verdict in report.before.items() if verdict.mapped]
        report.removed = [key for key in were_mapped if key not in report.after]
        report.unmapped = [key for key in were_mapped if key in report.after and not report.after[key].mapped]
    if report.unmapped:
        warn([f"these leaves lost their mapping:{_lines(report.after, report.unmapped)}"])
