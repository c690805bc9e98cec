"""Measures the table of speed targets in docs/performance.md, and prints it as Markdown.

Run it with a Python that has tensordict, after a release build. Every row is measured in turns with its floor or
peer. tdscope is timed as a whole process wherever Python is the peer, and Python only after its imports.
"""

import argparse
import json
import os
import resource
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from tensordict import TensorDict

PROGRAMS = Path(__file__).resolve().parent.parent / "build/release/bin"
MIB = 1 << 20
Work = Callable[[], object]

OTHER_DTYPES = ("float64", "float16", "bfloat16", "int64", "int32", "uint8", "bool")
FLOOR_ROWS = {
    "statistics/float32": ("statistics, float32", "1.2x the read floor"),
    **{f"statistics/{dtype}": (f"statistics, {dtype}", "2x") for dtype in OTHER_DTYPES},
    "histogram/float32": ("histogram of float32, given its range", "1.5x"),
    "column/1_of_16/float32": ("statistics of one column of 16", "3x"),
    "column/1_of_256/float32": ("statistics of one column of 256", "3x"),
    "channel_statistics/4_channels/float32": ("statistics for each of 4 channels", "1.5x"),
    "channel_statistics/256_channels/float32": ("statistics for each of 256 channels", "1.5x"),
    "statistics/cold_disk": ("statistics, float32, from a cold disk", "1.2x a sequential read"),
    "statistics/sparse_1TiB": ("statistics of 1 TiB with 100 MiB written", "1 s"),
}


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def median_seconds(*works: Work, rounds: int = 9, tidy: Work = os.sync) -> list[float]:
    def seconds(work: Work) -> float:
        start = time.perf_counter()
        result = work()  # freed after the clock stops
        spent = time.perf_counter() - start
        del result
        tidy()
        return spent

    turns = [[seconds(work) for work in works] for _ in range(rounds)]
    return [statistics.median(times) for times in zip(*turns, strict=True)]


def cli(*arguments: object) -> None:
    subprocess.run([PROGRAMS / "tdscope-cli", *map(str, arguments)], stdout=subprocess.DEVNULL, check=True)


def peak_mib(*arguments: object) -> float:
    """The command's largest resident set, mapped pages included. GNU time starts it, or ours would count too."""
    command = ["time", "-f", "%M", str(PROGRAMS / "tdscope-cli"), *map(str, arguments)]
    return int(subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True).stderr) / 1024


def beside_peer(work: str, target: str, ours: float, theirs: float) -> None:
    row(work, target, f"{ours * 1000:,.0f} ms", f"{theirs * 1000:,.0f} ms", f"{theirs / ours:.1f}x faster")


def floor_rows() -> None:
    pattern = "^(" + "|".join(FLOOR_ROWS) + ")/"
    command = [str(PROGRAMS / "tdscope-bench"), f"--benchmark_filter={pattern}", "--benchmark_format=json"]
    cases = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["benchmarks"]
    by_name = {case["name"].split("/iterations")[0]: case for case in cases}
    for name, (work, target) in FLOOR_ROWS.items():
        ratio, floor = by_name[name]["x_floor"], by_name[name]["floor_ms"]
        row(work, target, f"{ratio * floor:,.0f} ms", f"{floor:,.0f} ms", f"{ratio:.2f}x")


def write_dict(folder: Path, leaves: int, values: int, repeats: int = 1) -> Path:
    """A memmap folder of float32 noise."""
    folder.mkdir(parents=True)
    noise = np.random.default_rng(1).standard_normal(values, dtype=np.float32)
    entry = {"device": "cpu", "shape": [values * repeats], "dtype": "torch.float32", "is_nested": False}
    meta: dict[str, object] = {f"leaf{i}": entry for i in range(leaves)}
    for name in meta:
        with (folder / f"{name}.memmap").open("wb") as file:
            for _ in range(repeats):
                file.write(noise.data)
    meta |= {"shape": [], "device": "cpu", "_type": "<class 'tensordict._td.TensorDict'>"}
    (folder / "meta.json").write_text(json.dumps(meta))
    return folder


def write_stack(folder: Path, members: int) -> Path:
    for member in range(members):
        write_dict(folder / str(member), 2, 1024)
    meta = {"_type": "<class 'tensordict._lazy.LazyStackedTensorDict'>", "stack_dim": 0}
    (folder / "meta.json").write_text(json.dumps(meta))
    return folder


def statistics_rows(scratch: Path) -> None:
    folder = write_dict(scratch / "large", 1, 16 * MIB, 32)

    def in_numpy() -> object:
        x = np.memmap(folder / "leaf0.memmap", np.float32, "r")
        counts = [np.count_nonzero(found(x)) for found in (np.isnan, np.isinf, np.logical_not)]
        return counts, x.min(), x.max(), x.mean(), x.std()

    def in_torch() -> object:
        x = torch.from_file(str(folder / "leaf0.memmap"), size=512 * MIB, dtype=torch.float32)
        counts = [torch.count_nonzero(found(x)) for found in (torch.isnan, torch.isinf, torch.logical_not)]
        return counts, x.min(), x.max(), x.mean(), x.std()

    ours, *peers = median_seconds(lambda: cli("stats", folder), in_numpy, in_torch, rounds=5)
    for name, theirs in zip(("NumPy", "torch"), peers, strict=True):
        beside_peer(f"`stats` of float32, beside {name}", "25x faster", ours, theirs)
    shutil.rmtree(folder)


def like_rows(scratch: Path) -> None:
    many = scratch / "many"
    TensorDict({f"leaf{i}": torch.randn(256, 4) for i in range(10_000)}, [256]).memmap(many)
    loaded = TensorDict.load_memmap(many)

    def fresh() -> str:
        return tempfile.mkdtemp(dir=scratch)

    times = median_seconds(lambda: cli("like", many, fresh()), lambda: loaded.memmap_like(fresh()), rounds=5)
    beside_peer("`like` of 10,000 leaves, beside `memmap_like`; only tdscope flushes and checks", "4x faster", *times)


def window_rows(scratch: Path) -> None:
    """`tdscope PATH` returns once the tree is painted."""
    own = {name: str(scratch) for name in ("XDG_CONFIG_HOME", "XDG_RUNTIME_DIR")}
    environment = os.environ | own | ({} if "DISPLAY" in os.environ else {"QT_QPA_PLATFORM": "offscreen"})

    def window(*arguments: object) -> None:
        subprocess.run([PROGRAMS / "tdscope", *map(str, arguments)], env=environment, check=True)

    def close() -> None:
        window("--quit")
        time.sleep(0.5)

    cli("sample", scratch / "sample")
    for name, work in (("sample", "the sample"), ("many", "10,000 leaves")):
        (seconds,) = median_seconds(lambda path=scratch / name: window(path), tidy=close)  # type: ignore[misc]
        row(f"start to the painted tree of {work}", "300 ms", f"{seconds * 1000:.0f} ms", "", "")


def growth_row(work: str, small: Path, large: Path) -> None:
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, before[1]))
    times = median_seconds(lambda: cli("stats", large), lambda: cli("stats", small), rounds=3)
    peaks = [peak_mib("stats", folder) for folder in (large, small)]
    resource.setrlimit(resource.RLIMIT_NOFILE, before)
    both = [f"{seconds * 1000:,.0f} ms, {peak:.0f} MiB" for seconds, peak in zip(times, peaks, strict=True)]
    ratios = f"{times[0] / times[1]:.1f}x the time, {peaks[0] / peaks[1]:.1f}x the memory"
    row(f"`stats` of {work}, beside a tenth", "linear, under `ulimit -n 256`", *both, ratios)


def beyond_memory_row(scratch: Path) -> None:
    gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") * 5 // 4 >> 30
    peak = peak_mib("stats", write_dict(scratch / "huge", 1, 16 * MIB, 16 * gib))
    row(f"`stats` of {gib} GiB, which is more than memory", "bounded", f"{peak:.0f} MiB resident", "", "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beyond-memory", action="store_true", help="also write and scan a leaf larger than memory")
    arguments = parser.parse_args()
    row("Work", "Target", "tdscope", "Floor or peer", "Ratio")
    print("|---|---|--:|--:|--:|")
    floor_rows()
    with tempfile.TemporaryDirectory(dir=os.environ.get("TDSCOPE_BENCH_DIR", "/var/tmp")) as folder:
        scratch = Path(folder)
        statistics_rows(scratch)
        like_rows(scratch)
        window_rows(scratch)
        growth_row("100,000 leaves", *(write_dict(scratch / f"d{count}", count, 1024) for count in (10_000, 100_000)))
        growth_row("a stack of 10,000", *(write_stack(scratch / f"s{count}", count) for count in (1000, 10_000)))
        if arguments.beyond_memory:
            beyond_memory_row(scratch)


if __name__ == "__main__":
    main()
