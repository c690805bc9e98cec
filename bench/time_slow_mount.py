"""Times `tdscope-cli ls` beside `load_memmap` on a mount with latency, and prints the table of docs/performance.md.

    unshare --mount --map-root-user PYTHON bench/time_slow_mount.py

PYTHON has tensordict. tdscope is timed as a whole process, and Python after its imports. Each turn has a new mount.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import torch
from slow_mount import mounted
from speed_table import cli, row
from tensordict import TensorDict, lazy_stack


def flat(leaves: int) -> TensorDict:
    return TensorDict({f"leaf{i}": torch.randn(256, 4) for i in range(leaves)}, [256])


def nested(*counts: int) -> TensorDict:
    if len(counts) == 1:
        return flat(counts[0])
    return TensorDict({f"dict{i}": nested(*counts[1:]) for i in range(counts[0])}, [256])


LAYOUTS: dict[str, Callable[[], TensorDict]] = {
    "one folder": lambda: flat(10_000),
    "100 folders of 100": lambda: nested(100, 100),
    "four levels of 10": lambda: nested(10, 10, 10, 10),
    "a lazy stack of 5,000 with 2 each": lambda: lazy_stack([flat(2) for _ in range(5000)]),
}


def median_on_new_mounts(work: Callable[[Path], object], folder: Path, milliseconds: float, turns: int) -> float:
    def seconds() -> float:
        with mounted(folder, milliseconds) as (mount, _):
            start = time.perf_counter()
            result = work(mount)  # freed after the clock stops
            spent = time.perf_counter() - start
            del result
        return spent

    return statistics.median(seconds() for _ in range(turns))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--milliseconds", type=float, default=1, help="how long each reply is held back")
    delay = parser.parse_args().milliseconds
    row("10,000 leaves in", "`ls`", "`load_memmap`", "Ratio")
    print("|---|--:|--:|--:|")
    for name, make in LAYOUTS.items():
        with tempfile.TemporaryDirectory(dir=os.environ.get("TDSCOPE_BENCH_DIR", "/var/tmp")) as folder:
            make().memmap(folder)
            ours = median_on_new_mounts(lambda mount: cli("ls", mount), Path(folder), delay, turns=5)
            theirs = median_on_new_mounts(TensorDict.load_memmap, Path(folder), delay, turns=1)
            row(name, f"{ours:.2f} s", f"{theirs:.1f} s", f"{theirs / ours:.0f}x faster")


if __name__ == "__main__":
    main()
