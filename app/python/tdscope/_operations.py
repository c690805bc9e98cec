"""Running the core's operations, whose declarations give the methods their keywords."""

import inspect
import operator
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

from . import _native
from ._errors import warn
from ._keys import Names, names_of
from ._shards import Scan
from ._source import Source

Method = TypeVar("Method", bound=Callable[..., Any])


class Keyword(NamedTuple):
    name: str
    annotation: str
    default: Any
    help: str


class Answer(NamedTuple):
    fields: dict[str, Any]
    """As in the command line's JSON."""
    made: _native.Snapshot | None
    later_nodes: _native.LaterNodes | None


_SHARDING = [
    Keyword("executor", "Executor | Slurm | None", None, "Scan on workers that see the same files; it may be `Slurm`"),
    Keyword("shards", "int | None", None, "In this many pieces; by default 64"),
]
_REUSE = Keyword("reuse", "bool", False, "Answer from kept scans where they still hold, and keep long ones")


@cache
def all_keywords() -> dict[str, dict[str, Keyword]]:
    """Those of each operation, and of `open`."""
    tables = {}
    for operation, declared in _native.operations().items():
        own = [Keyword(*each) for each in declared["keywords"]]
        own += (_SHARDING if declared["scans"] else []) + ([_REUSE] if declared["reuses"] else [])
        tables[operation] = {each.name: each for each in own}
    return tables


def takes_options_of(operation: str) -> Callable[[Method], Method]:
    """Spells out a function's `**options` in its signature and its help."""

    def describe(method: Method) -> Method:
        signature = inspect.signature(method)
        named = [each for each in signature.parameters.values() if each.kind is not each.VAR_KEYWORD]
        keywords = [each for each in all_keywords()[operation].values() if each.name not in signature.parameters]
        only = inspect.Parameter.KEYWORD_ONLY
        added = [
            inspect.Parameter(each.name, only, default=each.default, annotation=each.annotation) for each in keywords
        ]
        method.__signature__ = signature.replace(parameters=named + added)  # type: ignore[attr-defined]
        lines = "".join(f"\n- `{each.name}`: {each.help}." for each in keywords)
        method.__doc__ = f"{inspect.cleandoc(method.__doc__ or '')}\n{lines}"
        del method.__annotations__["options"]  # only a type checker has that type
        return method

    return describe


def _key_text(key: Any) -> str:
    return key if isinstance(key, str) else _native.format_key(names_of(key))


def _plain(value: Any) -> Any:
    """As numbers, strings and lists. A mapping is a list of "KEY=VALUE"."""
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, bytes | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return [f"{_key_text(key)}={_plain(item)}" for key, item in value.items()]
    if isinstance(value, type):  # as numpy.float16
        return value.__name__
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, Iterable):
        return [_plain(item) for item in value]
    return operator.index(value) if hasattr(value, "__index__") else str(value)  # a dtype or a device, say


def plain_options(operation: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """Those that differ from their defaults, as the native module takes them."""
    keywords = all_keywords()[operation]
    if unknown := [name for name in options if name not in keywords]:
        raise TypeError(f"got an unexpected keyword argument {unknown[0]!r}; there are {', '.join(keywords) or 'none'}")
    plain = {name: _plain(value) for name, value in options.items() if name != "executor"}
    return {name: value for name, value in plain.items() if value != keywords[name].default}


def run(
    operation: str,
    sources: Sequence[Source],
    options: Mapping[str, Any],
    required: Mapping[str, Any] | None = None,
    *,
    key: Names = (),
    index: str = "",
    keys: Sequence[Names] = (),
    rests_on_rows: bool = True,
) -> Answer:
    """Warns of what the operation tells and, if its answer rests on the rows, of what is guessed about them."""
    given = plain_options(operation, options) | {name: _plain(value) for name, value in (required or {}).items()}
    scan = Scan(options.get("executor"), options.get("shards"), options.get("reuse", False))
    guesses = [guess for source in sources for guess in source.guesses] if rests_on_rows else []
    warn(guesses)
    fields, warnings, made, later = _native.run(
        operation, [each.snapshot for each in sources], key, index, keys, given, scan
    )
    warn(line for line in dict.fromkeys(warnings) if line not in guesses)
    return Answer(fields, made, later)
