"""Stores that zarr-python and h5py have written."""

import io
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import h5py
import numcodecs
import numpy as np
import pytest
import tdscope
import zarr
from numpy.testing import assert_array_equal
from PIL import Image
from zarr.codecs import BloscCodec, BytesCodec, Crc32cCodec, GzipCodec, ShardingCodec, TransposeCodec, ZstdCodec

pytestmark = pytest.mark.filterwarnings("ignore")

VALUES = np.random.default_rng(0).standard_normal((23, 7, 10)).astype(np.float32)
INDICES = [(), 5, (slice(None), 3), (slice(None, None, -2), slice(1, 6), slice(2, None, 3)), ([9, 1, 9], 2), (..., -1)]


def assert_reads(path, expected, key="x"):
    data = tdscope.open(path)
    for index in INDICES:
        assert_array_equal(data[key][index], expected[index].astype(expected.dtype.newbyteorder("=")), strict=True)
    found = data.stats(key)
    assert (found.count, found.zeros, found.max) == (expected.size, (expected == 0).sum(), np.nanmax(expected))
    assert found.mean == pytest.approx(np.nanmean(expected, dtype=np.float64))


def nodes_of(path):
    return {node.key: node for node in tdscope.open(path).nodes()}


def sharded(shape, codecs, **options):
    return {"serializer": ShardingCodec(chunk_shape=shape, codecs=codecs, **options), "compressors": None}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"compressors": None},
        {"compressors": None, "chunks": (30, 8, 12)},
        {"compressors": [GzipCodec(), Crc32cCodec()]},
        {"compressors": [Crc32cCodec(), ZstdCodec(checksum=True), GzipCodec()]},
        {"compressors": BloscCodec(cname="zstd", shuffle="bitshuffle")},
        {"serializer": BytesCodec(endian="big")},
        {"serializer": BytesCodec(endian="big"), "compressors": None},
        {"filters": [TransposeCodec(order=(1, 2, 0))]},
        {"filters": [TransposeCodec(order=(2, 0, 1)), TransposeCodec(order=(0, 2, 1))], "compressors": None},
        {"chunk_key_encoding": {"name": "v2", "separator": "."}},
        {"chunks": (2, 3, 2), "shards": (8, 6, 4)},
        {"chunks": (2, 3, 2), "shards": {"shape": (8, 6, 4), "index_location": "start"}, "compressors": None},
        {"chunks": (8, 6, 4), **sharded((4, 3, 4), [ShardingCodec(chunk_shape=(2, 3, 1))])},
        {"chunks": (8, 6, 4), **sharded((4, 3, 2), [BytesCodec()]), "compressors": GzipCodec()},
        {"chunks": (8, 4, 4), **sharded((2, 4, 2), [BytesCodec()]), "filters": [TransposeCodec(order=(1, 0, 2))]},
        {"zarr_format": 2},
        {"zarr_format": 2, "order": "F", "compressors": numcodecs.Blosc("lz4")},
        {"zarr_format": 2, "compressors": numcodecs.Zlib(), "filters": [numcodecs.Shuffle(4)]},
        {"zarr_format": 2, "compressors": numcodecs.BZ2(), "chunk_key_encoding": {"name": "v2", "separator": "/"}},
        {"zarr_format": 2, "compressors": numcodecs.LZMA(), "filters": [numcodecs.Fletcher32()]},
    ],
    ids=str,
)
@pytest.mark.parametrize("fill", [0, np.nan])
def test_zarr_whatever_its_codecs(options, fill):
    options = {"chunks": (4, 3, 5), **options}
    array = zarr.create_array("a", name="x", shape=VALUES.shape, dtype="f4", fill_value=fill, **options)
    array[:9] = VALUES[:9]
    array[20:, 2:4] = VALUES[20:, 2:4]
    assert_reads("a", array[...])
    assert_reads(shutil.make_archive("packed", "zip", "a"), array[...])


@pytest.mark.parametrize("version", [2, 3])
def test_zarr_types_and_attributes(version):
    root = zarr.open_group("a", zarr_format=version, attributes={"seed": 3})
    arrays = {
        "bool": (np.array([True, False, True]), True),
        "complex": (np.array([1j, 2, 3], np.complex64), 1 - 2j),
        "half": (np.array([1, 2, 3], np.float16), -np.inf),
        "large": (np.array([1, 2, 3], np.uint64), 2**64 - 1),
    }
    for name, (values, fill) in arrays.items():
        root.create_array(name, shape=(6,), dtype=values.dtype, chunks=(3,), fill_value=fill)[:3] = values
    root.create_array("text", shape=(6,), dtype=str, chunks=(4,), attributes={"of": "task"})[:3] = ["größe", "", "b"]
    root.create_array("fixed", data=np.array(["ab", "é"] * 3))
    root.create_array("records", data=np.array([(1, 2.5)] * 6, [("a", "u1"), ("b", "<f8")]))
    root.create_array("when", data=np.arange(6).astype("M8[s]"))
    data = tdscope.open("a")
    for name in arrays:
        assert_array_equal(data[name][...], root[name][...], strict=True)
    assert data.batch_size == (6,)
    assert (data["text"], data[1:3]["fixed"]) == (["größe", "", "b", "", "", ""], ["é", "ab"])
    assert_array_equal(data["records", "b"][...], [2.5] * 6)
    attributes = {key: node.attributes for key, node in nodes_of("a").items() if node.attributes}
    assert attributes == {(): {"seed": 3}, "text": {"of": "task"}, "when": {"dtype": "datetime64[s]"}}


def test_zarr_written_by_us_is_read_by_zarr_python(data, steps):
    data.save("copy.zarr")
    root = zarr.open_group("copy.zarr")
    assert root.attrs["__tensordict__"]["batch_size"] == [20]
    for key in ["row", "observation", "next/reward", "next/done"]:
        assert_array_equal(root[key][...], steps[tuple(key.split("/"))].numpy(), strict=True)


@pytest.mark.parametrize(
    "options",
    [
        {"chunks": (4, 3, 5)},
        {"chunks": (4, 3, 5), "maxshape": (None, None, None)},
        {"chunks": (4, 3, 5), "maxshape": (23, None, 10)},
        {"chunks": (23, 1, 1), "compression": "gzip"},
        {"chunks": (4, 3, 5), "compression": "gzip", "shuffle": True, "fletcher32": True},
        {"chunks": (4, 3, 5), "compression": "lzf", "shuffle": True},
        {"chunks": (4, 3, 5), "compression": "lzf", "dtype": ">f8"},
        {"chunks": (4, 3, 5), "compression": "lzf", "dtype": "i4", "scaleoffset": 0},
        {"chunks": (4, 3, 5), "fillvalue": 7},
        {"external": [("one.bin", 8, 800), ("two.bin", 0, 5640)]},
    ],
    ids=str,
)
@pytest.mark.parametrize("opening", [{}, {"libver": ("v110", "v110"), "userblock_size": 1 << 16}], ids=str)
def test_hdf5_whatever_its_layout(options, opening):
    with h5py.File("a.h5", "w", **opening) as file:
        array = file.create_dataset("x", VALUES.shape, **{"dtype": "f4", **options})
        array[:3] = 10 * VALUES[:3]
        array[20:, 5:] = 10 * VALUES[20:, 5:]
        expected = array[...]
    assert_reads("a.h5", expected)


def picture_bytes(shade, kind):
    file = io.BytesIO()
    Image.fromarray(np.full((12, 16, 3), shade, np.uint8)).save(file, kind)
    return np.frombuffer(file.getvalue(), np.uint8)


@pytest.mark.parametrize("options", [{}, {"chunks": (2,), "compression": "lzf"}], ids=str)
def test_hdf5_strings_records_and_rows_of_any_length(options):
    text, sequence = h5py.string_dtype(), h5py.vlen_dtype(np.int16)
    rows = [np.arange(length, dtype=np.int16) for length in (3, 0, 100_000)]
    plain = np.array([(1, [2.5, 3], b"ab")] * 3, [("a", "u1"), ("b", ">f8", (2,)), ("c", "S3")])
    mixed = np.array([(i, f"n{i}", rows[i]) for i in range(3)], [("id", "i4"), ("name", text), ("row", sequence)])
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("plain", data=plain, **options)
        file.create_dataset("mixed", data=mixed, **options)
        file.create_dataset("text", data=["a", "größe", ""], **options)
        file.create_dataset("frames", data=np.array([picture_bytes(9, "JPEG").tobytes()] * 3), **options)
        file["settings"], file["blob"] = plain[0], np.void(b"\0\1")
        ragged = file.create_dataset("rows", (3,), sequence, **options)
        ragged[0], ragged[2] = rows[0], rows[2]
        ragged.attrs.update(flag=True, box=[[1.5], [2]], names=["a", "b"], record=plain[0], empty=h5py.Empty("f"))
    data = tdscope.open("a.h5")
    assert (data.batch_size, data["settings"]["b"], data["blob"]) == ((3,), [2.5, 3], [0, 1])
    assert_array_equal(data["plain", "b"][...], plain["b"])
    assert (data["plain", "c"], data["mixed", "name"]) == (["ab"] * 3, ["n0", "n1", "n2"])
    assert data[1]["text"] == "größe"
    assert_array_equal(data["mixed", "id"][...], [0, 1, 2])
    assert_array_equal(data["frames"][1], picture_bytes(9, "JPEG"))
    for key in ["rows", ("mixed", "row")]:
        for number, row in enumerate(rows):
            assert_array_equal(data[key][number], row, strict=True)
    record = {"a": 1, "b": [2.5, 3], "c": "ab"}
    attributes = {"box": [[1.5], [2]], "empty": None, "flag": True, "names": ["a", "b"], "record": record}
    assert nodes_of("a.h5")["rows"].attributes == attributes


def write_virtual(file, name, place, dtype="f4", source="part.h5"):
    layout = h5py.VirtualLayout(VALUES.shape, dtype)
    layout[place] = h5py.VirtualSource(source, "x", VALUES.shape)[3:15]
    return file.create_virtual_dataset(name, layout, fillvalue=-1)


def test_hdf5_in_other_files(tmp_path):
    (tmp_path / "set").mkdir()
    with h5py.File("set/part.h5", "w") as file:
        file.create_dataset("x", data=VALUES, compression="lzf")
        file["group/plain"] = VALUES
        file["back"] = h5py.ExternalLink("all.h5", "/round")
    with h5py.File("set/all.h5", "w") as file:
        expected = {
            "box": write_virtual(file, "box", slice(5, 17))[...],
            "spaced": write_virtual(file, "spaced", slice(0, 23, 2))[...],
            "cast": write_virtual(file, "cast", slice(5, 17), "f8")[...],
            "linked/plain": VALUES,
            "soft": VALUES,
        }
        write_virtual(file, "lost", slice(5, 17), source="gone.h5")
        file["linked"] = h5py.ExternalLink("/where/it/once/was/part.h5", "/group")
        file["soft"] = h5py.SoftLink("/linked/plain")
        file["round"] = h5py.ExternalLink("part.h5", "/back")
    for key, values in expected.items():
        assert_reads("set/all.h5", values, key)
    nodes = nodes_of("set/all.h5")
    assert nodes["soft"].mapped
    assert "gone.h5, which is missing" in nodes["lost"].error
    assert "without end" in nodes["round"].error


SWMR_WRITER = """
import sys, h5py
with h5py.File("live.h5", "w", libver=("v110", "v110")) as file:
    rows = file.create_dataset("x", (0,), "i8", chunks=(4,), maxshape=(None,), compression="gzip")
    file.swmr_mode = True
    while line := sys.stdin.readline():
        rows.resize((int(line),))
        rows[:] = range(int(line))
        rows.flush()
        print(flush=True)
"""


def test_hdf5_while_a_swmr_writer_has_it():
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", SWMR_WRITER], stdin=pipe, stdout=pipe, text=True) as writer:
        seen = []
        for count in (3, 10, 1000):
            print(count, file=writer.stdin, flush=True)
            writer.stdout.readline()
            seen.append(tdscope.open("live.h5"))
            assert_array_equal(seen[-1]["x"][...], range(count))
        assert seen[1].stats("x").max == 9


def test_hdf5_within_a_zip_and_numbered_names():
    with h5py.File("a.h5", "w") as file:
        for number in range(12):
            file[f"demo_{number}"] = VALUES + number
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write("a.h5")
    Path("a.h5").unlink()
    assert tdscope.open("a.zip")["a.h5"].keys() == [f"demo_{number}" for number in range(12)]
    assert_reads("a.zip", VALUES + 11, ("a.h5", "demo_11"))
