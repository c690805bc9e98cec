"""Times moving, scanning and sampling on cuda:0, beside the link and the peers. Prints a Markdown table.

It needs the Python package, a torch that sees a GPU, tensordict, TorchRL and safetensors, and 11 GiB in
TDSCOPE_BENCH_DIR. The sides take turns, and each figure is a median.
"""

import os
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import tdscope
import torch
from safetensors.torch import load_file, save_file
from tensordict import TensorDict
from time_sampler import BATCH, filled_storage, small_rows
from torchrl.data import ReplayBuffer

BYTES = 4 << 30
GPU = "cuda:0"
Work = Callable[[], object]


def seconds_of(*works: Work, turns: int = 5, calls: int = 1) -> list[float]:
    """For one call of each, until the GPU has finished. Neither the first turn counts, nor freeing the result."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(turns + 1):
        for work, own in zip(works, times, strict=True):
            start = time.perf_counter()
            for _ in range(calls):
                result = work()
            torch.cuda.synchronize()
            own.append((time.perf_counter() - start) / calls)
            del result
    return [statistics.median(own[1:]) for own in times]


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def rate(seconds: float) -> str:
    return f"{BYTES / seconds / 1e9:.1f} GB/s"


def moved(path: str, device: str = GPU, dtype: str | None = None) -> object:
    result = tdscope.open(path).to(device, dtype=dtype).dataset
    assert result is not None
    return result.to_tensordict()


def moved_by_tensordict(path: str, **options: object) -> object:
    return TensorDict.load_memmap(path).to(GPU, **options)


def compare_uploads(folder: str) -> None:
    pinned, values = torch.empty(BYTES // 4, pin_memory=True), torch.randn(BYTES // 4, device=GPU)
    down, up = seconds_of(partial(pinned.copy_, values, True), partial(values.copy_, pinned, True))
    for count in (1, 256):
        path, leaves = f"{folder}/{count}", {str(i): leaf for i, leaf in enumerate(pinned.chunk(count))}
        TensorDict(leaves).memmap(path, num_threads=8)
        os.sync()
        own, cast, *peers = seconds_of(
            partial(moved, path),
            partial(moved, path, dtype="bfloat16"),
            partial(moved_by_tensordict, path),
            partial(moved_by_tensordict, path, non_blocking_pin=True, num_threads=8),
        )
        title = f"upload 4 GiB in {count} {'leaf' if count == 1 else 'leaves'}"
        row(title, "80% of the link", rate(own), f"link {rate(up)}; tensordict {rate(min(peers))}", f"{up / own:.0%}")
        row("the same, as bfloat16", "no slower", rate(cast), f"no cast {rate(own)}", f"{cast / own:.2f}x the time")

    (locking,) = seconds_of(partial(moved, path, "cuda-mapped:0"))
    in_place: Any = moved(f"{folder}/1", "cuda-mapped:0")
    (reading,) = seconds_of(in_place["0"].sum)
    row("`cuda-mapped:0` of the 256 leaves", "", f"{locking * 1e3:.0f} ms", "", "")
    row("a kernel reads the one leaf in its file", "", rate(reading), f"link {rate(up)}", f"{up / reading:.0%}")
    (scan,) = seconds_of(lambda: tdscope.open(values).stats())
    row("statistics of a leaf on the GPU", "70% of the link", rate(scan), f"link {rate(down)}", f"{down / scan:.0%}")


def compare_small_leaves(file: str) -> None:
    save_file({f"leaf{i}": torch.randn(32, 32) for i in range(10_000)}, file)
    own, peer = seconds_of(partial(moved, file), partial(load_file, file, GPU), turns=9)
    cells = f"{own * 1e3:.0f} ms", f"safetensors {peer * 1e3:.0f} ms", f"{peer / own:.1f}x as fast"
    row("upload 10,000 leaves of 4 KiB", "2x safetensors", *cells)


def compare_batches(title: str, rows: TensorDict, folder: str) -> None:
    storage = filled_storage(rows, folder)
    sampler = tdscope.open(folder, length=len(storage), cursor=0).sampler(BATCH, device=GPU)
    buffer = ReplayBuffer(storage=storage, batch_size=BATCH)
    own, peer = seconds_of(sampler.__next__, lambda: buffer.sample().to(GPU), turns=9, calls=300)
    cells = f"{own * 1e3:.3f} ms", f"TorchRL {peer * 1e3:.2f} ms", f"{peer / own:.1f}x as fast"
    row(f"{BATCH} rows to the GPU: {title}", "6x TorchRL", *cells)


def main() -> None:
    print(f"{torch.cuda.get_device_name(GPU)}, {os.cpu_count()} cores, torch {torch.__version__}\n")
    print("| Work | Target | tdscope | Peer or floor | Ratio |\n|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory(dir=os.environ.get("TDSCOPE_BENCH_DIR", "/var/tmp")) as scratch:
        compare_uploads(scratch)
        compare_small_leaves(f"{scratch}/small.safetensors")
        compare_batches("small", small_rows(1_000_000), f"{scratch}/rows")
        frames = torch.randint(255, (20_000, 4, 84, 84), dtype=torch.uint8)
        pixels = TensorDict(pixels=frames, next={"pixels": frames}, batch_size=[len(frames)])
        compare_batches("pixels", pixels, f"{scratch}/pixels")


if __name__ == "__main__":
    main()
