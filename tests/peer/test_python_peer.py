"""Round trips between the command line and the Python libraries that load what it writes."""

import io
import itertools
import json
import pickle
import subprocess
import tempfile
import unittest
import warnings
import zipfile
from pathlib import Path

import h5py
import numpy
import PIL.Image
import safetensors.torch
import tensordict
import torch
import zarr
from tensordict import LazyStackedTensorDict, NonTensorData, NonTensorStack, TensorDict, tensorclass

CLI = Path(__file__).resolve().parents[2] / "build/release/bin/tdscope-cli"
DTYPES = [
    "bool",
    "uint8",
    "int8",
    "uint16",
    "int16",
    "uint32",
    "int32",
    "uint64",
    "int64",
    "float8_e4m3fn",
    "float8_e4m3fnuz",
    "float8_e5m2",
    "float8_e5m2fnuz",
    "float8_e8m0fnu",
    "float16",
    "bfloat16",
    "float32",
    "float64",
    "complex32",
    "complex64",
    "complex128",
]


@tensorclass
class Labelled:
    label: torch.Tensor
    note: str


def cli(*arguments):
    done = subprocess.run([CLI, *map(str, arguments), "--json"], capture_output=True, check=False)
    if done.returncode != 1:  # it was done, with a loss that was allowed
        done.check_returncode()
    return json.loads(done.stdout)


def content(value):
    """Anything that tensordict holds, as plain values that compare with ==."""
    if isinstance(value, torch.Tensor):
        return [content(part) for part in value.unbind(0)] if value.is_nested else (value.dtype, value.tolist())
    if isinstance(value, NonTensorData | NonTensorStack):
        return value.tolist()
    if isinstance(value, LazyStackedTensorDict):
        return value.stack_dim, [content(member) for member in value.tensordicts]
    if isinstance(value, dict | TensorDict | Labelled):
        return getattr(value, "batch_size", None), {key: content(item) for key, item in value.items()}
    return value


def structure(dictionary):
    leaves = dictionary.items(include_nested=True, leaves_only=True)
    return dictionary.batch_size, {key: (value.shape, value.dtype) for key, value in leaves}


class PeerTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(warnings.catch_warnings(action="ignore"))
        torch.manual_seed(0)

    def steps(self):
        inner = {"reward": torch.randn(6, 1), "done": torch.rand(6, 1) > 0.5, "it's": torch.arange(6)}
        TensorDict({"observation": torch.randn(6, 4, 3), "next": inner}, [6]).memmap(self.folder / "steps")
        return self.folder / "steps"

    def test_loads_the_sample(self):
        cli("sample", self.folder / "sample")
        sample = TensorDict.load_memmap(self.folder / "sample")
        self.assertEqual(sample["pixels"].shape, (5000, 84, 84, 3))
        self.assertEqual(sample["next", "reward"].isnan().nonzero().tolist(), [[1337, 0]])

    def test_loads_and_writes_into_like(self):
        cli("like", self.steps(), self.folder / "like", "--from-row", 0, "--batch", "1000,4")
        like = TensorDict.load_memmap(self.folder / "like")
        self.assertEqual(structure(like), structure(TensorDict.load_memmap(self.folder / "steps")[0].expand(1000, 4)))
        like["next", "reward"][7, 1] = 2.5
        self.assertEqual(cli("show", self.folder / "like", "next/reward", "--index", "7,1")["values"], [2.5])

    def test_every_kind_survives_like_and_convert(self):
        members = [TensorDict({"ragged": torch.randn(3, width)}, [3]) for width in (2, 5)]
        entries = {
            "agents": LazyStackedTensorDict(*members, stack_dim=1),
            "tokens": torch.nested.nested_tensor([torch.arange(length) for length in (2, 4, 1)]),
            "sample": Labelled(torch.arange(3), "train", batch_size=[3]),
            "task": NonTensorData({"lr": 0.5}, batch_size=[3]),
            "nothing": TensorDict({}, [3]),
            "hollow": torch.zeros(3, 0),
        }
        TensorDict(entries, [3]).memmap(self.folder / "source")
        for command in ("like", "convert"):
            cli(command, self.folder / "source", self.folder / command)
            result = TensorDict.load_memmap(self.folder / command)
            self.assertEqual(set(result.keys()), set(entries))
            self.assertEqual(result["agents"].batch_size, (3, 2))
            self.assertEqual([len(part) for part in result["tokens"].unbind(0)], [2, 4, 1])
            self.assertEqual((result["sample"].note, result["task"]), ("train", {"lr": 0.5}))
            wanted = members[1]["ragged"] * (command == "convert")
            self.assertTrue(torch.equal(result["agents"].tensordicts[1]["ragged"], wanted))

    def test_the_python_line_of_a_plan_does_the_same(self):
        source = self.steps()
        options = [
            [],
            ["--from-row", 1, "--batch", "50,2", "--dtype", "next/reward=bfloat16", "--dtype", "observation=int8"],
            ["--key", "next", "--index", "1:4", "--select", "it's", "--batch", 9],
            ["--key", "observation", "--index", ":, 0"],
        ]
        for number, chosen in enumerate(options):
            target = self.folder / f"like {number}"
            theirs = eval(cli("like", source, target, *chosen, "--dry-run")["python"])
            cli("like", source, self.folder / f"ours {number}", *chosen)
            self.assertEqual(structure(TensorDict.load_memmap(self.folder / f"ours {number}")), structure(theirs))

    def test_python_agrees_on_what_stays_mapped(self):
        source = self.steps()
        casts = [["cpu", "--dtype", "float32", "--no-floats-only"], ["same", "--dtype", "half"]]
        for chosen in (["cpu"], ["ram"], *casts):
            report = cli("to", source, *chosen)
            moved = eval(report["python"])
            for node in (node for node in report["nodes"] if node["kind"] == "tensor"):
                leaf = moved[tuple(node["key"])]
                self.assertEqual(
                    (str(leaf.dtype), hasattr(leaf, "_filename")), ("torch." + node["dtype"], node["mapped"])
                )

    def test_casts_match_torch_bit_for_bit(self):
        spread = torch.randn(20000, dtype=torch.float64) * 2.0 ** torch.randint(-30, 30, (20000,))
        ties = torch.arange(-4096, 4096, dtype=torch.float64) / 16
        values = torch.cat([spread, ties, torch.tensor([0.0, -0.0, 1e-42, float("inf"), float("nan")])])
        for source_name in ("double", "float", "half", "bfloat16", "int64", "int32", "uint8", "bool", "complex64"):
            for name in DTYPES:
                dtype = getattr(torch, name)
                source = values.to(getattr(torch, source_name))
                if not (dtype.is_floating_point or dtype.is_complex or dtype == torch.bool):
                    whole = source.to(torch.float64)  # a float out of an integer's range is undefined in torch
                    if source.is_floating_point() or source.is_complex():
                        source = source[(whole >= torch.iinfo(dtype).min) & (whole <= torch.iinfo(dtype).max)]
                folder = self.folder / f"{source_name}-{name}"
                TensorDict({"x": source}).memmap(folder / "in")
                cli("to", folder / "in", f"disk:{folder}/out", "--dtype", name, "--no-floats-only", "--allow-loss")
                ours = torch.from_numpy(numpy.fromfile(folder / "out/x.memmap", numpy.uint8)).view(dtype)
                theirs = source.to(dtype)
                both_nan = ours.to(torch.complex128).isnan() & theirs.to(torch.complex128).isnan()
                differs = (ours.view(torch.uint8) != theirs.view(torch.uint8)).reshape(len(ours), -1).any(1)
                with self.subTest(source=source_name, target=name):
                    self.assertEqual(source[differs & ~both_nan][:3].tolist(), [])

    def test_indices_and_npy_match_numpy(self):
        source = self.steps()
        array = TensorDict.load_memmap(source)["observation"].numpy()
        for number, index in enumerate(["::-2,1", "...,None,-1", "0,:,[2,0]", "[1,5],:,[0,2]", ":,[3],1", "2,1,0"]):
            cli("export", source, "observation", "--index", index, "-o", self.folder / f"{number}.npy")
            wanted = eval(f"array[{index}]", {"array": array})
            numpy.testing.assert_array_equal(numpy.load(self.folder / f"{number}.npy"), wanted, strict=True)

    def assert_equal_values(self, ours, theirs):
        self.assertEqual(structure(ours), structure(theirs))
        self.assertTrue((ours == theirs).all())

    def test_loads_our_safetensors(self):
        cli("convert", self.steps(), self.folder / "x.safetensors")
        ours = TensorDict(safetensors.torch.load_file(self.folder / "x.safetensors"), [6]).unflatten_keys(".")
        self.assert_equal_values(ours, TensorDict.load_memmap(self.folder / "steps"))

    def test_arrays_load_in_their_libraries(self):
        tensors = {
            name: torch.arange(12).reshape(4, 3).to(getattr(torch, name))
            for name in ("bool", "uint8", "int64", "float16", "float64", "complex64")
        }
        texts = ["a", "été", "", "\U0001f600 lift"]
        TensorDict({"inner": tensors, "task": NonTensorStack(*texts)}, [4]).memmap(self.folder / "in")
        zarr.open_group(self.folder / "old.zarr", zarr_format=2)["task"] = numpy.array(texts)
        for name, load in {"a.h5": h5py.File, "a.npz": numpy.load, "a.zarr": zarr.open}.items():
            cli("convert", self.folder / "in", self.folder / name)
            ours = load(self.folder / name)
            for key, wanted in tensors.items():
                numpy.testing.assert_array_equal(ours["inner/" + key][...], wanted.numpy(), strict=True)
        cli("convert", self.folder / "old.zarr", self.folder / "new.zarr")
        self.assertEqual(zarr.open(self.folder / "new.zarr", zarr_format=2)["task"][...].tolist(), texts)
        self.assertEqual(h5py.File(self.folder / "a.h5")["task"].asstr()[...].tolist(), texts)
        self.assertEqual(numpy.load(self.folder / "a.npz")["task"].tolist(), texts)

    def test_minaris_pictures_are_decoded_as_pillow_does(self):
        files = []
        for frame in numpy.random.default_rng(0).integers(0, 256, (4, 40, 48, 3), numpy.uint8):
            PIL.Image.fromarray(frame).save(file := io.BytesIO(), "JPEG")
            files.append(file.getvalue())
        with h5py.File(self.folder / "main_data.hdf5", "w") as data:
            episode = data.create_group("episode_0")
            rows = episode.create_dataset("observations", (4,), h5py.vlen_dtype(numpy.uint8))
            for row, file in enumerate(files):
                rows[row] = numpy.frombuffer(file, numpy.uint8)
            episode.update(actions=[1, 2, 3], rewards=[0.5] * 3, terminations=[False, False, True])
        cli("episodes", self.folder / "main_data.hdf5", "--save", self.folder / "buffer")
        ours = TensorDict.load_memmap(self.folder / "buffer/storage")
        theirs = numpy.stack([PIL.Image.open(io.BytesIO(file)) for file in files])
        numpy.testing.assert_array_equal(ours["observation"].numpy(), theirs[:-1], strict=True)
        numpy.testing.assert_array_equal(ours["next", "observation"].numpy(), theirs[1:], strict=True)

    def test_what_tianshou_unpickles_is_a_pickle_of_its_classes(self):
        class Loader(pickle.Unpickler):
            def find_class(self, module, name):
                return type(name, (), {}) if module == "tianshou.data" else super().find_class(module, name)

        steps = {"rew": numpy.arange(4.0), "done": numpy.arange(4) % 2 == 1, "note": numpy.array(list("abcé"), object)}
        lists = {"_offset": [0, 2], "_lengths": [2, 2], "last_index": [1, 3]}
        state = {"_meta": steps, "_size": 0, "weight": {"_value": numpy.arange(8.0)}, "options": {"alpha": 0.5}}
        (self.folder / "a.pkl").write_bytes(pickle.dumps(state | {k: numpy.array(v) for k, v in lists.items()}))
        cli("episodes", self.folder / "a.pkl", "--pick", 1, "--same-layout", "--save", self.folder / "b.h5")
        saved = h5py.File(self.folder / "b.h5")
        tree, (part,), notes = (
            Loader(io.BytesIO(saved[key][()])).load() for key in ("weight", "buffers", "_meta/note")
        )
        self.assertEqual((type(tree).__name__, tree._bound, tree._value.tolist()), ("SegmentTree", 2, [0, 13, 6, 7]))
        self.assertEqual((part._size, part.options, part._meta.done.tolist()), (2, {"alpha": 0.5}, [False, True]))
        self.assertEqual(notes.tolist(), ["c", "é"])
        self.assertTrue(tree._value.flags.writeable)

    def test_loads_our_archive(self):
        cli("sample", self.folder / "sample")
        cli("convert", self.folder / "sample", self.folder / "x.tdz", "--index", "1400:")
        zipfile.ZipFile(self.folder / "x.tdz").extractall(self.folder / "unpacked")  # this checks each CRC
        theirs = TensorDict.load_memmap(self.folder / "sample")[1400:2000]  # its filled rows
        ours = "x.tdz" if hasattr(tensordict, "_archive") else "unpacked"  # it loads an archive since 0.14
        self.assert_equal_values(TensorDict.load_memmap(self.folder / ours), theirs)

    @unittest.skipUnless(hasattr(TensorDict, "from_zarr"), "Zarr needs tensordict 0.14")
    def test_zarr_goes_both_ways(self):
        theirs = TensorDict.load_memmap(self.steps()).clone().refine_names("time")
        theirs.update({"task": "lift", "hollow": torch.zeros(6, 0), "zeros": torch.zeros(6, dtype=torch.complex64)})
        theirs.to_zarr(self.folder / "theirs.zarr")
        cli("convert", self.folder / "theirs.zarr", self.folder / "ours.zarr")
        ours = TensorDict.from_zarr(self.folder / "ours.zarr")
        self.assertEqual(ours.names, ["time"])
        self.assertEqual(content(ours.to_tensordict()), content(theirs))

    def test_loads_a_tensorclass_written_as_a_plain_dict(self):
        Labelled(torch.arange(3), "train", batch_size=[3]).memmap(self.folder / "class")
        cli("convert", self.folder / "class", self.folder / "plain", "--plain")
        plain = TensorDict.load_memmap(self.folder / "plain")
        self.assertEqual((type(plain), plain["label"].tolist(), plain["note"]), (TensorDict, [0, 1, 2], "train"))

    def test_keeps_keys_with_spaces(self):
        TensorDict({"joint angle": torch.arange(3), "left arm": {"x y": torch.ones(3)}}, [3]).memmap(self.folder / "in")
        cli("convert", self.folder / "in", self.folder / "out")
        copy = TensorDict.load_memmap(self.folder / "out")
        self.assertEqual((copy["joint angle"].tolist(), copy["left arm", "x y"].tolist()), ([0, 1, 2], [1, 1, 1]))

    def irregular_sources(self):
        def members():
            return [TensorDict({"ragged": torch.randn(3, width), "even": torch.randn(3)}, [3]) for width in (2, 5, 1)]

        entries = {
            "stack": LazyStackedTensorDict(*members(), stack_dim=1),
            "episodes": LazyStackedTensorDict(*members(), stack_dim=0),
            "jagged": torch.nested.nested_tensor([torch.randn(length) for length in (2, 4, 1)]),
            "text": NonTensorData("reach", batch_size=[3]),
            "rows": NonTensorStack("a", "b", "c"),
            "class": Labelled(torch.arange(3), "train", batch_size=[3]),
        }
        for name, entry in entries.items():
            TensorDict({"x": torch.randn(3, 2), "odd": entry}, [3]).memmap(self.folder / name)
        return [self.folder / name for name in entries]

    def test_every_kind_of_python_line_does_the_same(self):
        scopes = [[], ["--index", "1:"], ["--index", 1], ["--select", "x", "--index", "1:"], ["--key", "odd"]]
        scopes += [["--select", "odd/0/even"], ["--key", "odd/1"], ["--key", "odd/even"]]
        actions = [
            ["convert", "{}"],
            ["convert", "{}.safetensors"],
            ["like", "{}"],
            ["like", "{}", "--batch", 7],
            ["like", "{}", "--from-row", 0, "--batch", 7],
            ["like", "{}", "--dtype", "odd=half"],
            ["like", "{}", "--dtype", "odd/0/even=half"],
            ["to", "disk:{}", "--dtype", "half", "--floats-only"],
            ["to", "ram"],
            ["to", "meta"],
            ["to", "same", "--dtype", "double"],
        ]
        ran = 0
        for number, (source, scope, action) in enumerate(itertools.product(self.irregular_sources(), scopes, actions)):
            ours, theirs = (action[1].format(self.folder / f"{who}{number}") for who in ("ours", "theirs"))
            try:
                plan = cli(action[0], source, theirs, *action[2:], *scope, "--allow-loss", "--dry-run")
            except subprocess.CalledProcessError:
                continue  # this source has no such key, or cannot take that size
            with self.subTest(source=source.name, scope=scope, action=action, line=plan["python"]):
                if not plan["python"]:
                    self.assertTrue(plan["python_differences"])
                    continue
                result = eval(plan["python"])
                ran += 1
                if ours != theirs:
                    cli(action[0], source, ours, *action[2:], *scope, "--allow-loss")
                    load = safetensors.torch.load_file if ours.endswith(".safetensors") else TensorDict.load_memmap
                    self.assertEqual(*(content(load(path.removeprefix("disk:"))) for path in (ours, theirs)))
                else:
                    self.assertEqual(list(result.batch_size), plan["nodes"][0]["shape"])
        self.assertGreater(ran, 200)
