"""Times tdscope-cli beside Python tensordict on the same folders, taking turns.

Run it with a Python that has tensordict, after a release build. tdscope is timed as a whole process, and flushes what
it writes; Python is timed after its imports, and does not flush.
"""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import torch
from tensordict import TensorDict

CLI = Path(__file__).resolve().parent.parent / "build/release/bin/tdscope-cli"
ROUNDS = 5


def seconds(work: Callable[[int], object], turn: int) -> float:
    os.sync()  # so that neither side pays for the other's writes
    start = time.perf_counter()
    work(turn)
    return time.perf_counter() - start


def compare(name: str, ours: Callable[[int], object], theirs: Callable[[int], object]) -> None:
    pairs = [(seconds(ours, turn), seconds(theirs, turn)) for turn in range(ROUNDS)]
    mine, peer = (statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"{name}: tdscope {mine:.3f} s, Python {peer:.3f} s, {peer / mine:.1f}x")


def cli(*arguments: object) -> None:
    subprocess.run([str(CLI), *map(str, arguments)], stdout=subprocess.DEVNULL, check=True)


def main() -> None:
    with tempfile.TemporaryDirectory(dir=os.environ.get("TDSCOPE_BENCH_DIR", "/var/tmp")) as scratch:
        many = f"{scratch}/many"
        TensorDict({f"leaf{i}": torch.randn(256, 4) for i in range(10_000)}, [256]).memmap(many)
        compare("list 10,000 leaves", lambda _: cli("ls", many), lambda _: TensorDict.load_memmap(many))
        loaded = TensorDict.load_memmap(many)
        compare(
            "like 10,000 leaves",
            lambda turn: cli("like", many, f"{scratch}/ours{turn}"),
            lambda turn: loaded.memmap_like(f"{scratch}/theirs{turn}"),
        )


if __name__ == "__main__":
    main()
