"""Measures scans in Slurm tasks and from kept summaries, and prints the tables in docs/performance.md.

Run it after a release build as `scripts/with-slurm salloc --nodes=2 python3 bench/time_shards.py`. Each node there
has one core, and inside an allocation nothing waits in a queue. Every time is of a whole `tdscope-cli`, with the files
cached.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from array import array
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL

CLI = Path(__file__).resolve().parents[1] / "build/release/bin/tdscope-cli"
COLUMNS = 16
CORES = sorted(os.sched_getaffinity(0))


def write_leaf(folder: Path, mebibytes: int, leaves: int = 1) -> Path:
    """Noise with one spike, written an hour ago. Further leaves are links to it, and so take no more memory."""
    dice = random.Random(1)
    noise = array("f", (dice.gauss(0, 1) for _ in range(1 << 18)))
    rows = mebibytes * len(noise) // COLUMNS
    folder.mkdir()
    with (folder / "x.memmap").open("wb") as file:
        for _ in range(mebibytes):
            file.write(noise)
        file.seek(mebibytes // 3 << 20)
        file.write(array("f", [6]))
    names = ["x", *(f"x{number}" for number in range(1, leaves))]
    for name in names[1:]:
        os.link(folder / "x.memmap", folder / f"{name}.memmap")
    meta = {name: {"dtype": "torch.float32", "shape": [rows, COLUMNS]} for name in names} | {"shape": [rows]}
    (folder / "meta.json").write_text(json.dumps(meta))
    for path in folder.iterdir():
        os.utime(path, (time.time() - 3600,) * 2)
    os.sync()
    return folder


@dataclass
class Pinned:
    """The whole command on each of so many cores at once, with no Slurm. It shows what the machine's cores allow."""

    command: list[object]
    cores: int


def median_milliseconds(*works: list[object] | Pinned) -> list[float]:
    def once(work: list[object] | Pinned) -> float:
        commands = [[CLI, *work]] if isinstance(work, list) else []
        if isinstance(work, Pinned):
            commands = [["taskset", "-c", core, CLI, *work.command] for core in CORES[: work.cores]]
        start = time.perf_counter()
        running = [subprocess.Popen(list(map(str, each)), stdout=DEVNULL, stderr=DEVNULL) for each in commands]
        if any([process.wait() for process in running]):
            raise SystemExit(f"{work} failed")
        return 1000 * (time.perf_counter() - start)

    turns = [[once(work) for work in works] for _ in range(5)]
    return [statistics.median(times) for times in zip(*turns, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mib", type=int, default=12288, help="the size of the leaf, which must fit in memory")
    size = parser.parse_args().mib
    with tempfile.TemporaryDirectory(dir=os.environ.get("TDSCOPE_BENCH_DIR", "/var/tmp")) as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch + "/cache"
        large = write_leaf(Path(scratch) / "large", size)
        small = write_leaf(Path(scratch) / "small", 512)
        tiny = write_leaf(Path(scratch) / "tiny", 1)
        longer = write_leaf(Path(scratch) / "longer", size // 4, leaves=24)
        commands: list[list[object]] = [["stats", longer], ["top", large, "norm(x)"], ["prepare", large]]
        for command in commands:
            one, two, alone, both = median_milliseconds(
                [*command, "--slurm", 1], [*command, "--slurm", 2], Pinned(command, 1), Pinned(command, 2)
            )
            cells = f"{one:,.0f} ms | {two:,.0f} ms | {one / two:.2f}x | {2 * alone / both:.2f}x"
            print(f"| `{command[0]}` | {cells} |", flush=True)

        here, shared = median_milliseconds(["stats", tiny], ["stats", tiny, "--slurm", 1])
        few, many = median_milliseconds(["stats", small, "--slurm", 2], ["stats", small, "--slurm", 102])
        print(f"\nA round costs {shared - here:.0f} ms, and each further shard {(many - few) / 100:.1f} ms.\n")

        for command in [["stats", large], ["find", large, "x > 5.5"], ["top", large, "x", "-k", 1], commands[1]]:
            read, kept = median_milliseconds(command, [*command, "--reuse"])
            words = " ".join(str(word) for word in command if word != large)
            print(f"| `{words}` | {read:,.0f} ms | {kept:,.0f} ms | {read / kept:.1f}x |", flush=True)


if __name__ == "__main__":
    main()
