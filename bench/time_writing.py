"""Times `convert` beside a flushed cp, and beside each format's own Python library. Prints a Markdown table.

It needs a release build, tensordict, h5py, zarr and safetensors. The peers start from arrays in memory, and are timed
with no start of Python; tdscope is timed as a whole command. All take turns and flush, and each figure is a median.
"""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import h5py
import safetensors.torch
import torch
import zarr
from tensordict import TensorDict

CLI = Path(__file__).resolve().parents[1] / "build/release/bin/tdscope-cli"
ROUNDS = 9
ROWS = int(os.environ.get("TDSCOPE_BENCH_MIB", "2048")) * 64  # of 16 KiB
Arrays = dict[str, torch.Tensor]


def with_h5py(arrays: Arrays, path: Path) -> None:
    with h5py.File(path, "w") as file:
        for name, values in arrays.items():
            file[name] = values.numpy()


def with_zarr(arrays: Arrays, path: Path) -> None:
    group = zarr.open_group(path, mode="w")
    for name, values in arrays.items():
        group.create_array(name, data=values.numpy(), chunks=values.shape, compressors=None)


def with_safetensors(arrays: Arrays, path: Path) -> None:
    safetensors.torch.save_file(arrays, path)


def with_cp(_arrays: Arrays, path: Path) -> None:
    subprocess.run(["cp", "-r", "--reflink=never", path.with_name("source"), path], check=True)


def with_tdscope(_arrays: Arrays, path: Path) -> None:
    subprocess.run([CLI, "convert", path.with_name("source"), path], check=True, capture_output=True)


def seconds_of(write: Callable[[Arrays, Path], None], arrays: Arrays, path: Path) -> float:
    os.sync()
    start = time.perf_counter()
    write(arrays, path)
    os.sync()
    seconds = time.perf_counter() - start
    (shutil.rmtree if path.is_dir() else os.remove)(path)
    return seconds


def main() -> None:
    arrays = {
        "pixels": torch.randint(0, 256, (ROWS, 64, 64, 3), dtype=torch.uint8),
        "observation": torch.randn(ROWS, 1000),
        "action": torch.randn(ROWS, 23),
        "reward": torch.randn(ROWS, 1),
    }
    peers = {"": with_cp, ".h5": with_h5py, ".zarr": with_zarr, ".safetensors": with_safetensors}
    with tempfile.TemporaryDirectory(dir=os.environ.get("TDSCOPE_BENCH_DIR", "/var/tmp")) as folder:
        source = Path(folder, "source")
        TensorDict(arrays, [ROWS]).memmap(source)
        print("| Output | Source | tdscope | Peer | | Peer over tdscope |\n|---|---|--:|--:|---|--:|")
        for suffix, peer, age in [("", with_cp, 1), *((suffix, peer, 3600) for suffix, peer in peers.items())]:
            ours, theirs = [], []
            for _ in range(ROUNDS):
                for file in source.iterdir():
                    os.utime(file, (time.time() - age,) * 2)
                ours.append(seconds_of(with_tdscope, arrays, Path(folder, "copy" + suffix)))
                theirs.append(seconds_of(peer, arrays, Path(folder, "copy" + suffix)))
            own, other = statistics.median(ours), statistics.median(theirs)
            state, name = "just written" if age == 1 else "at rest", peer.__name__.removeprefix("with_")
            print(f"| {suffix or 'folder'} | {state} | {own:.2f} s | {other:.2f} s | {name} | {other / own:.2f}x |")


if __name__ == "__main__":
    main()
