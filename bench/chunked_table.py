"""Measures `stats` of 1 GB in chunked and compressed stores, and prints the table in docs/performance.md.

Run it with a Python that has h5py, zarr and tensordict, after a release build. tdscope is timed as a whole process that
computes the statistics. The peer only opens the store and reads the array, after its imports. They take turns, and the
files are in the page cache.
"""

import argparse
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

import h5py
import numpy as np
import zarr
from numpy.typing import NDArray
from speed_table import cli, median_seconds, peak_mib, row
from zarr.codecs import BloscCodec, GzipCodec, TransposeCodec

ROWS, COLUMNS = 250_000, 1000
Values: TypeAlias = NDArray[np.float32]


@dataclass
class Store:
    title: str
    peer: str
    name: str
    write: Callable[[Path, Values], object]
    read: Callable[[Path], object]


def read_hdf5(path: Path) -> object:
    with h5py.File(path) as file:
        return file["x"][...]


def in_hdf5(title: str, **options: object) -> Store:
    def write(path: Path, values: Values) -> None:
        with h5py.File(path, "w") as file:
            file.create_dataset("x", data=values, **options)

    return Store(f"HDF5, {title}", "h5py", "data.h5", write, read_hdf5)


def in_zarr(title: str, **options: object) -> Store:
    def write(path: Path, values: Values) -> None:
        zarr.create_array(path, name="x", data=values, **options)

    return Store(f"Zarr, {title}", "zarr-python", "data.zarr", write, lambda path: zarr.open_array(path / "x")[...])


def in_npz(title: str, save: Callable[..., None], order: Literal["C", "F"]) -> Store:
    def write(path: Path, values: Values) -> None:
        save(path, x=np.asarray(values, order=order))

    return Store(f"`.npz`, {title}", "NumPy", "data.npz", write, lambda path: np.load(path)["x"])


def stores() -> Iterator[Store]:
    yield in_hdf5("gzip, h5py's own chunks", compression="gzip")
    yield in_hdf5("gzip and shuffle, 256 rows", compression="gzip", shuffle=True, chunks=(256, COLUMNS))
    yield in_hdf5("gzip, one row", compression="gzip", chunks=(1, COLUMNS))
    yield in_hdf5("gzip, one column", compression="gzip", chunks=(ROWS, 1))
    yield in_hdf5("LZF, h5py's own chunks", compression="lzf")
    yield in_hdf5("plain, h5py's own chunks", chunks=True)
    yield in_zarr("zstd, zarr-python's own chunks")
    yield in_zarr("zstd, one column", chunks=(ROWS, 1))
    yield in_zarr("zstd, transposed", chunks=(1000, COLUMNS), filters=[TransposeCodec(order=(1, 0))])
    yield in_zarr("zstd, in shards", chunks=(250, 250), shards=(25_000, COLUMNS))
    yield in_zarr("zstd, one chunk", chunks=(ROWS, COLUMNS))
    yield in_zarr("gzip, 1,000 rows", chunks=(1000, COLUMNS), compressors=GzipCodec())
    yield in_zarr("blosc, 1,000 rows", chunks=(1000, COLUMNS), compressors=BloscCodec(cname="lz4"))
    yield in_zarr("plain, one chunk", chunks=(ROWS, COLUMNS), compressors=None)
    yield in_npz("compressed", np.savez_compressed, "C")
    yield in_npz("compressed, Fortran order", np.savez_compressed, "F")
    yield in_npz("Fortran order", np.savez, "F")


def measure(store: Store, path: Path) -> None:
    ours, theirs = median_seconds(lambda: cli("stats", path), lambda: store.read(path), rounds=3)
    (one_row,) = median_seconds(lambda: cli("stats", path, "x", "--index", ROWS // 2), rounds=3)
    times = [f"{seconds * 1000:,.0f} ms" for seconds in (ours, theirs, one_row)]
    ratio = f"{theirs / ours:.1f}x {store.peer}"
    row(store.title, times[0], times[1], ratio, f"{peak_mib('stats', path):.0f} MiB", times[2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="measure the rows whose title has this text")
    parser.add_argument("--keep", type=Path, help="a folder in which the stores stay for the next run")
    arguments = parser.parse_args()
    # Noise with 10 bits of mantissa, which packs to about half, as measurements do.
    values = np.random.default_rng(1).standard_normal((ROWS, COLUMNS), np.float32).astype(np.float16).astype(np.float32)
    row("Store", "`stats`", "Peer's read", "Faster than", "Resident", "One row")
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory(dir=os.environ.get("TDSCOPE_BENCH_DIR", "/var/tmp")) as scratch:
        for number, store in enumerate(stores()):
            if arguments.only not in store.title:
                continue
            folder = (arguments.keep or Path(scratch)) / str(number)
            if not folder.exists():
                folder.mkdir(parents=True)
                store.write(folder / store.name, values)
            measure(store, folder / store.name)
            if not arguments.keep:
                shutil.rmtree(folder)


if __name__ == "__main__":
    main()
