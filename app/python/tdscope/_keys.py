"""Keys and indices as Python writes them, and as the service takes them."""

import operator
from collections.abc import Sequence
from typing import Any, TypeAlias

Key: TypeAlias = str | tuple[str, ...]
"""As in tensordict: a string at the root, and a tuple below it."""

Names: TypeAlias = tuple[str, ...]


def key_of(names: Sequence[str]) -> Key:
    return names[0] if len(names) == 1 else tuple(names)


def is_key(item: object) -> bool:
    return isinstance(item, str) or (isinstance(item, tuple) and len(item) > 0 and all(map(is_key, item)))


def names_of(key: Any) -> Names:
    if isinstance(key, str):
        return (key,)
    if not isinstance(key, tuple | list):
        raise TypeError(f"a key is a string or a tuple of strings, and not {type(key).__name__}")
    return tuple(name for part in key for name in names_of(part))


def _item_text(item: Any) -> str:
    if item is None or item is Ellipsis:
        return "None" if item is None else "..."
    if isinstance(item, slice):
        ends = (item.start, item.stop) if item.step is None else (item.start, item.stop, item.step)
        return ":".join("" if end is None else str(operator.index(end)) for end in ends)
    plain = item.tolist() if hasattr(item, "tolist") else item
    if isinstance(plain, bool) or (isinstance(plain, list) and plain and isinstance(plain[0], bool)):
        raise TypeError("a mask is no index here; give the positions, as nonzero() or find() lists them")
    if isinstance(plain, list) and set(map(type, plain)) == {int}:
        return str(plain).replace(" ", "")
    if isinstance(plain, list | range):
        return "[" + ",".join(str(operator.index(position)) for position in plain) + "]"
    return str(operator.index(plain))


def index_text(index: Any) -> str:
    if type(index) is int:
        return str(index)
    return ", ".join(map(_item_text, index if isinstance(index, tuple) else (index,)))
