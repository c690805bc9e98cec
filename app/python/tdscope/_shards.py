"""Where a call's scans run: in this process, on an executor, or on Slurm."""

import os
import queue
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from . import _native


class Executor(Protocol):
    """A `concurrent.futures` executor, or anything with such a `submit`, as Dask's client has."""

    def submit(self, function: Callable[..., Any], /, *args: Any) -> Any: ...


@dataclass(frozen=True)
class Slurm:
    """For `executor=`: so many tasks on the Slurm cluster beside the dataset. `args` go to sbatch or srun."""

    tasks: int
    args: str = ""


def run_shard(order: bytes, shard: int, _attempt: bytes) -> bytes:
    """What a worker runs. `_attempt` keeps an executor that caches calls from answering with an earlier one."""
    return _native.run_shard(order, shard)


class Scan:
    """The keywords that every scanning method takes, as the native module reads them."""

    def __init__(
        self, executor: Executor | Slurm | None = None, shards: int | None = None, reuse: bool = False
    ) -> None:
        if isinstance(executor, Slurm | None) and shards is not None:
            raise ValueError("shards is for an executor other than Slurm")
        if not isinstance(executor, Slurm | None) and not hasattr(executor, "submit"):
            raise TypeError(f"{type(executor).__name__} is no executor")
        self.reuse = bool(reuse)
        self.executor = None if isinstance(executor, Slurm) else executor
        self.slurm_args = executor.args if isinstance(executor, Slurm) else ""
        self.shards = executor.tasks if isinstance(executor, Slurm) else (64 if shards is None else shards)
        if self.shards < 1:
            raise ValueError("a scan needs at least one shard")
        if executor is None:
            self.shards = 0

    def run(
        self,
        order: bytes,
        shards: list[int],
        keep: Callable[[int, bytes], None],
        fail: Callable[[int, str], None],
        is_stopped: Callable[[], bool],
    ) -> None:
        assert self.executor is not None
        ended: queue.SimpleQueue[int] = queue.SimpleQueue()
        waiting = {}
        try:
            for shard in shards:
                waiting[shard] = self.executor.submit(run_shard, order, shard, os.urandom(8))
                waiting[shard].add_done_callback(lambda _, shard=shard: ended.put(shard))
            while waiting and not is_stopped():
                try:
                    shard = ended.get(timeout=0.05)
                except queue.Empty:
                    continue
                future = waiting.pop(shard)
                if future.cancelled():
                    fail(shard, "it was cancelled")
                elif (error := future.exception()) is not None:
                    fail(shard, f"{type(error).__name__}: {error}")
                else:
                    keep(shard, future.result())
        finally:
            for future in waiting.values():
                future.cancel()
