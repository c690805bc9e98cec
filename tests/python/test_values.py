import gc
import pickle

import numpy
import pytest
import tdscope
import torch
from support import buffer_like_torchrls, write_ring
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


@pytest.mark.filterwarnings("ignore:The PyTorch API of nested")
def test_an_index_counts_from_the_last_filled_row_of_every_kind_of_entry():
    count, filled = 9, 6
    rows = TensorDict(x=torch.arange(count), text=NonTensorStack(*"abcdefghi"), batch_size=[count])
    rows["jagged"] = torch.nested.nested_tensor([torch.full((row % 3 + 1,), row) for row in range(count)])
    rows.memmap("rows")
    LazyStackedTensorDict(*rows.select("x").unbind(0)).memmap("stack")
    data, stack = (tdscope.open(name, length=filled) for name in ("rows", "stack"))
    for index in (slice(2, None), slice(-2, 99), slice(None, None, -2), [-1, 0]):
        wanted = numpy.arange(filled)[index].tolist()
        assert data[index]["text"] == ["abcdefghi"[row] for row in wanted]
        assert [row.tolist() for row in data["jagged"][index].to_torch()] == [[row] * (row % 3 + 1) for row in wanted]
        assert stack[index]["x"].to_torch().tolist() == data["x"][index].to_torch().tolist() == wanted
    assert (data[-1]["text"], data["jagged"][2:][-1].shape, stack[-1]["x"].item()) == ("f", (3,), 5)
    for past_the_end in (data, stack, data["x"], data["jagged"]):
        with pytest.raises(IndexError):
            past_the_end[filled]


def test_any_object_can_be_opened_and_is_taken_as_it_is_then(steps, mapped):
    mapped.unlock_()["copy"] = steps["row"].clone()
    data = tdscope.open(mapped, derive=["sum = row + copy"])
    mapped["copy"].zero_()
    assert (data.stats("sum").max, data["row"].mapped, data["copy"].mapped) == (38, True, False)
    assert [episode.length for episode in data.episodes()] == [5, 3, 12]
    assert tdscope.open(data) is data and tdscope.open(data["row"][2:]).batch_size == (18,)
    assert tdscope.open(steps.clone().memmap_())["row"][3:5].to_torch().tolist() == [3, 4]
    assert tdscope.open(buffer_like_torchrls(steps, 7, 7)).stats("row").max == 6
    with pytest.raises(TypeError, match="int is not a tensordict"):
        tdscope.open(3)


def test_an_outcome_lists_its_leaves_after_a_pickle_too(data):
    outcome = data.like("empty")
    assert pickle.loads(pickle.dumps(outcome)) == outcome
    assert [node.key for node in outcome.nodes if node.mapped] == data.keys()
