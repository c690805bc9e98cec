import shutil

import numpy
import pytest
import tdscope
import torch
from tensordict import LazyStackedTensorDict, MemoryMappedTensor, TensorDict, tensorclass

KEYS = ["row", "observation", ("next", "reward"), ("next", "done")]


def test_a_mapped_leaf_names_its_file_and_offset(mapped, tmp_path):
    verdicts = tdscope.storage(mapped[5:])
    assert list(verdicts) == KEYS
    assert verdicts["observation"] == tdscope.Verdict(
        True, str(tmp_path / "steps/observation.memmap"), 5 * 12, "mapped from its file"
    )
    tdscope.assert_mapped(mapped)


def test_a_class_that_claims_to_be_mapped_is_not_believed(steps):
    steps["row"] = torch.Tensor._make_subclass(MemoryMappedTensor, steps["row"])
    assert isinstance(steps["row"], MemoryMappedTensor)
    assert tdscope.storage(steps)["row"] == tdscope.Verdict(False, None, None, "lies in private memory")


def test_a_plain_tensor_over_a_mapping_is_mapped(tmp_path):
    array = numpy.memmap(tmp_path / "odd\nname \udcff", "float32", "w+", shape=(4, 3))
    verdict = tdscope.storage({"a": {"b": torch.from_numpy(array)[1:, 1]}})["a", "b"]
    assert (verdict.file, verdict.offset) == (str(tmp_path / "odd\nname \udcff"), 16)
    assert tdscope.storage(array[::-1])["tensor"].offset == 36


def test_a_cast_that_silently_replaces_a_mapped_leaf_is_reported(mapped):
    mapped.unlock_()
    with pytest.warns(tdscope.Warning, match="'next', 'reward'") as warned, tdscope.watch(mapped) as report:
        mapped["observation"] = mapped["observation"].to(torch.float32)  # it has that dtype, so nothing is copied
        mapped["next", "reward"] = mapped["next", "reward"].to(torch.float64).to(torch.float32)
        mapped["added"] = torch.zeros(20)
        del mapped["row"]
    assert (report.unmapped, report.removed) == ([("next", "reward")], ["row"])
    assert "lies in private memory" in report._repr_html_()
    assert warned[0].filename == __file__
    with pytest.raises(AssertionError, match=r"2 of 4 leaves\n  \('next', 'reward'\): .*\n  'added'"):
        tdscope.assert_mapped(mapped)


def test_the_hidden_cast_of_a_dict_with_a_device_is_reported(mapped):
    moved = TensorDict(batch_size=[20], device="meta")
    holder = {"row": mapped["row"]}
    with pytest.warns(tdscope.Warning), tdscope.watch(holder) as report:
        moved["row"] = holder["row"]
        holder["row"] = moved["row"]
    assert report.unmapped == ["row"]


def test_writing_in_place_keeps_the_mapping(mapped):
    with tdscope.watch(mapped) as report:
        mapped.update_(mapped.clone())
    assert report.unmapped == []


def test_each_kind_of_memory_has_its_reason(steps, mapped, tmp_path):
    shutil.rmtree(tmp_path / "steps")
    verdicts = tdscope.storage(
        {
            "deleted": mapped["row"],
            "temporary": steps.memmap()["row"],
            "shared": torch.zeros(3).share_memory_(),
            "meta": torch.zeros(3, device="meta"),
            "sparse": torch.eye(3).to_sparse(),
            "empty": torch.zeros(0),
        }
    )
    assert [key for key, verdict in verdicts.items() if verdict.mapped] == ["deleted", "temporary", "empty"]
    assert {verdict.file for verdict in verdicts.values()} == {None}
    assert "deleted" in verdicts["deleted"].reason
    assert verdicts["shared"].reason == "lies in shared memory"
    assert "meta" in verdicts["meta"].reason


def test_a_private_mapping_says_when_it_has_been_written(tmp_path):
    torch.save({"weight": torch.ones(5000)}, tmp_path / "weights.pt")
    weights = torch.load(tmp_path / "weights.pt", mmap=True)
    assert tdscope.storage(weights)["weight"].reason == "mapped from its file, copy-on-write"
    weights["weight"][0] = 2
    assert "has written" in tdscope.storage(weights)["weight"].reason


def test_stacks_classes_and_modules_have_tensordicts_keys(mapped):
    @tensorclass
    class Step:
        row: torch.Tensor
        note: str

    stack = LazyStackedTensorDict(mapped[0], mapped[1].clone().update({"row": mapped["row"][1]}))
    assert {key: verdict.mapped for key, verdict in tdscope.storage(stack).items()} == {k: k == "row" for k in KEYS}
    assert list(tdscope.storage(Step(mapped["row"], "text", batch_size=[20]))) == ["row"]
    assert list(tdscope.storage(torch.nn.Sequential(torch.nn.Linear(1, 1)))) == ["0.weight", "0.bias"]


def test_what_holds_no_tensors_is_refused():
    with pytest.raises(TypeError, match="int is not a tensordict"):
        tdscope.assert_mapped(3)
    loop = {}
    loop["again"] = loop
    with pytest.raises(tdscope.Error, match="holds itself"):
        tdscope.storage(loop)
