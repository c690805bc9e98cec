"""Times tdscope's sampler beside TorchRL's on the same files, and beside a plain copy. Prints a Markdown table.

It needs the Python package, tensordict and TorchRL. The two sides take turns, and each figure is a median.
"""

import itertools
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import numpy
import tdscope
import torch
from tensordict import TensorDict
from torchrl.data import LazyMemmapStorage, ReplayBuffer, SliceSampler

BATCH = 256
Work = Callable[[], object]


def small_rows(count: int) -> TensorDict:
    """Eight leaves, with episodes of 1,000 steps."""
    steps = torch.arange(count)
    done = (steps % 1000 == 999).unsqueeze(1)
    following = {
        "observation": torch.randn(count, 17),
        "reward": torch.randn(count, 1),
        "done": done,
        "terminated": done,
    }
    return TensorDict(
        observation=torch.randn(count, 17),
        action=torch.randn(count, 6),
        step_count=(steps % 1000).unsqueeze(1),
        episode=steps // 1000,
        next=following,
        batch_size=[count],
    )


def filled_storage(rows: TensorDict, folder: str) -> LazyMemmapStorage:
    storage = LazyMemmapStorage(len(rows), scratch_dir=folder)
    ReplayBuffer(storage=storage).extend(rows)
    return storage


def microseconds(work: Work, seconds: float) -> float:
    count, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        work()
        count += 1
    return elapsed / count * 1e6


def compare(title: str, target: str, ours: Work, theirs: Work) -> None:
    for work in (ours, theirs):
        microseconds(work, 2)  # so that the pages are in the page tables, as they are in training
    rounds = [(microseconds(ours, 0.1), microseconds(theirs, 0.1)) for _ in range(15)]
    own, other = (statistics.median(side) for side in zip(*rounds, strict=True))
    ratio = f"{own / other:.2f}x the time" if "copy" in target else f"{other / own:.1f}x as fast"
    print(f"| {title} | {target} | {own:,.1f} µs | {other:,.0f} µs | {ratio} |")


def compare_small_rows(folder: str) -> None:
    storage = filled_storage(small_rows(1_000_000), folder)
    data = tdscope.open(folder, length=len(storage), cursor=0)
    rows, slices = data.sampler(BATCH), data.sampler(BATCH, slice_length=8)
    reused = next(rows)
    plain = ReplayBuffer(storage=storage, batch_size=BATCH)
    compare("random rows, fresh tensors", "5x TorchRL", rows.__next__, plain.sample)
    compare("random rows, reused tensors", "10x", lambda: rows.fill(reused), plain.sample)
    draw, numbers, addresses = rows._batches.draw, itertools.count(), rows._form.addresses_in(reused)
    compare("the same, only the C++ that copies the rows", "", lambda: draw(next(numbers), addresses), plain.sample)
    for title, caches in [("slices of 8", False), ("the same, against `cache_values=True`", True)]:
        sampler = SliceSampler(slice_len=8, end_key=("next", "done"), cache_values=caches)
        sliced = ReplayBuffer(storage=storage, sampler=sampler, batch_size=BATCH)
        compare(title, "" if caches else "50x", slices.__next__, sliced.sample)


def compare_pixels(folder: str) -> None:
    frames = torch.randint(255, (40_000, 4, 84, 84), dtype=torch.uint8)
    TensorDict(pixels=frames, batch_size=[len(frames)]).memmap(folder)
    data = tdscope.open(folder)
    sampler, source = data.sampler(BATCH), numpy.asarray(data["pixels"])
    batch = next(sampler)
    target, starts = batch["pixels"].numpy(), numpy.random.default_rng(0)

    def copy() -> None:
        start = starts.integers(len(source) - BATCH)
        numpy.copyto(target, source[start : start + BATCH])

    compare("4×84×84 pixels, reused tensors", "1.2x a copy of as many bytes", lambda: sampler.fill(batch), copy)
    compare("the same, fresh tensors", "1.2x that copy", sampler.__next__, copy)


def import_milliseconds() -> float:
    source = "import time; start = time.perf_counter(); import tdscope; print(time.perf_counter() - start)"
    return 1000 * statistics.median(float(subprocess.check_output([sys.executable, "-c", source])) for _ in range(9))


def main() -> None:
    print(f"| A batch of {BATCH} | Target | tdscope | Peer or floor | Ratio |\n|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory(dir="/var/tmp") as scratch:
        compare_small_rows(f"{scratch}/rows")
        compare_pixels(f"{scratch}/pixels")
    print(f"\nImporting takes {import_milliseconds():.0f} ms.")


if __name__ == "__main__":
    main()
