"""Datasets on disk, here or on another machine."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, overload

from . import _native
from ._errors import Error, warn
from ._keys import Key, Names, index_text, is_key, key_of, names_of
from ._leaf import Leaf, as_index_error, fractions_of, statistics_in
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
    Outcome,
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
from ._sampler import Sampler
from ._shards import Executor, Scan, Slurm
from ._source import Recipe, Source
from ._tables import Results, html_table
from ._tensordicts import tensordict_of

Path = str | os.PathLike[str]


def _dtype_name(dtype: Any) -> str:
    return str(getattr(dtype, "__name__", dtype))


class Dataset:
    """A snapshot of a dataset, as `open` gives it. Of a replay buffer it has the filled rows, numbered as stored.

    A key gives a `Leaf`, a nested `Dataset` or a plain value. Any other index gives a `Dataset` of those rows. Neither
    reads a tensor. No method changes the dataset's files.

    The methods that scan take these keywords, none of which changes an answer:

    - `executor` runs the scan in `shards` pieces, by default 64, on workers that see the same files. It may be `Slurm`.
    - `reuse` answers from kept scans where they still hold, and keeps long ones.
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        self._facts = source.snapshot.facts()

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
        return (
            tuple(self._source.snapshot.find_key(key)) if isinstance(key, str) and names not in self._nodes else names
        )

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
        return self._names(key) in self._nodes

    def __len__(self) -> int:
        return self.batch_size[0] if self.batch_size else 0

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator["Dataset"]:
        return (self[row] for row in range(len(self)))

    def __getitem__(self, item: Any) -> Any:
        if not is_key(item):
            with as_index_error():
                return Dataset(self._source.view((), index_text(item)))
        names = self._names(item)
        kind = self._nodes.get(names, {}).get("kind")
        if kind in ("tensor", "jagged"):
            return Leaf(self._source, names)
        if kind in ("dict", "stack"):
            return Dataset(self._source.view(names, ""))
        node = self._source.snapshot.nodes(names, "", True)[0]
        if node["kind"] in ("tensor", "jagged"):  # its shape differs between the members of a stack
            return Leaf(self._source, names)
        if node["kind"] != "value":
            raise Error(node.get("error") or f"{item!r} cannot be read: {node['description']}")
        return node["value"]

    def to_tensordict(self, *, oldest_first: bool | None = None) -> Any:
        """Its rows as a TensorDict, whose mapped leaves stay mapped. Writing into it never changes a file.

        They are numbered as in this dataset, unless `oldest_first` is given. A ring buffer that has wrapped is copied
        to put its oldest row first. A damaged leaf is an Error.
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
    ) -> Sampler:
        """Endless random batches of `batch_size` rows, with replacement.

        With `slice_length`, a batch is made of runs of so many steps, end to end, each from within one episode.
        """
        warn(self.guesses)
        return Sampler(self._source, batch_size, seed, slice_length or 0, self._all_names(keys))

    @overload
    def stats(
        self,
        key: None = None,
        *,
        axis: int | None = None,
        quantiles: float | Iterable[float] = (),
        mask: str = "",
        executor: Executor | Slurm | None = None,
        shards: int | None = None,
        reuse: bool = False,
    ) -> Results[Statistics]: ...
    @overload
    def stats(
        self,
        key: Key,
        *,
        axis: int | None = None,
        quantiles: float | Iterable[float] = (),
        mask: str = "",
        executor: Executor | Slurm | None = None,
        shards: int | None = None,
        reuse: bool = False,
    ) -> Any: ...
    def stats(
        self,
        key: Key | None = None,
        *,
        axis: int | None = None,
        quantiles: float | Iterable[float] = (),
        mask: str = "",
        executor: Executor | Slurm | None = None,
        shards: int | None = None,
        reuse: bool = False,
    ) -> Any:
        """The `Statistics` of a leaf. For a dict, or with no key, a list with those of each leaf under it.

        - `axis` adds `channels`: the same for each position along it.
        - `quantiles`, from 0 to 1, are exact, and equal NumPy's default.
        - `mask` is an expression such as "attention_mask". Only the values where it is true count.
        """
        names = () if key is None else self._names(key)
        warn(self.guesses)
        scan = self._source.snapshot.stats(
            names, "", axis, fractions_of(quantiles), mask, Scan(executor, shards, reuse)
        )
        found, top = statistics_in(scan), scan["nodes"][0]
        if top["kind"] in ("dict", "stack"):
            warn(f"not scanned: {node['error']}" for node in scan["nodes"] if "error" in node)
            warn(f"skipped {key_of(node['key'])!r}: {node['skipped']}" for node in scan["nodes"] if "skipped" in node)
            return Results(found)
        if not found:
            raise Error(top.get("error", f"{key!r} is not a tensor"))
        return found[0]

    def check(self, *, executor: Executor | Slurm | None = None, shards: int | None = None) -> Problems:
        """What is wrong with it: NaN, damaged files, episode boundaries that disagree, and more."""
        return Problems(made_from(Problem, self._source.snapshot.check(Scan(executor, shards))["problems"]))

    def find(
        self,
        expression: str,
        *,
        limit: int = 1_000_000,
        show: str | Iterable[str] = (),
        executor: Executor | Slurm | None = None,
        shards: int | None = None,
        reuse: bool = False,
    ) -> Found:
        """The rows in which an expression such as "isnan(next/reward)" is true. The first `limit` are listed.

        `show` names keys or expressions to read in each of them.
        """
        warn(self.guesses)
        answer = self._source.snapshot.find(expression, limit, _texts(show), Scan(executor, shards, reuse))
        return Found(**answer, guesses=self.guesses)

    def top(
        self,
        expression: str,
        k: int = 10,
        *,
        lowest: bool = False,
        show: str | Iterable[str] = (),
        executor: Executor | Slurm | None = None,
        shards: int | None = None,
        reuse: bool = False,
    ) -> Top:
        """The `k` rows in which an expression is highest. A row counts by its best value, and NaN comes first.

        `show` names keys or expressions to read in each of them.
        """
        warn(self.guesses)
        rows = self._source.snapshot.top(expression, k, lowest, _texts(show), Scan(executor, shards, reuse))
        return Top(made_from(RankedRow, rows))

    def tokens(
        self, key: Key, index: Any = (), *, tokenizer: Path | None = None, show: str | Iterable[str] = ()
    ) -> Tokens:
        """One sequence of token ids, decoded through a tokenizer.json that is here or at "host:path".

        `index` counts rows as indexing does, and may be text such as "3, 10:50". `show` names keys or expressions to
        read for each token; one with fewer values is aligned to the end.
        """
        warn(self.guesses)
        names, typed = ((), key) if isinstance(key, str) else (names_of(key), "")
        picked = index if isinstance(index, str) else index_text(index)
        answer = self._source.snapshot.tokens(names, typed, picked, os.fsdecode(tokenizer or ""), _texts(show))
        warn(answer.pop("warnings"))
        tokens = Tokens(made_from(Token, answer.pop("tokens")))
        vars(tokens).update(answer)
        return tokens

    def episodes(
        self,
        *,
        by_id: bool = True,
        columns: str | Iterable[str] | Mapping[str, str] = (),
        where: str = "",
        sort: str = "",
        descending: bool = False,
        executor: Executor | Slurm | None = None,
        shards: int | None = None,
        reuse: bool = False,
    ) -> Episodes:
        """The episodes of any known layout, oldest first, with the marks and notes that a review gave them.

        - `by_id` joins the fragments of one trajectory id, which flattened environments leave.
        - `columns` adds values: {"peak": "max(abs(action))"}.
        - `where` filters by any column: "return > 0 and not dropped".
        - `sort` names the column to order them by. NaN comes last, with `descending` too.
        """
        order = sort or ("episode" if descending else "")
        answer = self._source.snapshot.episodes(
            by_id, _definitions(columns), where, order, descending, Scan(executor, shards, reuse)
        )
        warn(dict.fromkeys(self.guesses + answer.pop("warnings")))
        episodes = Episodes(made_from(Episode, answer.pop("episodes")))
        vars(episodes).update(answer)
        return episodes

    def diff(
        self,
        other: "Dataset | Path",
        *,
        atol: float = 0,
        rtol: float = 0,
        filled: bool | None = None,
        executor: Executor | Slurm | None = None,
        shards: int | None = None,
    ) -> Differences:
        """What changes from this dataset to `other`. Values are the same if |a - b| <= atol + rtol * |b|.

        Rows are paired by their numbers. `filled=False` compares the unfilled ones too.
        """
        if not isinstance(other, Dataset):
            other = open(other, filled=self._facts["filled"], oldest_first=self._facts["oldest_first"])
        before, after = (each._source.with_rows(filled=filled) for each in (self, other))
        warn(before.guesses + after.guesses)
        answer = before.snapshot.diff(after.snapshot, atol, rtol, Scan(executor, shards))
        differences = Differences(made_from(Difference, answer["differences"]))
        differences.not_compared = answer["not_compared"]
        warn(f"not compared: {line}" for line in differences.not_compared)
        return differences

    def _outcome(self, answer: dict[str, Any], made: _native.Snapshot | None) -> Outcome:
        warn(answer["warnings"] + answer.get("contradictions", []))
        path = answer.get("path")
        recipe = Recipe(path, _options(), self._source.recipe.prefix if self._source.recipe else "") if path else None
        answer["nodes"] = Results(made_from(LeafOutcome, answer["nodes"]))
        return replace(made_from(Outcome, [answer])[0], dataset=None if made is None else Dataset(Source(made, recipe)))

    def like(
        self,
        destination: Path,
        *,
        batch_size: int | Sequence[int] | None = None,
        from_row: int | None = None,
        dtype: Any = None,
        keys: Iterable[Key] | None = None,
        as_buffer: bool = False,
        reserve: bool = False,
        floats_only: bool | None = None,
        allow_loss: bool = False,
        dry_run: bool = False,
    ) -> Outcome:
        """Makes a mapped folder of zeros with the same structure, on the dataset's machine.

        `dtype` is one for all leaves, or a dict of them by key. `as_buffer` makes it an empty TorchRL buffer, which the
        outcome's `python` loads. `reserve` takes the disk space now. `floats_only` and `allow_loss` are as for `to()`.
        """
        by_key = dtype if isinstance(dtype, Mapping) else ({} if dtype is None else {(): dtype})
        dtypes = [(self._names(key), _dtype_name(each)) for key, each in by_key.items()]
        sizes = [batch_size] if isinstance(batch_size, int) else batch_size
        return self._outcome(
            *self._source.snapshot.like(
                os.fsdecode(destination),
                self._all_names(keys),
                sizes,
                from_row,
                dtypes,
                floats_only,
                reserve,
                as_buffer,
                allow_loss,
                dry_run,
            )
        )

    def to(
        self,
        device: Any = "same",
        *,
        dtype: Any = None,
        floats_only: bool | None = None,
        keys: Iterable[Key] | None = None,
        keep: bool = False,
        allow_loss: bool = False,
        dry_run: bool = False,
    ) -> Outcome:
        """Moves its rows to one of `devices()`, or casts them, and says of each leaf whether it stays mapped.

        A floating-point `dtype` is for the floating-point leaves, unless `floats_only` is False. A cast that would lose
        data raises `Error`, unless `allow_loss`. `keep` leaves shared memory in place once the result is gone.
        """
        warn(self.guesses)
        name = None if dtype is None else _dtype_name(dtype)
        return self._outcome(
            *self._source.snapshot.to(str(device), self._all_names(keys), name, floats_only, keep, allow_loss, dry_run)
        )

    def save(
        self,
        destination: Path,
        *,
        keys: Iterable[Key] | None = None,
        plain: bool = False,
        capacity: int | None = None,
        allow_loss: bool = False,
        download: bool = False,
        dry_run: bool = False,
    ) -> Outcome:
        """Saves a copy beside the dataset or, with `download`, here: .tdz, .safetensors, .zarr, .h5, .npz or a folder.

        `plain` writes each tensorclass as a plain dict. `capacity` makes it a TorchRL checkpoint with room for that
        many steps. A copy that would lose data raises `Error`, unless `allow_loss`.
        """
        warn(self.guesses)
        path, names = os.fsdecode(destination), self._all_names(keys)
        return self._outcome(*self._source.snapshot.save(path, names, plain, capacity, allow_loss, download, dry_run))

    def save_episodes(
        self,
        destination: Path,
        picked: Iterable[int],
        *,
        by_id: bool = True,
        same_layout: bool = False,
        with_dropped: bool = False,
        capacity: int | None = None,
        dreamer: int | None = None,
        allow_loss: bool = False,
    ) -> str:
        """Saves the episodes with these numbers, each one's `episode`, and returns the Python that loads them.

        A folder is a checkpoint that TorchRL loads, with room for `capacity` steps. `same_layout` keeps the source's
        layout instead, for its own library. Those that are marked as dropped are left out, unless `with_dropped`.
        `dreamer` is the version that wrote them, 2 or 3, where their values do not tell.
        """
        warn(self.guesses)
        warnings, python = self._source.snapshot.save_episodes(
            os.fsdecode(destination), list(picked), by_id, same_layout, with_dropped, capacity, dreamer, allow_loss
        )
        warn(warnings)
        return python

    def export_marks(self, file: Path, *, force: bool = False) -> None:
        """Writes the marks and notes of its episodes as JSON, on this machine. `force` replaces a file that exists."""
        self._source.snapshot.export_marks(os.fsdecode(file), force)

    def import_marks(self, file: Path) -> int:
        """Takes the marks and notes of such a file, and returns how many. It warns of those whose episode is absent."""
        count, lack = self._source.snapshot.import_marks(os.fsdecode(file))
        warn([lack] if lack else [])
        return count

    def report(
        self,
        file: Path,
        *,
        force: bool = False,
        executor: Executor | Slurm | None = None,
        shards: int | None = None,
        reuse: bool = False,
    ) -> Problems:
        """Writes one HTML page with the tree, statistics, plots and problems, on this machine."""
        answer = self._source.snapshot.report(os.fsdecode(file), force, Scan(executor, shards, reuse))
        return Problems(made_from(Problem, answer["problems"]))

    def prepare(self, *, executor: Executor | Slurm | None = None, shards: int | None = None) -> Prepared:
        """Scans it once, and keeps the summaries in the cache of its machine, for the window and for `reuse=True`."""
        answer = self._source.snapshot.prepare(Scan(executor, shards))
        warn(f"not scanned: {error}" for error in answer["errors"])
        return made_from(Prepared, [answer])[0]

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


def _texts(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _definitions(given: str | Iterable[str] | Mapping[str, str]) -> list[str]:
    if isinstance(given, Mapping):
        return [f"{key}={value}" for key, value in given.items()]
    return _texts(given)


def _options(**given: Any) -> dict[str, Any]:
    unset = dict.fromkeys(["length", "cursor", "time_axis", "done_key", "reward_key", "id_key"])
    off = dict.fromkeys(["group_dots", "components", "steps", "with_sampler", "oldest_first"], False)
    return {"raw": [], "derive": [], "filled": True, **off, **unset, **given}


def open(
    path: Path,
    *,
    filled: bool = True,
    oldest_first: bool = False,
    group_dots: bool = False,
    components: bool = False,
    steps: bool = False,
    with_sampler: bool = False,
    derive: str | Iterable[str] | Mapping[str, str] = (),
    raw: str | Iterable[str] | Mapping[str, str] = (),
    length: int | None = None,
    cursor: int | None = None,
    time_axis: int | None = None,
    done_key: Key | None = None,
    reward_key: Key | None = None,
    id_key: Key | None = None,
    remote_prefix: str = "",
    install_remote: bool = False,
) -> Dataset:
    """Opens a dataset of any format, here or as "host:path". It reads little but metadata, and executes no pickle.

    The keywords are the command line's options:

    - `filled=False` takes a replay buffer's unfilled rows too.
    - `oldest_first` numbers the rows of a ring buffer from the oldest, in values and answers alike.
    - `group_dots` reads names such as "encoder.0.weight" as nested keys.
    - `components` shows all of a TorchRL checkpoint, and not only its buffer.
    - `steps` shows the steps of D4RL, Minari, robomimic and the like as one timeline.
    - `with_sampler` adds a prioritized buffer's priorities, as "sampler/priority".
    - `derive` adds computed entries: "speed = norm(observation[..., 3:6])".
    - `raw` says how to read files of bare values: "action=float32:-1,4".
    - `length` and `cursor` replace what a replay buffer says of its filled rows, and of its oldest.
    - `time_axis`, `done_key`, `reward_key` and `id_key` say where the parts of a step are.
    - `remote_prefix` starts the far side through a command such as "docker exec -i NAME".
    - `install_remote` uploads the command line, without asking, to a host that lacks it.
    """
    step_keys = {"done_key": done_key, "reward_key": reward_key, "id_key": id_key}
    options = _options(
        filled=filled,
        oldest_first=oldest_first,
        group_dots=group_dots,
        components=components,
        steps=steps,
        with_sampler=with_sampler,
        derive=_definitions(derive),
        raw=_definitions(raw),
        length=length,
        cursor=cursor,
        time_axis=time_axis,
        **{name: _native.format_key(key) if isinstance(key, tuple) else key for name, key in step_keys.items()},
    )
    dataset = Dataset(Source.made_by(Recipe(os.fsdecode(path), options, remote_prefix, install_remote)))
    warn(dataset._facts["notes"] + dataset.guesses)
    return dataset


def sample(path: Path) -> Dataset:
    """Writes a small replay buffer of a simulated pendulum, unless a dataset is there already, and opens it."""
    snapshot = _native.sample(os.fsdecode(path))
    return Dataset(Source(snapshot, Recipe(snapshot.facts()["path"], _options())))
