"""Steps and files as other libraries store them."""

import bz2
import collections
import json
import lzma
import pickle
import struct
from pathlib import Path

import h5py
import joblib
import numpy as np
import pytest
import tdscope
import torch
from numpy.testing import assert_array_equal

Transition = collections.namedtuple("Transition", "state action reward next_state done")


def episodes_of(path, **options):
    return [
        (each.length, each.return_, each.ending, each.may_lack_start) for each in tdscope.open(path).episodes(**options)
    ]


def errors_of(path):
    return [each.message for each in tdscope.open(path).check() if each.severity == "error"]


def test_stable_baselines_has_no_step_at_its_cursor_when_it_saves_memory():
    column = np.arange(6.0)[:, None]
    buffer = {"observations": column[..., None], "actions": column[..., None], "rewards": column, "dones": column == 4}
    torch.save({**buffer, "pos": 2, "full": True, "optimize_memory_usage": True}, "buffer.pt")
    assert episodes_of("buffer.pt") == [(2, 3 + 4, "done", True), (3, 5 + 0 + 1, "unfinished", False)]
    assert tdscope.open("buffer.pt").stats("rewards").count == 5


def test_each_full_ring_of_tianshous_vector_buffer_may_lack_a_start():
    steps = {"rew": np.ones(6), "act": np.ones(6), "terminated": np.arange(6) % 3 == 2, "truncated": np.zeros(6, bool)}
    counters = {"_offset": np.array([0, 3]), "_lengths": np.array([2, 3]), "last_index": np.array([1, 3]), "_size": 5}
    torch.save({"_meta": steps, **counters}, "buffer.pt")
    assert [(each[0], each[3]) for each in episodes_of("buffer.pt")] == [(2, False), (2, True), (1, False)]


def test_d3rlpy_2_terminates_only_its_last_step():
    with h5py.File("data.h5", "w") as file:
        file.update(num_episodes=1, observations_0=np.ones((3, 2)), actions_0=np.ones(3), rewards_0=np.ones(3))
        file["terminated_0"] = True
    assert tdscope.open("data.h5").find("terminated").rows == [[2]]


def test_a_chunk_of_dreamer_may_begin_within_an_episode():
    flags = {"is_first": [False, False, True, False], "is_last": [False, True, False, False]}
    np.savez("chunk.npz", reward=np.ones(4), action=np.ones(4), is_terminal=flags["is_last"], **flags)
    assert episodes_of("chunk.npz") == [(2, 2, "terminated", True), (2, 2, "unfinished", False)]


def test_a_folder_has_a_file_for_each_episode():
    Path("run").mkdir()
    for number, length in [(10, 2), (9, 3)]:
        np.savez(f"run/episode_{number}.npz", action=np.ones((length, 2)), reward=np.full(length, number))
    assert [each[:2] for each in episodes_of("run")] == [(3, 27), (2, 20)]


@pytest.mark.filterwarnings("ignore:.*guess")
@pytest.mark.parametrize("kind", [tuple, Transition._make, lambda step: Transition(*step)._asdict()])
def test_a_list_of_transitions(kind):
    steps = [kind((np.full(2, i), i % 2, float(i), np.full(2, i + 1), i in (1, 4))) for i in range(5)]
    Path("memory.pkl").write_bytes(pickle.dumps(collections.deque(steps)))
    assert [each[:2] for each in episodes_of("memory.pkl")] == [(2, 1), (3, 9)]


def test_attributes_are_columns_and_notes_are_grouped():
    with h5py.File("demos.h5", "w") as file:
        for number in range(50):
            demo = file.create_group(f"data/demo_{number}")
            demo.update(actions=np.zeros((3, 2)), rewards=np.zeros(3), dones=[0, 0, 1])
            demo.attrs.update(seed=(1 << 60) + number, model_file="x" * 1000)
            if number != 1:
                demo.attrs["success"] = number < 3
    data = tdscope.open("demos.h5")
    assert [each.name for each in data.episodes(where="success")] == ["demo_0", "demo_2"]
    assert data.episodes(where=f"seed == {(1 << 60) + 1}")[0].columns == {"seed": (1 << 60) + 1, "success": None}
    assert len(data.check()) < 10


@pytest.mark.parametrize("compress", [0, "zlib", "gzip", "bz2", "xz"])
def test_joblib_arrays(compress):
    arrays = {"c": np.arange(6.0).reshape(2, 3), "f": np.asfortranarray(np.arange(6).reshape(2, 3))}
    joblib.dump({**arrays, "after": "text"}, "a.joblib", compress=compress)
    data = tdscope.open("a.joblib")
    for key, array in arrays.items():
        assert_array_equal(data[key], array, strict=True)
    assert data["after"] == "text"


@pytest.mark.parametrize("module", [bz2, lzma])
def test_a_compressed_pickle_that_is_cut_is_refused(module):
    whole = module.compress(pickle.dumps({"x": np.random.default_rng(0).random(1000)}))
    Path("a.pkl").write_bytes(whole[:-100])
    with pytest.raises(tdscope.Error, match=r"a\.pkl"):
        tdscope.open("a.pkl")


def test_a_lone_file_of_bare_values():
    np.arange(6, dtype=np.uint16).tofile("tokens.bin")
    assert_array_equal(tdscope.open("tokens.bin", raw="tokens=uint16:-1,2")["tokens"], [[0, 1], [2, 3], [4, 5]])


def test_check_finds_what_a_files_own_reader_refuses():
    np.savez("a.npz", x=np.full(8, 7, np.uint8))
    assert errors_of("a.npz") == []
    Path("a.npz").write_bytes(Path("a.npz").read_bytes().replace(b"\7" * 8, b"\7" * 7 + b"\1"))
    header = json.dumps({"x": {"dtype": "U8", "shape": [2], "data_offsets": [0, 2]}}).encode()
    Path("a.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + b"\1\2\3")
    assert len(errors_of("a.npz")) == len(errors_of("a.safetensors")) == 1


def test_an_id_that_a_later_collector_uses_again_joins_nothing():
    ids = torch.tensor([0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1])
    counts = torch.tensor([0, 1, 0, 1, 2, 3, 2, 3, 0, 1, 0, 1])
    steps = {"collector": {"traj_ids": ids}, "step_count": counts, "next": {"done": ids < 0, "reward": ids + 1.0}}
    torch.save(steps, "steps.pt")
    assert [each[:2] for each in episodes_of("steps.pt")] == [(4, 4), (4, 8), (2, 2), (2, 4)]
    assert len(episodes_of("steps.pt", by_id=False)) == 6
    assert tdscope.open("steps.pt").find("diff(step_count) != 1").rows == [[0], [2], [8], [10]]
