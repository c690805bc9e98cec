"""What pickle, NumPy and torch have really written."""

import argparse
import collections
import dataclasses
import datetime
import gzip
import io
import pathlib
import pickle
import subprocess
import sys

import numpy as np
import pytest
import tdscope
import torch
from numpy.testing import assert_array_equal
from tensordict import LazyStackedTensorDict, TensorDict, TensorDictParams

pytestmark = pytest.mark.filterwarnings("ignore")

ARRAY = np.random.default_rng(0).standard_normal((40, 30)).astype(np.float32)
Pair = collections.namedtuple("Pair", "first second")


class Settings(dict):
    pass


@dataclasses.dataclass(slots=True)
class Slotted:
    rate: float


def nodes_of(path, **options):
    return {node.key: node for node in tdscope.open(path, **options).nodes()}


@pytest.mark.parametrize("protocol", range(6))
@pytest.mark.parametrize("opener", [open, gzip.open])
def test_a_plain_pickle_of_every_protocol(protocol, opener):
    inner = io.BytesIO()
    np.save(inner, ARRAY)
    arrays = {"c": ARRAY, "f": np.asfortranarray(ARRAY), "big": ARRAY.astype(">f8"), "few": ARRAY[0, :3]}
    arrays["turned"] = ARRAY.reshape(4, 10, 30).transpose(1, 0, 2)
    values = {"text": "größe\n\\ ✓", "scalar": np.float32(1.5), "names": np.array([["hip", "é"]]), "bytes": b"ab"}
    others = {
        "tensor": torch.from_numpy(ARRAY)[2:],
        "ragged": np.array([ARRAY[0], ARRAY[1, :5]], object),
        "records": np.array([(1, [2, 3])], [("a", "u1"), ("b", ">i4", (2,))]),
        "masked": np.ma.array([1, 2], mask=[0, 1]),
        "args": argparse.Namespace(rate=0.25, path=pathlib.Path("/a/b"), day=datetime.date(2020, 1, 2)),
        "settings": Settings(width=7),
        "pair": Pair(1, {2}),
        "queue": collections.deque([4, 5], 9),
        "file": inner.getvalue(),
    }
    with opener("a.bin", "wb") as file:
        pickle.dump(arrays | values | others, file, protocol)
    data, nodes = tdscope.open("a.bin"), nodes_of("a.bin")
    for key, expected in (arrays | {"tensor": ARRAY[2:], "file": ARRAY}).items():
        assert_array_equal(data[key][...], expected)
    assert nodes["c"].mapped == nodes["tensor"].mapped == (protocol >= 3 and opener is open)
    assert [data[key] for key in values] == [values["text"], 1.5, [["hip", "é"]], "ab"]
    assert_array_equal(data["ragged"][1], ARRAY[1, :5])
    assert_array_equal(data["records", "b"][...], [[2, 3]])
    assert_array_equal(data["masked", "mask"][...], [False, True])
    assert [data["args", name] for name in ("rate", "path", "day")] == [0.25, "/a/b", "2020-01-02"]
    assert (data["settings", "width"], data["queue", "1"]) == (7, 5)
    classes = [nodes[key].class_.rpartition(".")[2] for key in ("args", "settings", "pair")]
    assert classes == ["Namespace", "Settings", "Pair"]
    assert {node.kind for node in nodes.values()} == {"dict", "tensor", "jagged", "value"}


def test_slots_object_arrays_and_pickles_in_a_row():
    np.save("a.npy", {"x": ARRAY, "slotted": Slotted(0.5)})
    assert_array_equal(tdscope.open("a.npy")["x"][...], ARRAY)
    assert tdscope.open("a.npy")["slotted", "rate"] == 0.5
    pathlib.Path("log.pkl").write_bytes(b"".join(pickle.dumps({"x": ARRAY + step}) for step in range(3))[:-9])
    assert_array_equal(tdscope.open("log.pkl")["1", "x"][...], ARRAY + 1)
    assert "truncated" in nodes_of("log.pkl")["2"].error


def network():
    return torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.Sequential(torch.nn.BatchNorm1d(3)), torch.nn.LSTM(3, 2))


@pytest.mark.parametrize(
    "save",
    [
        torch.save,
        lambda module, path: torch.save(module, path, _use_new_zipfile_serialization=False),
        lambda module, path: torch.jit.script(module).save(path),
    ],
)
def test_a_module_has_the_keys_of_its_state_dict(save):
    module = network()
    save(module, "module.pt")
    data, nodes = tdscope.open("module.pt"), nodes_of("module.pt")
    assert data.keys() == list(module.state_dict())
    for key, tensor in module.state_dict().items():
        assert data[key].to_torch().equal(tensor)
        assert nodes[key].mapped
    assert nodes[()].class_.endswith(".Sequential")
    assert nodes[()].attributes["1.0.training"] is True


def test_tensors_of_other_layouts_show_their_parts():
    dense = torch.tensor([[0, 1.0], [2, 0]])
    rows = [torch.ones(2, 2), torch.zeros(3, 2)]
    saved = {
        "coo": dense.to_sparse(),
        "csc": dense.to_sparse_csc(),
        "quantized": torch.quantize_per_tensor(dense, 0.5, 3, torch.qint8),
        "by_channel": torch.quantize_per_channel(dense, torch.tensor([0.5, 1]), torch.tensor([0, 1]), 0, torch.quint8),
        "nested": torch.nested.nested_tensor(rows),
        "jagged": torch.nested.nested_tensor(rows, layout=torch.jagged),
        "meta": torch.empty(2, 3, device="meta"),
        "conjugate": torch.tensor([1j]).conj(),
    }
    torch.save(saved, "a.pt")
    data, nodes = tdscope.open("a.pt"), nodes_of("a.pt")
    assert data["coo", "indices"].to_torch().equal(saved["coo"].indices())
    assert data["csc", "row_indices"].to_torch().equal(saved["csc"].row_indices())
    assert (nodes["coo"].class_, nodes["coo"].attributes) == ("torch.sparse_coo", {"shape": [2, 2]})
    assert data["quantized", "int_repr"].to_torch().equal(saved["quantized"].int_repr())
    assert (nodes["quantized"].class_, data["quantized", "scale"]) == ("torch.qint8", 0.5)
    assert data["by_channel", "zero_point"].to_torch().tolist() == [0, 1]
    assert all(data[key][1].to_torch().equal(rows[1]) for key in ("nested", "jagged"))
    assert (nodes["meta"].shape, data["conjugate", "conj"]) == ([2, 3], True)


def test_every_class_of_tensordict(steps, mapped):
    steps.names = ["time"]
    stack = LazyStackedTensorDict(steps[0], steps[1], stack_dim_name="pair")
    saved = {"plain": steps, "packed": steps.consolidate(), "mapped": mapped, "stack": stack}
    torch.save(saved | {"params": TensorDictParams(TensorDict.from_module(network()))}, "a.pt")
    data, nodes = tdscope.open("a.pt"), nodes_of("a.pt")
    for key in ("plain", "packed", "mapped"):
        assert (data[key].to_tensordict() == steps).all()
        assert nodes[key, "observation"].mapped
    assert [nodes[key].names for key in ("plain", "packed", "stack")] == [["time"], ["time"], ["pair"]]
    assert nodes["params", "1", "0", "weight"].shape == [3]


def test_tensordict_loads_a_copy_that_has_attributes_and_names(steps):
    steps.names = ["time"]
    torch.save({"steps": steps, "stack": LazyStackedTensorDict(steps, steps), "net": torch.nn.ReLU()}, "a.pt")
    tdscope.open("a.pt").save("copy")
    assert not tdscope.open("a.pt").diff(tdscope.open("copy"))
    assert nodes_of("copy")["stack"].names == [None, "time"]
    loaded = TensorDict.load_memmap("copy")
    assert sorted(loaded.keys()) == ["net", "stack", "steps"]
    assert (loaded["steps"] == steps).all()


RANK = """
import sys, torch, torch.distributed as dist, torch.distributed.checkpoint as dcp
from torch.distributed.tensor import Replicate, Shard, distribute_tensor, init_device_mesh
dist.init_process_group("gloo", init_method=f"file://{sys.argv[2]}", rank=int(sys.argv[1]), world_size=2)
mesh = init_device_mesh("cpu", (2,))
whole = torch.arange(35.0).reshape(5, 7)
state = {name: distribute_tensor(whole, mesh, [how]) for name, how in
         (("rows", Shard(0)), ("columns", Shard(1)), ("same", Replicate()))}
dcp.save({"model": state, "run": {"step": 3}}, checkpoint_id="checkpoint")
torch.save(state, f"rank{sys.argv[1]}.pt")
dist.destroy_process_group()
"""


def test_a_distributed_checkpoint(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    ranks = [subprocess.Popen([sys.executable, "-c", RANK, rank, tmp_path / "meeting"]) for rank in "01"]
    assert [rank.wait() for rank in ranks] == [0, 0]
    whole = np.arange(35.0).reshape(5, 7)
    data = tdscope.open("checkpoint")
    for name in ("rows", "columns", "same"):
        assert_array_equal(data["model", name][1:, 2:6], whole[1:, 2:6])
    assert (data["run", "step"], nodes_of("checkpoint")["model", "same"].mapped) == (3, True)

    assert_array_equal(tdscope.open("rank1.pt")["columns"][...], whole[:, 4:])
    about = nodes_of("rank1.pt")["columns"].attributes
    assert about == {"shard_of": [5, 7], "placements": ["Shard(1)"], "mesh_coordinate": [1]}

    (tmp_path / "checkpoint/__1_0.distcp").unlink()
    assert "__1_0.distcp: is missing" in nodes_of("checkpoint")["model", "rows"].error
