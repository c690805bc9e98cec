"""Times reading values through Python beside the peers, each job at two sizes. Prints a Markdown table.

It needs the Python package, tensordict, safetensors and h5py. Its arguments choose jobs by a word of their
function's name. The sides take turns, and each figure is a median.
"""

import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import h5py
import numpy
import tdscope
import torch
from safetensors.torch import load_file, save_file
from tensordict import LazyStackedTensorDict, NonTensorStack, TensorDict

BATCH = 256
COMMAND = Path(tdscope.__file__).parent / "programs/bin/tdscope-cli"
RANDOM = numpy.random.default_rng(0)
Work = Callable[[], object]


def seconds_each(work: Work, seconds: float) -> float:
    count, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds or count == 0:
        work()
        count += 1
    return elapsed / count


def compare(title: str, target: str, ours: Work, theirs: Work) -> None:
    rounds = [(seconds_each(ours, 0.1), seconds_each(theirs, 0.1)) for _ in range(8)][1:]
    own, other = (statistics.median(side) for side in zip(*rounds, strict=True))
    cells = [f"{each * 1e6:,.1f} µs" if each < 1e-3 else f"{each * 1e3:,.1f} ms" for each in (own, other)]
    print(f"| {title} | {target} | {' | '.join(cells)} | {other / own:.2f}x |", flush=True)


def at_random(count: int, work: Callable[[int], object]) -> Work:
    rows = itertools.cycle(RANDOM.integers(count, size=10_000).tolist())
    return lambda: work(next(rows))


def steps(count: int) -> TensorDict:
    following = {"observation": torch.randn(count, 17), "reward": torch.randn(count, 1)}
    return TensorDict(
        observation=torch.randn(count, 17), action=torch.randn(count, 6), next=following, batch_size=count
    )


def time_rows(folder: str, count: int) -> None:
    steps(count).memmap(folder)
    data, peer = tdscope.open(folder), TensorDict.load_memmap(folder)
    leaf = data["observation"]
    ours, theirs = at_random(count, lambda row: leaf[row].to_torch()), at_random(count, peer["observation"].__getitem__)
    compare(f"`leaf[i].to_torch()` of {count:,} rows", "1x tensordict", ours, theirs)
    ours, theirs = at_random(count, lambda row: data[row].to_tensordict()), at_random(count, peer.__getitem__)
    compare(f"`data[i].to_tensordict()` of {count:,} rows", "1x", ours, theirs)


def uneven_row(kind: str, folder: str, count: int) -> Work:
    """Of a buffer that is not full, which has to be cut to its filled rows too."""
    rows = TensorDict(batch_size=count)
    if kind == "a lazy stack":
        rows = LazyStackedTensorDict(*(TensorDict(x=torch.ones(3)) for _ in range(count)))
    elif kind == "text":
        rows["x"] = NonTensorStack(*map(str, range(count)))
    else:
        rows["x"] = torch.nested.nested_tensor([torch.ones(row % 7 + 1) for row in range(count)])
    rows.memmap(folder)
    data = tdscope.open(folder, length=count - 1)
    if kind == "text":
        return at_random(count - 1, lambda row: data[row]["x"])
    return at_random(min(count - 1, 99), lambda row: data["x"][row].to_torch())


def time_uneven_rows(folder: str, count: int) -> None:
    for kind in ("a jagged leaf", "text", "a lazy stack"):
        long, short = (uneven_row(kind, f"{folder} {kind} {length}", length) for length in (count, 100))
        compare(f"one row of {kind} of {count:,}", "1x one of 100", long, short)


def numpy_statistics(values: numpy.ndarray) -> object:
    """The numbers that `stats` gives, where no value is NaN or infinite."""
    counts = [flags.sum(0) for flags in (numpy.isnan(values), numpy.isinf(values), values == 0)]
    return counts, values.min(0), values.max(0), values.mean(0, "float64"), values.std(0, "float64")


def time_channels(folder: str, count: int) -> None:
    values = TensorDict(x=torch.randn(count, 100_000)).memmap(folder)["x"].numpy()
    ours = partial(tdscope.open(folder).stats, "x", axis=-1)
    compare(f"`stats(axis=-1)` of {count:,} × 100,000", "1x NumPy", ours, partial(numpy_statistics, values))


def time_sampled_stack(folder: str, count: int) -> None:
    LazyStackedTensorDict(*steps(count).unbind(0)).memmap(folder)
    sampler, peer = tdscope.open(folder).sampler(BATCH), TensorDict.load_memmap(folder)
    seconds_each(sampler.__next__, 2)
    title = f"{BATCH} rows of a stack of {count:,}"
    compare(title, "2x tensordict", sampler.__next__, lambda: peer[torch.randint(count, [BATCH])].contiguous())
    compare("the same, beside a lazy result", "", sampler.__next__, lambda: peer[torch.randint(count, [BATCH])])


def time_sampled_groups(folder: str, count: int) -> None:
    shapes = {"obs/state": (50, 17), "actions": (50, 6), "rewards": (50,), "dones": (50,)}
    with h5py.File(f"{folder}.h5", "w") as file:
        for episode, (name, shape) in itertools.product(range(count), shapes.items()):
            file[f"data/demo_{episode}/{name}"] = RANDOM.random(shape, "float32") * (name != "dones")
    with h5py.File(f"{folder}.h5") as file:
        columns = [[file[f"data/demo_{episode}/{name}"] for episode in range(count)] for name in shapes]

        def theirs() -> object:
            picks = RANDOM.integers([count, 50], size=(BATCH, 2)).tolist()
            return [numpy.stack([column[episode][step] for episode, step in picks]) for column in columns]

        ours = tdscope.open(f"{folder}.h5", steps=True).sampler(BATCH).__next__
        compare(f"{BATCH} steps of {count:,} HDF5 groups", "2x h5py", ours, theirs)


def time_tensors(folder: str, count: int) -> None:
    file = f"{folder}.safetensors"
    save_file({f"leaf{i}": torch.randn(32, 32) for i in range(count)}, file)
    title = f"open and `to_tensordict()` of {count:,} tensors"
    compare(title, "1x safetensors", lambda: tdscope.open(file).to_tensordict(), partial(load_file, file))


def time_leaves(folder: str, count: int) -> None:
    TensorDict({f"leaf{i}": torch.randn(32, 32) for i in range(count)}).memmap(folder)
    cores = [str(core) for core in sorted(os.sched_getaffinity(0))]

    def command(verb: str, core_count: int) -> Work:
        words = ["taskset", "-c", ",".join(cores[:core_count]), str(COMMAND), verb, folder]
        return partial(subprocess.run, words, check=True, stdout=subprocess.DEVNULL)

    compare(f"`stats` of {count:,} small leaves on 2 cores", "1.6x on 1", command("stats", 2), command("stats", 1))
    compare(f"`ls` of {count:,} leaves", "20x `load_memmap`", command("ls", 2), partial(TensorDict.load_memmap, folder))


JOBS: dict[Callable[[str, int], None], tuple[int, int]] = {
    time_rows: (1000, 1_000_000),
    time_uneven_rows: (2000, 20_000),
    time_channels: (100, 1000),
    time_sampled_stack: (200, 2000),
    time_sampled_groups: (200, 2000),
    time_tensors: (1000, 10_000),
    time_leaves: (10_000, 30_000),
}


def main() -> None:
    print("| Job | Target | tdscope | Peer | As fast |\n|---|---|--:|--:|--:|")
    for job, sizes in JOBS.items():
        for size in sizes if all(word in job.__name__ for word in sys.argv[1:]) else ():
            with tempfile.TemporaryDirectory(dir=os.environ.get("TDSCOPE_BENCH_DIR", "/var/tmp")) as scratch:
                job(f"{scratch}/data", size)


if __name__ == "__main__":
    main()
