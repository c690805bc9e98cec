"""Random batches for a training loop."""

import itertools
import os
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

from ._errors import Error, warn
from ._keys import Names, key_of
from ._leaf import numpy_lacks
from ._source import Source

_WORD = (1 << 64) - 1
_Field = tuple[Names, Any, tuple[int, ...]]
_forks = 0  # between the first process and this one; asking for the process's id would slow each batch


def _count_fork() -> None:
    global _forks
    _forks += 1


os.register_at_fork(after_in_child=_count_fork)


class ArrayBatch(dict[str, Any]):
    """Nested dicts of arrays, which also take a tuple as a key."""

    def __missing__(self, key: Any) -> Any:
        if not isinstance(key, tuple) or not key:
            raise KeyError(key)
        return self[key[0]] if len(key) == 1 else self[key[0]][key[1:]]


def _unfit(names: Names, dtype: object, shape: tuple[int, ...]) -> Error:
    return Error(f"{key_of(names)!r} must be a writable, contiguous {dtype} of shape {list(shape)} on the CPU")


class _Arrays:
    """Makes batches of NumPy arrays, and finds where their values go."""

    def __init__(self, fields: list[_Field]) -> None:
        import numpy

        self._numpy = numpy
        self._fields = fields
        for names, dtype, _ in fields:
            if numpy_lacks(dtype):
                raise Error(f"{key_of(names)!r} is {dtype}, which NumPy lacks; install tensordict, or leave it out")

    def make(self) -> tuple[Any, list[int]]:
        batch = ArrayBatch()
        for names, dtype, shape in self._fields:
            parent = batch
            for name in names[:-1]:
                parent = parent.setdefault(name, ArrayBatch())
            parent[names[-1]] = self._numpy.empty(shape, dtype)
        return batch, self.addresses_in(batch)

    def addresses_in(self, batch: Any) -> list[int]:
        addresses = []
        for names, dtype, shape in self._fields:
            array = batch
            for name in names:
                array = array[name]
            is_array = isinstance(array, self._numpy.ndarray)
            if not (is_array and array.dtype == dtype and array.shape == shape and array.flags.carray):
                raise _unfit(names, dtype, shape)
            addresses.append(array.ctypes.data)
        return addresses


class _TensorDicts:
    """The same for TensorDicts. Their own checks would take longer than the whole draw, and the shapes are known."""

    def __init__(self, fields: list[_Field], batch_size: list[int]) -> None:
        import torch
        from tensordict import TensorDict

        self._tensor_class, self._empty_like, self._data_ptr = torch.Tensor, torch.empty_like, torch.Tensor.data_ptr
        self._class, self._new_dict = TensorDict, TensorDict._new_unsafe
        self._batch_size = torch.Size(batch_size)
        self._fields = [(names, getattr(torch, dtype), shape) for names, dtype, shape in fields]
        self._models = [torch.empty(shape, dtype=dtype, device="cpu") for _, dtype, shape in self._fields]
        self._outline: dict[str, Any] = {}  # nested names, down to each leaf's place among the fields
        for place, (names, _, _) in enumerate(fields):
            parent = self._outline
            for name in names[:-1]:
                parent = parent.setdefault(name, {})
            parent[names[-1]] = place

    def _assemble(self, outline: dict[str, Any], leaves: list[Any]) -> Any:
        batch = self._new_dict(None, self._batch_size)
        entries = batch._tensordict
        for name, part in outline.items():
            entries[name] = leaves[part] if type(part) is int else self._assemble(part, leaves)
        return batch

    def make(self) -> tuple[Any, list[int]]:
        leaves = [*map(self._empty_like, self._models)]
        return self._assemble(self._outline, leaves), [*map(self._data_ptr, leaves)]

    def addresses_in(self, batch: Any) -> list[int]:
        addresses = []
        tensor_class, dict_class = self._tensor_class, self._class
        for names, dtype, shape in self._fields:
            leaf = batch
            for name in names:
                leaf = leaf._tensordict[name] if type(leaf) is dict_class else _stored_in(leaf, name)
            if not (
                isinstance(leaf, tensor_class)
                and leaf.dtype is dtype
                and leaf.shape == shape
                and leaf.is_cpu
                and leaf.is_contiguous()
            ):
                raise _unfit(names, dtype, shape)
            addresses.append(leaf.data_ptr())
        return addresses


def _stored_in(parent: Any, name: str) -> Any:
    if type(parent).__name__.startswith(("Lazy", "_Sub")):
        raise Error("a lazy TensorDict gives copies of its leaves, and so cannot be filled")
    return parent[name] if isinstance(parent, dict) else parent.get(name)


def _worker_seed() -> int:
    """0 outside a DataLoader's worker."""
    data = sys.modules.get("torch.utils.data")
    worker = data.get_worker_info() if data is not None else None
    return 0 if worker is None else int(worker.seed)


class Sampler(Iterator[Any]):
    """Endless random batches, as `Dataset.sampler` makes them. Safe on several threads.

    `next(sampler)` is a TensorDict where tensordict is installed, and otherwise a dict of NumPy arrays. A seed always
    gives the same batches, but each of a DataLoader's workers gets others. A pickled one goes on where it was.
    """

    def __init__(self, source: Source, batch_size: int, seed: int | None, slice_length: int, keys: list[Names]) -> None:
        self._arguments = (source, batch_size, seed, slice_length, keys)
        self._numbers = itertools.count()
        self._next_number = 0  # for a pickle, since a count cannot be read without moving it
        layout = self._start_in_this_process()
        if left_out := list(map(key_of, layout["left_out"])):
            warn([f"batches leave out what is no tensor with a value for each row: {left_out}"])
        fields = [(tuple(field["key"]), field["dtype"], tuple(field["shape"])) for field in layout["fields"]]
        self.batch_size: tuple[int, ...] = tuple(layout["batch_size"])
        self.keys = [key_of(names) for names, _, _ in fields]
        has_tensordict = sys.modules.get("tensordict") is not None or find_spec("tensordict") is not None
        self._form = _TensorDicts(fields, layout["batch_size"]) if has_tensordict else _Arrays(fields)

    def _start_in_this_process(self) -> dict[str, Any]:
        source, batch_size, seed, slice_length, keys = self._arguments
        chosen = (
            int.from_bytes(os.urandom(8), "little") if seed is None else seed ^ (_worker_seed() * 0x9E3779B97F4A7C15)
        )
        self._batches = source.snapshot.batches(batch_size, chosen & _WORD, slice_length, keys)
        self._forks = _forks
        return self._batches.layout()

    def _draw(self, addresses: list[int]) -> None:
        if self._forks != _forks:
            self._start_in_this_process()
        number = next(self._numbers)
        self._next_number = number + 1
        self._batches.draw(number, addresses)

    def __next__(self) -> Any:
        batch, addresses = self._form.make()
        self._draw(addresses)
        return batch

    def fill(self, batch: Any) -> Any:
        """Writes the next batch into the tensors of an earlier one, or of any with its shapes. Returns that batch."""
        self._draw(self._form.addresses_in(batch))
        return batch

    def __reduce__(self) -> tuple[Any, ...]:
        return _Unstarted, (self._arguments, self._next_number)

    def __repr__(self) -> str:
        return f"Sampler(batch_size={list(self.batch_size)}, {len(self.keys)} tensors)"


class _Unstarted(Sampler):
    """An unpickled one. A worker learns its seed only after it has unpickled its dataset."""

    def __init__(self, arguments: tuple[Source, int, int | None, int, list[Names]], number: int) -> None:
        super().__init__(*arguments)
        self._numbers, self._next_number = itertools.count(number), number
        self._forks = -1
