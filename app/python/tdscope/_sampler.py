"""Random batches for a training loop."""

import itertools
import os
import re
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

from ._batches import Arrays, GpuBlocks, TensorDicts
from ._errors import Error, warn
from ._keys import Names, key_of
from ._source import Source

_WORD = (1 << 64) - 1
_forks = 0  # between the first process and this one; asking for the process's id would slow each batch


def _count_fork() -> None:
    global _forks
    _forks += 1


os.register_at_fork(after_in_child=_count_fork)


def gpu_named(device: Any) -> int | None:
    """None for the CPU."""
    if device is None or str(device) == "cpu":
        return None
    if not isinstance(device, int) and not re.fullmatch(r"cuda(:\d+)?", str(device)):
        raise Error(f'batches can go to "cpu" or "cuda:N", and not to {str(device)!r}')
    if find_spec("torch") is None:
        raise Error("batches on a GPU are torch's tensors; install torch")
    import torch

    count, index = torch.cuda.device_count(), torch.device(device).index if not isinstance(device, int) else device
    if not 0 <= (index or 0) < count:
        raise Error(f"there is no {device}: torch {torch.__version__} sees {count} GPUs")
    return int(torch.cuda.current_device() if index is None else index)


def _worker_seed() -> int:
    """0 outside a DataLoader's worker."""
    data = sys.modules.get("torch.utils.data")
    worker = data.get_worker_info() if data is not None else None
    return 0 if worker is None else int(worker.seed)


class Sampler(Iterator[Any]):
    """Endless random batches, as `Dataset.sampler` makes them. Safe on several threads.

    `next(sampler)` is a TensorDict where tensordict is installed, and otherwise a dict of NumPy arrays, or of tensors
    on a GPU. A seed always gives the same batches, but each of a DataLoader's workers gets others. A pickled one goes
    on where it was.
    """

    def __init__(
        self,
        source: Source,
        batch_size: int,
        seed: int | None,
        slice_length: int,
        keys: list[Names],
        gpu: int | None = None,
    ) -> None:
        self._arguments = (source, batch_size, seed, slice_length, keys, gpu)
        self._numbers = itertools.count()
        self._next_number = 0  # for a pickle, since a count cannot be read without moving it
        layout = self._start_in_this_process()
        if left_out := list(map(key_of, layout["left_out"])):
            warn([f"batches leave out what is no tensor with a value for each row: {left_out}"])
        fields = [(tuple(field["key"]), field["dtype"], tuple(field["shape"])) for field in layout["fields"]]
        self.batch_size: tuple[int, ...] = tuple(layout["batch_size"])
        self.keys = [key_of(names) for names, _, _ in fields]
        has_tensordict = sys.modules.get("tensordict") is not None or find_spec("tensordict") is not None
        sizes = layout["batch_size"] if has_tensordict else None
        self._blocks = None if gpu is None else GpuBlocks(fields, sizes, layout["block_offsets"], gpu)
        if gpu is None:
            self._form = Arrays(fields) if sizes is None else TensorDicts(fields, sizes)

    def _start_in_this_process(self) -> dict[str, Any]:
        source, batch_size, seed, slice_length, keys, gpu = self._arguments
        chosen = (
            int.from_bytes(os.urandom(8), "little") if seed is None else seed ^ (_worker_seed() * 0x9E3779B97F4A7C15)
        )
        self._batches = source.snapshot.batches(batch_size, chosen & _WORD, slice_length, keys, gpu)
        self._forks = _forks
        return self._batches.layout()

    def _take_number(self) -> int:
        if self._forks != _forks:
            self._start_in_this_process()
        number = next(self._numbers)
        self._next_number = number + 1
        return number

    def _draw(self, addresses: list[int]) -> None:
        number = self._take_number()
        self._batches.draw(number, addresses)

    def _draw_to_gpu(self, blocks: GpuBlocks) -> list[Any]:
        leaves, block, stream = blocks.make()
        number = self._take_number()
        self._batches.draw_to_gpu(number, block, stream)
        return leaves

    def __next__(self) -> Any:
        if self._blocks is not None:
            return self._blocks.batch_of(self._draw_to_gpu(self._blocks))
        batch, addresses = self._form.make()
        self._draw(addresses)
        return batch

    def fill(self, batch: Any) -> Any:
        """Writes the next batch into the tensors of an earlier one, or of any with its shapes. Returns that batch."""
        if self._blocks is None:
            self._draw(self._form.addresses_in(batch))
        else:
            for leaf, values in zip(self._blocks.leaves_in(batch), self._draw_to_gpu(self._blocks), strict=True):
                leaf.copy_(values)
        return batch

    def __reduce__(self) -> tuple[Any, ...]:
        return _Unstarted, (self._arguments, self._next_number)

    def __repr__(self) -> str:
        return f"Sampler(batch_size={list(self.batch_size)}, {len(self.keys)} tensors)"


class _Unstarted(Sampler):
    """An unpickled one. A worker learns its seed only after it has unpickled its dataset."""

    def __init__(self, arguments: tuple[Source, int, int | None, int, list[Names], int | None], number: int) -> None:
        super().__init__(*arguments)
        self._numbers, self._next_number = itertools.count(number), number
        self._forks = -1
