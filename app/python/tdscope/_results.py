"""The answers to questions and actions. Their fields are those of the command line's JSON."""

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import repeat
from keyword import iskeyword
from operator import attrgetter
from typing import Any, TypeVar

from . import _native
from ._keys import Key, key_of
from ._tables import Result, Results, brief_list, html_table, table_of

Kind = TypeVar("Kind")


def made_from(kind: type[Kind], answers: Iterable[Mapping[str, Any]]) -> list[Kind]:
    """One `kind` for each answer. A field that an answer lacks is None."""
    rows = list(answers)
    columns = {name: [row.get(name) for row in rows] for name in _attributes_of(kind)}
    if "key" in columns:
        columns["key"] = [key_of(row["key"]) for row in rows]
    return made_from_columns(kind, columns, len(rows))


def made_from_columns(kind: type[Kind], columns: Mapping[str, list[Any]], count: int) -> list[Kind]:
    """The same from a list of `count` values for each field."""
    blank = [None] * count
    return _native.records(kind, {own: columns.get(name, blank) for name, own in _attributes_of(kind).items()})


def _attributes_of(kind: Any) -> dict[str, str]:
    """From each field's name in the JSON to its attribute."""
    return {each.name: each.name + "_" * iskeyword(each.name) for each in dataclasses.fields(kind)}


def _with_reserved_words(kind: type[Kind]) -> type[Kind]:
    """A field such as `return_` also gets the JSON's name, under which tables and DataFrames then list it."""
    for each in dataclasses.fields(kind):  # type: ignore[arg-type]
        if each.name.endswith("_"):
            setattr(kind, each.name[:-1], property(attrgetter(each.name)))
            each.name = each.name[:-1]
    return kind


@_with_reserved_words
@dataclass(frozen=True)
class Node(Result):
    """An entry of a dataset's tree. `kind` is dict, stack, tensor, jagged, value, opaque or damaged."""

    key: Key
    kind: str
    shape: list[int] | None
    dtype: str | None
    bytes: int | None
    mapped: bool | None
    reason: str | None
    device: str | None
    stack_dim: int | None
    class_: str | None
    description: str | None
    error: str | None
    names: list[str | None] | None
    attributes: dict[str, Any] | None
    state: Any


@dataclass(frozen=True)
class Statistics(Result):
    """Exact, over every value. From `min` on they are of the finite ones, and None if there are none.

    `quantiles` and `channels` are None unless they were asked for.
    """

    key: Key
    count: int
    nan: int
    inf: int
    zeros: int
    min: float | None
    max: float | None
    mean: float | None
    std: float | None
    norm: float | None = None
    quantiles: list[float | None] | None = None
    channels: "Results[Statistics] | None" = None


@dataclass(frozen=True)
class Problem(Result):
    """`severity` is error, warning or note. `index` is where the first such value is stored."""

    key: Key
    severity: str
    message: str
    index: list[int] | None


class Problems(Results[Problem]):
    """What `check` has found, the gravest first."""

    @property
    def problems(self) -> list[Problem]:
        return self

    @property
    def ok(self) -> bool:
        """True if there is nothing graver than a note."""
        return all(problem.severity == "note" for problem in self)


@dataclass(frozen=True, repr=False)
class Found:
    """How many rows match, and where the first of them are stored: a list of batch indices for each."""

    count: int
    rows: list[list[int]]
    guesses: list[str]
    shown: list[dict[str, Any]] = field(default_factory=list)
    """For each listed row, the expressions that were to be shown."""

    def __repr__(self) -> str:
        return f"Found(count={self.count}, rows={brief_list(self.rows, 10)})"

    def _repr_html_(self) -> str:
        cells = zip(self.rows, self.shown or repeat({}), strict=False)
        columns = ["row", *(self.shown[0] if self.shown else ())]
        return html_table(f"Found: {self.count:,}", columns, ([row, *own.values()] for row, own in cells), self.count)


@dataclass(frozen=True)
class RankedRow(Result):
    """Where a row is stored, as batch indices, and its best value. `element` is that value's index in the row."""

    row: list[int]
    value: float
    element: list[int] = field(default_factory=list)
    shown: dict[str, Any] | None = None


class Top(Results[RankedRow]):
    """The best rows, best first."""

    @property
    def top(self) -> list[RankedRow]:
        return self


@dataclass(frozen=True)
class Token(Result):
    """`text` is None without a tokenizer, and for an id that its vocabulary lacks."""

    id: int
    text: str | None
    special: bool
    shown: dict[str, float | None] | None


class Tokens(Results[Token]):
    """One sequence. `text` is all of it, and `row` is where it is stored."""

    text: str | None
    row: list[int]

    @property
    def tokens(self) -> list[Token]:
        return self


@dataclass(frozen=True)
class Checkpoint(Result):
    """`name` is the part of its path that tells it from the others, and `step` the number in that."""

    path: str
    name: str
    step: int | None


@dataclass(frozen=True)
class Layer(Result):
    """Each list has an item for each checkpoint. Where that is None, `problem` says why.

    `change` is the norm of the difference from the checkpoint before, over that one's norm, and `drift` the same from
    the first. `parameter` is what an optimizer's state belongs to.
    """

    key: Key
    norm: list[float | None]
    change: list[float | None]
    drift: list[float | None]
    max_abs: list[float | None]
    nan: list[int | None]
    inf: list[int | None]
    problem: list[str | None]
    parameter: str | None
    parameter_guessed: bool | None


class Series(Results[Layer]):
    """Every leaf of any of the `checkpoints`, which are in the order of their steps."""

    checkpoints: Results[Checkpoint]

    @property
    def series(self) -> list[Layer]:
        return self


@_with_reserved_words
@dataclass(frozen=True)
class Episode(Result):
    """`start` is the row of its first step. `return_` is the JSON's `return`, which Python reserves."""

    start: int | list[int]
    length: int
    return_: float
    complete: bool
    ending: str
    may_lack_start: bool
    agent_returns: list[float] | None
    episode: int
    name: str | None
    mark: str | None
    note: str | None
    columns: dict[str, float | str] | None


class Episodes(Results[Episode]):
    """Oldest first. `length` and `capacity` count the buffer's steps."""

    length: int
    capacity: int
    length_estimated: bool
    order_estimated: bool
    layout: str

    @property
    def episodes(self) -> list[Episode]:
        return self


@dataclass(frozen=True)
class Difference(Result):
    """`what` is added, removed, shape, dtype, values or unreadable. The fields from `count` on are for values."""

    key: Key
    what: str
    detail: str | None
    count: int | None
    max_abs: float | None
    first: list[int] | None
    relative: float | None = None


class Differences(Results[Difference]):
    """Empty if the two are the same. `not_compared` names what lies outside their trees."""

    not_compared: list[str]

    @property
    def differences(self) -> list[Difference]:
        return self


@dataclass(frozen=True)
class LeafOutcome(Result):
    """One entry of an action's result. `storage` is what was predicted, and `observed` what the kernel then listed."""

    key: Key
    kind: str
    shape: list[int] | None
    dtype: str | None
    bytes: int | None
    device: str | None
    mapped: bool | None
    storage: str | None
    observed: str | None
    allocated_bytes: int | None
    reason: str | None
    before: dict[str, str] | None
    evidence: str | None


@dataclass(frozen=True)
class Prepared(Result):
    """What `prepare` has kept the summaries of. `episodes` is None where the dataset holds no steps."""

    leaves: int
    bytes: int
    episodes: int | None
    errors: list[str]


@dataclass(frozen=True)
class Device(Result):
    """Somewhere that `to` can move a dataset. For one that is not available, `description` says why."""

    name: str
    description: str
    available: bool


@dataclass(frozen=True)
class BenchmarkCase(Result):
    """Times are in seconds, and None for a case that could not run. Its `note` then says why."""

    name: str
    mean_s: float | None
    max_s: float | None
    ops: float | None
    note: str | None


@dataclass(frozen=True, repr=False)
class Benchmark:
    """The cases, and what they show in sentences."""

    cases: Results[BenchmarkCase]
    conclusions: list[str]

    def __repr__(self) -> str:
        return "\n".join(self.conclusions) or f"Benchmark({len(self.cases)} cases)"

    def _repr_html_(self) -> str:
        return html_table("", [], ([line] for line in self.conclusions), len(self.conclusions)) + table_of(self.cases)
