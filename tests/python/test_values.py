import gc
import pickle

import numpy
import pytest
import tdscope
import torch
from support import write_ring
from tensordict import LazyStackedTensorDict, NonTensorStack, TensorDict


def test_keys_are_written_as_in_tensordict(data, steps):
    assert data.batch_size == steps.batch_size
    assert set(data.keys()) == set(steps.keys(True, True))
    for key in [("next", "reward"), "next/reward", (("next",), "reward")]:
        assert key in data
        assert data[key].to_torch().equal(steps["next", "reward"])
    assert sorted(data["next"].keys()) == ["done", "reward"]


def test_a_name_with_a_slash_comes_before_a_nested_key(tmp_path):
    numpy.savez(tmp_path / "odd.npz", **{"a.b": numpy.ones(2)})
    assert tdscope.open("odd.npz").keys() == ["a.b"]
    assert tdscope.open("odd.npz", group_dots=True)["a.b"].key == ("a", "b")


@pytest.mark.parametrize(
    "index", [3, -1, slice(2, 9, 3), slice(None, None, -1), (..., 1), (None, 4), [0, 5, 5], numpy.array([7, 1]), ()]
)
def test_indexing_is_numpys(data, steps, index):
    expected = steps["observation"].numpy()[index]
    numpy.testing.assert_array_equal(data["observation"][index], expected, strict=True)
    numpy.testing.assert_array_equal(data["observation"][index][..., None], expected[..., None], strict=True)


def test_rows_of_a_dataset_are_a_dataset(data, steps):
    part = data[5:15][::2]
    assert (part.to_tensordict() == steps[5:15][::2]).all()
    assert part.stats("row").mean == 9
    assert pickle.loads(pickle.dumps(part))["row"].to_torch().tolist() == [5, 7, 9, 11, 13]


def test_a_slice_is_the_file_and_outlives_its_dataset(mapped, tmp_path):
    values = torch.from_dlpack(tdscope.open("steps")["observation"][10:20])
    gc.collect()
    verdict = tdscope.storage(values)["tensor"]
    assert (verdict.file, verdict.offset) == (str(tmp_path / "steps/observation.memmap"), 120)
    values.zero_()
    assert mapped["observation"][10, 0] == 10


def test_dlpack_is_versioned_when_asked_and_obeys_copy(data):
    leaf = data["row"]
    assert '"dltensor"' in repr(leaf.__dlpack__())
    assert '"dltensor_versioned"' in repr(leaf.__dlpack__(max_version=(1, 0)))
    assert tdscope.storage(numpy.from_dlpack(leaf, copy=False))["tensor"].mapped
    assert not tdscope.storage(numpy.from_dlpack(leaf, copy=True))["tensor"].mapped
    with pytest.raises(BufferError, match="picked by a list"):
        numpy.from_dlpack(leaf[[1, 0, 5]], copy=False)


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "bfloat16", "float8_e5m2", "complex64"])
def test_each_dtype_arrives(dtype):
    values = torch.tensor([0, 1, 2]).to(getattr(torch, dtype))
    torch.save({"x": values}, "x.pt")
    leaf = tdscope.open("x.pt")["x"]
    assert (leaf.dtype, leaf.to_torch().dtype) == (dtype, values.dtype)
    assert leaf.to_torch().tolist() == numpy.asarray(leaf).tolist() == values.tolist()


def test_a_tensordict_stays_mapped(data, steps):
    again = data.to_tensordict()
    assert (again == steps).all()
    tdscope.assert_mapped(again)


def test_a_tensordict_keeps_stacks_jagged_leaves_and_values():
    members = [TensorDict(x=torch.full((2, size), size), batch_size=[2]) for size in (1, 3)]
    TensorDict(
        agents=LazyStackedTensorDict(*members, stack_dim=1),
        jagged=torch.nested.nested_tensor([torch.ones(2), torch.zeros(3)]),
        labels=NonTensorStack("a", "b"),
        task="lift",
        batch_size=[2],
    ).memmap("kinds")
    data = tdscope.open("kinds")
    again = data.to_tensordict()
    assert again["agents"][:, 1]["x"].equal(members[1]["x"])
    assert [part.tolist() for part in again["jagged"].unbind()] == [[1, 1], [0, 0, 0]]
    assert (again.get("labels").tolist(), again["task"]) == (["a", "b"], "lift")
    assert (data["task"], data[1]["labels"], data["jagged"][1].shape) == ("lift", "b", (3,))
    tdscope.assert_mapped(again)


def test_a_ring_stays_mapped_as_stored_and_is_copied_into_order(steps, tmp_path):
    tdscope.assert_mapped(tdscope.open(write_ring(steps, tmp_path / "ring", cursor=6)).to_tensordict())
    ring = tdscope.open("ring", oldest_first=True)
    assert ring["row"].to_torch().equal(steps["row"])
    assert ring["next"]["reward"][:3].mapped
    assert (ring[12:16].to_tensordict() == steps[12:16]).all()
    assert (ring.to_tensordict() == steps).all()


def test_unfilled_rows_are_left_out(mapped):
    data = tdscope.open("steps", length=7)
    assert (data.batch_size, data["row"].shape, data["next"].batch_size) == ((7,), (7,), (7,))
    assert data.to_tensordict()["row"].tolist() == list(range(7))
    assert data.to("ram").allocated_bytes == 7 * (8 + 12 + 4 + 1)


def test_failures_are_also_pythons_own(data):
    with pytest.raises(FileNotFoundError, match="nowhere: no such file") as missing:
        tdscope.open("nowhere")
    with pytest.raises(KeyError, match="the root has") as absent:
        data["rewards"]
    with pytest.raises(IndexError) as outside:
        data["row"][20]
    assert all(isinstance(caught.value, tdscope.Error) for caught in (missing, absent, outside))
    assert pickle.loads(pickle.dumps(missing.value)).file == missing.value.filename == "nowhere"


def test_a_damaged_leaf_leaves_the_rest_readable(mapped, tmp_path):
    (tmp_path / "steps/row.memmap").unlink()
    data = tdscope.open("steps")
    with pytest.raises(tdscope.Error, match="row.memmap"):
        data["row"]
    assert "reward" in data["next"].to_tensordict()
