import pytest
import tdscope
import torch
from tensordict import TensorDict


def test_a_loss_of_data_raises_unless_it_is_allowed(mapped, tmp_path):
    (tmp_path / "steps/row.memmap").write_bytes(b"cut")
    data = tdscope.open("steps")
    writes = {
        "copy.h5": lambda **how: data.save("copy.h5", **how),
        "moved": lambda **how: data.to("disk:moved", **how),
        "blank": lambda **how: data.like("blank", **how),
        "kept": lambda **how: data.save_episodes("kept", [0], **how),
    }
    for name, write in writes.items():
        with pytest.raises(tdscope.Error, match=r"(?s)damaged entries: row.*allow_loss=True"):
            write()
        assert not (tmp_path / name).exists()
        with pytest.warns(tdscope.Warning, match="loses damaged entries: row"):
            write(allow_loss=True)
        assert (tmp_path / name).exists()


def test_a_floating_dtype_is_for_the_floating_leaves():
    TensorDict(id=torch.tensor([3001]), x=torch.ones(1)).memmap("ids")
    data = tdscope.open("ids")
    assert [node.dtype for node in data.to("ram", dtype="float16").nodes[1:]] == ["int64", "float16"]
    with pytest.warns(tdscope.Warning):
        plan = data.to("ram", dtype="float16", floats_only=False, dry_run=True)
    assert [(loss["key"], loss["kind"]) for loss in plan.losses] == [(["id"], "data")]
    assert "3001 would become 3000" in plan.error


def test_saved_episodes_get_their_capacity_and_the_python_that_loads_them(data):
    python = data.save_episodes("kept", [1], capacity=100)
    assert "LazyMemmapStorage(100, ndim=1" in python
    assert TensorDict.load_memmap("kept/storage")["row"][:4].tolist() == [5, 6, 7, 0]
    assert len(tdscope.open("kept")) == 3
