"""How results look: briefly at a prompt, and as tables in a notebook."""

import dataclasses
import html
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from . import _native

Item = TypeVar("Item")
MOST_TABLE_ROWS = 40


def _cell(value: object, tag: str = "td") -> str:
    plain = f"{value:.6g}" if isinstance(value, float) else str(value)
    text = "" if value is None else _native.printable(plain)
    # The class keeps MathJax from taking two dollar signs for a formula.
    start = f'<{tag} class="tex2jax_ignore mathjax_ignore" style="text-align:left">'
    return f"{start}{html.escape(text if len(text) <= 200 else text[:199] + '…')}</{tag}>"


def html_table(caption: str, columns: Sequence[str], rows: Iterable[Sequence[object]], count: int) -> str:
    """The first of `count` rows. Everything in it is plain text."""
    lines = ["".join(_cell(column, "th") for column in columns)]
    lines += ["".join(map(_cell, row)) for _, row in zip(range(MOST_TABLE_ROWS), rows, strict=False)]
    if count > MOST_TABLE_ROWS:
        lines.append(_cell(f"and {count - MOST_TABLE_ROWS:,} more"))
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    return f"<table>{_cell(caption, 'caption') if caption else ''}{body}</table>"


def table_of(items: Sequence[Any], caption: str = "") -> str:
    """Of dataclasses of one kind, less the columns that are empty."""
    shown = items[:MOST_TABLE_ROWS]
    names = [field.name for field in dataclasses.fields(items[0])] if items else []
    names = [name for name in names if any(getattr(item, name) is not None for item in shown)]
    return html_table(caption, names, ([getattr(item, name) for name in names] for item in shown), len(items))


def brief_list(items: Sequence[object], most: int = 3) -> str:
    more = [f"... {len(items) - most:,} more"] if len(items) > most else []
    return "[" + ", ".join([*map(repr, items[:most]), *more]) + "]"


class Result:
    """A dataclass that shows as a table of one row."""

    def _repr_html_(self) -> str:
        return table_of([self])


class Results(list[Item]):
    """A list of results. It shows as a table in a notebook, and `pandas.DataFrame` takes it as it is."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}({brief_list(self)})"

    def _repr_html_(self) -> str:
        return table_of(self, f"{type(self).__name__}: {len(self):,}")
