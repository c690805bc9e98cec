"""Datasets on disk, here or on another machine."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

from . import _native
from ._errors import BadIndexError, Error, MissingKeyError, warn
from ._keys import Key, Names, index_text, is_key, key_of, names_of
from ._leaf import Leaf, statistics_in
from ._operations import Answer, plain_options, run, takes_options_of
from ._results import (
    Benchmark,
    BenchmarkCase,
    Device,
    Difference,
    Differences,
    Episode,
    Episodes,
    Found,
    LeafOutcome,
    Node,
    Prepared,
    Problem,
    Problems,
    RankedRow,
    Statistics,
    Token,
    Tokens,
    Top,
    made_from,
)
from ._sampler import Sampler, gpu_named
from ._sharing import open_object
from ._source import Recipe, Source
from ._tables import Results, html_table
from ._tensordicts import tensordict_of

if TYPE_CHECKING:
    from . import _keywords
    from ._keywords import Unpack

Path = str | os.PathLike[str]


class Dataset:
    """A snapshot of a dataset, as `open` gives it. Of a replay buffer it has the filled rows, numbered as stored.

    A key gives a `Leaf`, a nested `Dataset` or a plain value. Any other index gives a `Dataset` of those rows. Neither
    reads a tensor. No method changes the dataset's files.
    """

    def __init__(self, source: Source) -> None:
        self._source = source

    @cached_property
    def _leaves(self) -> dict[Key, Leaf]:
        return {}

    @cached_property
    def _facts(self) -> dict[str, Any]:
        return self._source.snapshot.facts()

    @property
    def path(self) -> str | None:
        """With its host if it is remote. None for a slice, and for what lives only in memory."""
        return self._facts["path"] or None

    @property
    def format(self) -> str:
        return str(self._facts["format"])

    @property
    def batch_size(self) -> tuple[int, ...]:
        return tuple(self._facts["batch_size"])

    @property
    def oldest_row(self) -> int:
        """The number of the oldest row. It is 0 unless a ring buffer has wrapped and its rows are as stored."""
        return int(self._facts["oldest_row"])

    @property
    def guesses(self) -> list[str]:
        """A sentence for the filled length and one for the order of the rows, where nothing records them."""
        return list(self._source.guesses)

    @property
    def scanned_at(self) -> int | None:
        """When the oldest kept scan that `reuse=True` has used was made, in seconds after 1970. None if none was."""
        return self._source.snapshot.kept_since()

    @cached_property
    def _nodes(self) -> dict[Names, dict[str, Any]]:
        return {tuple(node["key"]): node for node in self._source.snapshot.nodes((), "", False)}

    def _names(self, key: Any) -> Names:
        """A string that is no name at the root is read as on the command line: "next/reward"."""
        names = names_of(key)
        is_typed = isinstance(key, str) and not key.isidentifier() and not self._has(names)
        return tuple(self._source.snapshot.find_key(key)) if is_typed else names

    def _has(self, names: Names) -> bool:
        try:
            self._source.snapshot.entry(names, "")
        except MissingKeyError:
            return False
        return True

    def _all_names(self, keys: Iterable[Key] | None) -> list[Names]:
        return [self._names(key) for key in ([keys] if isinstance(keys, str) else keys or [])]

    def keys(self) -> list[Key]:
        """Of every tensor, jagged or not, at any depth."""
        return [key_of(names) for names, node in self._nodes.items() if node["kind"] in ("tensor", "jagged")]

    def nodes(self) -> Results[Node]:
        """Every entry, with those that are not tensors or are damaged."""
        return Results(made_from(Node, self._nodes.values()))

    def tree(self) -> str:
        """The table that `tdscope-cli ls` prints."""
        return self._source.snapshot.tree((), "")

    def __contains__(self, key: Key) -> bool:
        return self._has(self._names(key))

    def __len__(self) -> int:
        return self.batch_size[0] if self.batch_size else 0

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[Dataset]:
        return (self[row] for row in range(len(self)))

    def __getitem__(self, item: Any) -> Any:
        if not is_key(item):
            try:
                return Dataset(self._source.view((), index_text(item)))
            except Error as error:
                raise BadIndexError.of(error) from None
        if (leaf := self._leaves.get(item)) is not None:
            return leaf
        names = self._names(item)
        kind = self._source.snapshot.entry(names, "")[0]
        if kind in ("tensor", "jagged"):
            return self._leaves.setdefault(item, Leaf(self._source, names))
        if kind in ("dict", "stack"):
            return Dataset(self._source.view(names, ""))
        node = self._source.snapshot.nodes(names, "", True)[0]
        if node["kind"] != "value":
            raise Error(node.get("error") or f"{item!r} cannot be read: {node['description']}")
        return node["value"]

    def to_tensordict(self, *, oldest_first: bool | None = None) -> Any:
        """Its rows as a TensorDict, whose mapped leaves stay mapped. Writing into it never changes a file.

        They are numbered as in this dataset, unless `oldest_first` is given. A ring buffer that has wrapped is copied
        to put its oldest row first. A damaged leaf is an Error. Leaves on a GPU are CUDA tensors over the same memory.
        """
        warn(self.guesses)
        return tensordict_of(self._source.with_rows(oldest_first=oldest_first))

    def sampler(
        self,
        batch_size: int,
        *,
        seed: int | None = None,
        slice_length: int | None = None,
        keys: Iterable[Key] | None = None,
        device: Any = None,
    ) -> Sampler:
        """Endless random batches of `batch_size` rows, with replacement.

        With `slice_length`, a batch is made of runs of so many steps, end to end, each from within one episode.
        With a `device` such as "cuda:0", the batches arrive there, in the order of torch's current stream.
        """
        warn(self.guesses)
        return Sampler(self._source, batch_size, seed, slice_length or 0, self._all_names(keys), gpu_named(device))

    @overload
    def stats(self, key: None = None, **options: Unpack[_keywords.Stats]) -> Results[Statistics]: ...
    @overload
    def stats(self, key: Key, **options: Unpack[_keywords.Stats]) -> Any: ...
    @takes_options_of("stats")
    def stats(self, key: Key | None = None, **options: Unpack[_keywords.Stats]) -> Any:
        """The `Statistics` of a leaf. For a dict, or with no key, a list with those of each leaf under it."""
        scan = run("stats", [self._source], options, key=() if key is None else self._names(key)).fields
        found, top = statistics_in(scan), scan["nodes"][0]
        if top["kind"] in ("dict", "stack"):
            return Results(found)
        if not found:
            raise Error(top.get("error", f"{key!r} is not a tensor"))
        return found[0]

    @takes_options_of("check")
    def check(self, **options: Unpack[_keywords.Check]) -> Problems:
        """What is wrong with it: NaN, damaged files, episode boundaries that disagree, and more."""
        answer = run("check", [self._source], options, rests_on_rows=False).fields
        return Problems(made_from(Problem, answer["problems"]))

    @takes_options_of("find")
    def find(self, expression: str, **options: Unpack[_keywords.Find]) -> Found:
        """The rows in which an expression such as "isnan(next/reward)" is true."""
        answer = run("find", [self._source], options, {"expr": expression}).fields
        return Found(answer["count"], answer["rows"], self.guesses, answer.get("shown", []))

    @takes_options_of("top")
    def top(self, expression: str, k: int = 10, **options: Unpack[_keywords.Top]) -> Top:
        """The `k` rows in which an expression is highest. A row counts by its best value, and NaN comes first."""
        answer = run("top", [self._source], options, {"expr": expression, "k": k}).fields
        return Top(made_from(RankedRow, answer["top"]))

    @takes_options_of("tokens")
    def tokens(self, key: Key, index: Any = (), **options: Unpack[_keywords.Tokens]) -> Tokens:
        """One sequence of token ids, decoded through a tokenizer.

        `index` counts rows as indexing does, and may be text such as "3, 10:50". What is shown beside the tokens is
        aligned to the end if it has fewer values.
        """
        picked = index if isinstance(index, str) else index_text(index)
        typed = key if isinstance(key, str) else names_of(key)
        answer = run("tokens", [self._source], options, {"key": typed, "index": picked}).fields
        tokens = Tokens(made_from(Token, answer["tokens"]))
        tokens.text, tokens.row = answer["text"], answer["row"]
        return tokens

    @takes_options_of("episodes")
    def episodes(self, **options: Unpack[_keywords.Episodes]) -> Episodes:
        """The episodes of any known layout, oldest first, with the marks and notes that a review gave them."""
        answer = run("episodes", [self._source], options).fields
        episodes = Episodes(made_from(Episode, answer.pop("episodes")))
        del answer["warnings"]
        vars(episodes).update(answer)
        return episodes

    @takes_options_of("diff")
    def diff(
        self, other: Dataset | Path, *, filled: bool | None = None, **options: Unpack[_keywords.Diff]
    ) -> Differences:
        """What changes from this dataset to `other`.

        Rows are paired by their numbers. `filled=False` compares the unfilled ones too.
        """
        if not isinstance(other, Dataset):
            other = open(other, filled=self._facts["filled"], oldest_first=self._facts["oldest_first"])
        answer = run("diff", [each._source.with_rows(filled=filled) for each in (self, other)], options).fields
        differences = Differences(made_from(Difference, answer["differences"]))
        differences.not_compared = answer["not_compared"]
        return differences

    def _outcome(self, answer: Answer) -> Outcome:
        fields, made, later_nodes = answer
        path = fields.get("path")
        recipe = Recipe(path, {}, self._source.recipe.prefix if self._source.recipe else "") if path else None
        fields["dataset"] = None if made is None else Dataset(Source(made, recipe))
        outcome = made_from(Outcome, [fields])[0]
        nodes = vars(outcome).pop("nodes")
        vars(outcome)["_list_nodes"] = later_nodes.make if later_nodes else lambda: nodes
        return outcome

    @takes_options_of("like")
    def like(
        self, destination: Path, *, keys: Iterable[Key] | None = None, **options: Unpack[_keywords.Like]
    ) -> Outcome:
        """Makes a mapped folder of zeros with the same structure, on the dataset's machine.

        `dtype` may also be a dict of them by key. For an empty buffer, the outcome's `python` loads it.
        """
        if isinstance(by_key := options.get("dtype"), Mapping):
            options["dtype"] = {self._names(key): dtype for key, dtype in by_key.items()}
        names = self._all_names(keys)
        return self._outcome(
            run("like", [self._source], options, {"dest": destination}, keys=names, rests_on_rows=False)
        )

    @takes_options_of("to")
    def to(
        self, device: Any = "same", *, keys: Iterable[Key] | None = None, **options: Unpack[_keywords.To]
    ) -> Outcome:
        """Moves its rows to one of `devices()`, or casts them, and says of each leaf whether it stays mapped."""
        return self._outcome(run("to", [self._source], options, {"device": str(device)}, keys=self._all_names(keys)))

    @takes_options_of("convert")
    def save(
        self, destination: Path, *, keys: Iterable[Key] | None = None, **options: Unpack[_keywords.Convert]
    ) -> Outcome:
        """Saves a copy on the dataset's machine: .tdz, .safetensors, .zarr, .h5, .npz or a folder."""
        return self._outcome(run("convert", [self._source], options, {"dest": destination}, keys=self._all_names(keys)))

    @takes_options_of("save_episodes")
    def save_episodes(self, destination: Path, picked: Iterable[int], **options: Unpack[_keywords.SaveEpisodes]) -> str:
        """Saves the episodes with these numbers, each one's `episode`, and returns the Python that loads them.

        A folder is a checkpoint that TorchRL loads.
        """
        answer = run("save_episodes", [self._source], options, {"dest": destination, "picked": picked}).fields
        return str(answer["python"])

    @takes_options_of("export_marks")
    def export_marks(self, file: Path, **options: Unpack[_keywords.ExportMarks]) -> None:
        """Writes the marks and notes of its episodes as JSON, on this machine."""
        run("export_marks", [self._source], options, {"file": file}, rests_on_rows=False)

    def import_marks(self, file: Path) -> int:
        """Takes the marks and notes of such a file, and returns how many. It warns of those whose episode is absent."""
        return int(run("import_marks", [self._source], {}, {"file": file}, rests_on_rows=False).fields["count"])

    @takes_options_of("report")
    def report(self, file: Path, **options: Unpack[_keywords.Report]) -> Problems:
        """Writes one HTML page with the tree, statistics, plots and problems, on this machine."""
        answer = run("report", [self._source], options, {"output": file}, rests_on_rows=False).fields
        return Problems(made_from(Problem, answer["problems"]))

    @takes_options_of("prepare")
    def prepare(self, **options: Unpack[_keywords.Prepare]) -> Prepared:
        """Scans it once, and keeps the summaries in the cache of its machine, for the window and for `reuse=True`."""
        return made_from(Prepared, [run("prepare", [self._source], options, rests_on_rows=False).fields])[0]

    def devices(self) -> Results[Device]:
        """Those of the dataset's machine."""
        return Results(made_from(Device, self._source.snapshot.devices()))

    def benchmark(self, filter: str = "", *, python: str | None = None) -> Benchmark:
        """Times opening, scanning, sampling and moving it: the cases whose names hold the words of `filter`.

        It also times tensordict in the interpreter `python`, which for a local dataset is this one. "" leaves that out.
        """
        if python is None:
            python = "" if _native.is_address(self.path or "") else sys.executable
        answer = self._source.snapshot.benchmark(filter, python)
        warn([answer["problem"]] if answer.get("problem") else [])
        return Benchmark(Results(made_from(BenchmarkCase, answer["cases"])), answer["conclusions"])

    def __repr__(self) -> str:
        name = self.path or self._facts["name"]
        return f"Dataset({name!r}, batch_size={list(self.batch_size)}, {len(self.keys())} tensors)"

    def _repr_html_(self) -> str:
        nodes = [node for node in self.nodes() if node.kind not in ("dict", "stack")]
        rows = ([n.key, n.shape, n.dtype or n.kind, n.bytes, n.mapped, n.error or n.reason] for n in nodes)
        caption = ", ".join(filter(None, [self.path or self._facts["name"], self.format, self._facts["rows"]]))
        return html_table(caption, ["key", "shape", "dtype", "bytes", "mapped", ""], rows, len(nodes))


@dataclass(frozen=True, repr=False)
class Outcome:
    """What an action has done or, after a dry run, would do. `dataset` is what it has made."""

    nodes: Results[LeafOutcome]
    allocated_bytes: int
    allocated_in: str
    available_bytes: int | None
    warnings: list[str]
    losses: list[dict[str, Any]]
    python: str
    python_differences: list[str]
    private_bytes_change: int | None
    contradictions: list[str] | None
    path: str | None
    error: str | None
    dataset: Dataset | None = field(default=None, compare=False)

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            """Listing 10,000 leaves takes longer than moving them, so that waits until `nodes` is read."""
            if name != "nodes":
                raise AttributeError(f"'Outcome' object has no attribute {name!r}")
            return vars(self).setdefault(name, Results(made_from(LeafOutcome, self._list_nodes())))

    def _summary(self) -> str:
        leaves = [node for node in self.nodes if node.dtype is not None]
        parts = [f"{sum(bool(leaf.mapped) for leaf in leaves)} of {len(leaves)} leaves mapped"]
        parts += [f"{name}={getattr(self, name)!r}" for name in ("path", "error") if getattr(self, name)]
        return ", ".join(parts)

    def __repr__(self) -> str:
        return f"Outcome({self._summary()})"

    def _repr_html_(self) -> str:
        columns = ["key", "shape", "dtype", "storage", "allocated_bytes", "reason"]
        leaves = [[getattr(node, name) for name in columns] for node in self.nodes if node.dtype is not None]
        return html_table(self._summary(), columns, leaves, len(leaves))


@takes_options_of("open")
def open(
    path: Any, *, remote_prefix: str = "", install_remote: bool = False, **options: Unpack[_keywords.Open]
) -> Dataset:
    """Opens a dataset of any format, here or as "host:path". It reads little but metadata, and executes no pickle.

    It also takes any object that `show` does. Its mapped leaves and CUDA tensors are read where they are, and the
    others are copied once, as they are now.

    `remote_prefix` starts the far side through a command such as "docker exec -i NAME". `install_remote` uploads the
    command line, without asking, to a host that lacks it.
    """
    given = plain_options("open", options)
    if isinstance(path, Dataset | Leaf):
        if given:
            raise TypeError("this is open already, and so takes no options")
        return path if isinstance(path, Dataset) else Dataset(path._source.view(path._names, path._index))
    if isinstance(path, str | bytes | os.PathLike):
        dataset = Dataset(Source.made_by(Recipe(os.fsdecode(path), given, remote_prefix, install_remote)))
    else:
        dataset = Dataset(Source(open_object(path, given), None))
    warn(dataset._facts["notes"] + dataset.guesses)
    return dataset


def sample(path: Path) -> Dataset:
    """Writes a small replay buffer of a simulated pendulum, unless a dataset is there already, and opens it."""
    snapshot = _native.sample(os.fsdecode(path))
    return Dataset(Source(snapshot, Recipe(snapshot.facts()["path"], {})))
