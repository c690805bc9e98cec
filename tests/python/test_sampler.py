import itertools
import sys
from collections import Counter

import numpy
import pytest
import tdscope
import torch
from support import write_ring
from tensordict import LazyStackedTensorDict, TensorDict
from torch.utils.data import DataLoader, IterableDataset


def test_a_batch_is_whole_rows_of_the_filled_ones(mapped, steps):
    batch = next(tdscope.open("steps", length=12).sampler(6000, seed=0))
    assert isinstance(batch, TensorDict)
    assert (batch == steps[batch["row"]]).all()
    counts = Counter(batch["row"].tolist())
    assert sorted(counts) == list(range(12))
    assert all(400 < count < 600 for count in counts.values())


def test_a_seed_gives_the_same_batches_fresh_or_filled(data):
    first, second = itertools.islice(data.sampler(64, seed=3), 2)
    assert not (first == second).all()
    sampler = data.sampler(64, seed=3)
    batch = next(sampler)
    address = batch["row"].data_ptr()
    assert sampler.fill(batch) is batch
    assert (batch == second).all()
    assert batch["row"].data_ptr() == address
    assert not (next(data.sampler(64, seed=4)) == first).all()


@pytest.mark.parametrize("cursor", [0, 9])
def test_slices_lie_within_an_episode_also_across_the_wrap_point(steps, tmp_path, cursor):
    ring = tdscope.open(write_ring(steps, tmp_path / "ring", cursor))
    rows = next(ring.sampler(4000, slice_length=4, seed=0))["row"].reshape(-1, 4)
    assert (rows.diff() == 1).all()
    assert set(rows[:, 0].tolist()) == {0, 1, *range(8, 17)}


def test_slices_follow_one_environment(steps, tmp_path):
    both = torch.stack([steps, steps.clone().update({"row": steps["row"] + 100})], 1).contiguous()
    batch = next(tdscope.open(write_ring(both, tmp_path / "ring", 9)).sampler(3000, slice_length=12, seed=0))
    assert batch.batch_size == (3000,)
    assert set(map(tuple, batch["row"].reshape(-1, 12).tolist())) == {tuple(range(8, 20)), tuple(range(108, 120))}


def test_keys_choose_the_leaves_and_what_is_left_out_is_named(steps):
    steps["task"] = "lift"
    steps.memmap("steps")
    data = tdscope.open("steps")
    assert set(next(data.sampler(2, keys=["next"])).keys(True, True)) == {("next", "reward"), ("next", "done")}
    with pytest.warns(tdscope.Warning, match="task"):
        data.sampler(2)
    with pytest.raises(tdscope.Error, match="task: is not a tensor"):
        data.sampler(2, keys=["task"])
    with pytest.raises(KeyError):
        data.sampler(2, keys=["nothing"])


def test_leaves_that_are_not_mapped_are_sampled_too(steps):
    numpy.savez_compressed("packed.npz", row=steps["row"].numpy(), twice=2 * steps["row"].numpy().astype(">i4"))
    batch = next(tdscope.open("packed.npz").sampler(50))
    assert (batch["twice"] == 2 * batch["row"]).all()
    LazyStackedTensorDict(*steps.clone().unbind(0)).memmap("stack")
    batch = next(tdscope.open("stack").sampler(50))
    assert (batch == steps[batch["row"]]).all()


def test_what_cannot_be_sampled_says_why(data):
    with pytest.raises(tdscope.Error, match="no episode has 13 steps; the longest has 12"):
        data.sampler(13, slice_length=13)
    with pytest.raises(tdscope.Error, match="10 steps cannot be cut into slices of 4"):
        data.sampler(10, slice_length=4)
    with pytest.raises(tdscope.Error, match="no filled rows"):
        data[:0].sampler(1)


@pytest.mark.parametrize(
    "wrong",
    [torch.zeros(4, 3).double(), torch.zeros(4, 2), torch.zeros(3, 4).T, torch.zeros(4, 3, device="meta")],
)
def test_fill_writes_only_into_tensors_that_fit(data, wrong):
    sampler = data.sampler(4)
    with pytest.raises(tdscope.Error, match="'observation' must be"):
        sampler.fill(next(sampler).set("observation", wrong))


def test_torchs_default_device_does_not_move_a_batch(data):
    with torch.device("meta"):
        assert next(data.sampler(4))["row"].is_cpu


def test_without_tensordict_a_batch_is_a_dict_of_arrays(data, monkeypatch):
    monkeypatch.setitem(sys.modules, "tensordict", None)
    sampler = data.sampler(8, seed=0)
    batch = sampler.fill(next(sampler))
    assert batch["next", "reward"] is batch["next"]["reward"]
    numpy.testing.assert_array_equal(batch["next", "reward"][:, 0], batch["row"] / 4)


class Batches(IterableDataset):
    def __init__(self, sampler):
        self.sampler = sampler

    def __iter__(self):
        return (batch["observation"] for batch in itertools.islice(self.sampler, 2))


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_each_worker_of_a_data_loader_gets_other_batches(pendulum, start):
    sampler = pendulum.sampler(64, seed=0)
    next(sampler)  # the worker threads have started by now
    loader = DataLoader(Batches(sampler), batch_size=None, num_workers=2, multiprocessing_context=start)
    assert len({batch.numpy().tobytes() for batch in loader}) == 4
