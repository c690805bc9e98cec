"""What a call with no keywords answers."""

import json
import pickle
import subprocess
import time
import types
from fractions import Fraction

import numpy as np
import pytest
import tdscope
import torch
from numpy.testing import assert_array_equal
from support import PROGRAMS, buffer_like_torchrls, command_line, like_torchrls, wait_until, write_ring
from tensordict import LazyStackedTensorDict, TensorDict


@pytest.mark.parametrize("oldest_first", [False, True])
def test_a_row_means_the_same_in_every_call(steps, tmp_path, oldest_first):
    data = tdscope.open(write_ring(steps, tmp_path / "ring", 6), oldest_first=oldest_first)
    (row,) = data.top("row", k=1)[0].row
    assert row == (19 if oldest_first else 5)
    assert data.find("row == 19").rows == [[row]]
    assert data[row]["row"].item() == data["row"][row].item() == data.to_tensordict()["row"][row] == 19
    assert [data["row"][each.start].item() for each in data.episodes()] == [0, 5, 8]
    assert data["row"][data.oldest_row].item() == 0
    assert data.to_tensordict(oldest_first=True)["row"].tolist() == list(range(20))
    assert data.to_tensordict(oldest_first=False)["row"][6] == 0


def test_unfilled_rows_count_only_when_asked_for(pendulum):
    whole = tdscope.open(pendulum.path, filled=False)
    assert (len(pendulum), len(whole), whole.stats("action").count) == (2000, 5000, 5000)
    assert command_line("stats", pendulum.path, "action")["nodes"][0]["stats"]["std"] == pendulum.stats("action").std
    assert pendulum.save("copy").dataset.batch_size == (2000,)
    assert whole.save("whole").dataset.batch_size == (2000,) and len(tdscope.open("whole", filled=False)) == 5000
    assert pendulum.like("blank").nodes[0].shape == [5000]


@pytest.mark.parametrize(("options", "last"), [({"length": 7}, 6), ({"cursor": 5, "oldest_first": True}, 4)])
def test_an_index_in_an_expression_counts_the_same_rows(mapped, options, last):
    data = tdscope.open("steps", derive="last = row * 0 + row[-1]", **options)
    assert data["last"][0].item() == data["row"][-1].item() == data.stats("row", mask="row == row[-1]").max == last
    assert data.find("row == row[-1]").rows == [[len(data) - 1]]


def test_a_buffer_deep_in_a_checkpoint_has_its_filled_rows():
    buffer = {"_storage": {"_storage": {"x": torch.arange(10.0)}, "_len": 4}, "_writer": {"_cursor": 4}}
    torch.save({"weights": torch.ones(10), "trainer": {"buffer": buffer}}, "all.pt")
    assert [each.count for each in tdscope.open("all.pt").stats()] == [10, 4]
    assert tdscope.open("all.pt", derive="last = trainer/buffer/_storage/_storage/x[-1]")["last"].item() == 3
    assert [each.count for each in tdscope.open("all.pt", filled=False).stats()] == [10, 10]


@pytest.mark.parametrize("recorded", ["{", '{"len": 999}'])
def test_a_length_that_is_lost_is_guessed(steps, tmp_path, recorded):
    steps[12:] = torch.zeros_like(steps[12:])
    (write_ring(steps, tmp_path / "ring", 0) / "storage/storage_metadata.json").write_text(recorded)
    with pytest.warns(tdscope.Warning, match="length of 12 rows is a guess|recorded length is not used"):
        assert tdscope.open("ring").stats("row").mean == 5.5


@pytest.mark.parametrize("is_nested", [False, True])
@pytest.mark.parametrize("library", ["TorchRL", "TorchRL, one tensor", "Tianshou", "Stable-Baselines3"])
def test_counters_that_make_no_sense_give_way_to_a_guess(library, is_nested):
    ones = (torch.arange(20) < 12).float()
    buffer = {
        "TorchRL": {"_storage": {"_storage": {"x": ones}, "_len": 999}},
        "TorchRL, one tensor": {"_storage": ones, "_len": -1},
        "Tianshou": {"_meta": {"rew": ones}, "_size": 999},
        "Stable-Baselines3": {"dones": ones[:, None], "pos": 999, "full": False},
    }[library]
    torch.save({"buffer": buffer} if is_nested else buffer, "all.pt")
    with pytest.warns(tdscope.Warning) as said:
        assert [(each.count, each.mean) for each in tdscope.open("all.pt").stats()] == [(12, 1)]
    sentences = " ".join(str(each.message) for each in said)
    assert "length of 12 rows is a guess" in sentences and "not fit 20 rows" in sentences
    with pytest.warns(tdscope.Warning, match="counters of .* are not used"):
        assert [each.count for each in tdscope.open("all.pt", filled=False).stats()] == [20]


@pytest.mark.parametrize("index", [3, slice(2, 9, 3), torch.tensor([5, 1]), torch.arange(20) > 17])
def test_a_saved_view_has_only_its_own_rows(steps, index):
    steps._get_sub_tensordict(index).memmap("view")
    assert tdscope.open("view")["row"].to_torch().equal(steps["row"][index])


def test_a_guess_is_said_by_all_that_rests_on_it(steps, tmp_path):
    (write_ring(steps, tmp_path / "ring", 6) / "writer/metadata.json").unlink()
    with pytest.warns(tdscope.Warning, match="order of the rows is a guess"):
        data = tdscope.open("ring")
    part = pickle.loads(pickle.dumps(data[2:]))
    for read in (data.to_tensordict, data.episodes, part.stats, part["row"].to_numpy, part["row"][1:].to_torch):
        with pytest.warns(tdscope.Warning, match="order of the rows is a guess"):
            read()


def test_watch_finds_a_nan_in_a_ring_with_no_cursor(tmp_path):
    rows = TensorDict(x=torch.ones(200_000, 4), batch_size=[200_000])
    rows["x"][5, 0] = torch.nan
    (write_ring(rows, tmp_path / "ring", 0) / "writer/metadata.json").unlink()
    values = np.memmap("ring/storage/x.memmap", np.float32, "r+", shape=(200_000, 4))
    values[123_457] = 2  # a later write to its page leaves the file's time as it is
    words = [PROGRAMS / "tdscope-cli", "watch", "ring", "--json", "--count", "2", "--seconds", "60"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as watch:
        first = json.loads(watch.stdout.readline())
        now, probe = time.time_ns(), tmp_path / "probe"
        wait_until(lambda: probe.write_text("x") and probe.stat().st_mtime_ns > now)  # files' times go in ticks
        values[123_457, 3] = np.nan
        second = json.loads(watch.stdout.readline())
    assert [[each["index"] for each in look["problems"]] for look in (first, second)] == [[[5, 0]], [[123_457, 3]]]


def test_a_tensordict_has_every_leaf_and_name_or_is_refused(steps, tmp_path):
    steps["ragged"] = torch.nested.nested_tensor([torch.ones(n % 3) for n in range(20)])
    steps.memmap("steps")
    assert "ragged" in tdscope.open("steps").keys()  # noqa: SIM118
    torch.save(steps.exclude("ragged").refine_names("time"), "named.pt")
    assert tdscope.open("named.pt").to_tensordict()["next"].names == ["time"]
    (tmp_path / "steps/row.memmap").unlink()
    with pytest.raises(tdscope.Error, match=r"row\.memmap: is missing"):
        tdscope.open("steps").to_tensordict()


def test_a_pickled_sampler_goes_on_where_it_was(data):
    sampler = data.sampler(8, seed=1)
    next(sampler)
    twice = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(sampler))))
    assert [next(twice)["row"].tolist() for _ in range(2)] == [next(sampler)["row"].tolist() for _ in range(2)]


def test_marks_go_from_one_machine_to_another(data, monkeypatch, tmp_path):
    command_line("episodes", data.path, "--pick", 1, "--mark", "drop")
    data.export_marks("marks.json")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "elsewhere"))
    assert (len(data.episodes(where="dropped")), data.import_marks("marks.json")) == (0, 1)
    assert [each.episode for each in data.episodes(where="dropped")] == [1]


def test_written_pages_are_copies_and_a_neighbours_are_not():
    torch.save({"w": torch.ones(1 << 20), "small": torch.ones(3), "next": torch.ones(1 << 20)}, "weights.pt")
    weights = torch.load("weights.pt", mmap=True)
    weights["next"].sum()
    tdscope.assert_mapped(weights)
    weights["w"].mul_(2)
    copied = {key: (each.mapped, each.copied_bytes) for key, each in tdscope.storage(weights).items()}
    assert copied == {"w": (False, 4 << 20), "small": (True, 0), "next": (True, 0)}
    weights["small"][1] = 5
    columns = weights["next"].view(4, -1)
    columns[1, 100_000] = 7
    assert tdscope.storage(weights)["small"].copied_bytes == 12
    assert 0 < tdscope.storage(weights)["next"].copied_bytes <= 1 << 16
    tdscope.assert_mapped(columns[:, :1000])
    with pytest.raises(AssertionError, match=r"3 of 3 leaves\n  'w': 4(\.0+)? MiB of it is a private copy"):
        tdscope.assert_mapped(weights)


def test_buffers_are_judged_at_any_depth_and_nothing_is_no_pass(steps, mapped):
    in_ram, on_disk = (buffer_like_torchrls(rows, 0, 0) for rows in (steps, mapped))
    ensemble = like_torchrls("ReplayBufferEnsemble", _rbs=[on_disk, in_ram])
    tdscope.assert_mapped({"rb": [on_disk]})
    for held in ({"rb": in_ram}, [{"a": (in_ram,)}], types.SimpleNamespace(rb=in_ram), ensemble, {"all": ensemble}):
        with pytest.raises(AssertionError, match="not mapped: 4 of"):
            tdscope.assert_mapped(held)
    for held in ({}, {"rb": object()}, torch.ones(0)):
        with pytest.raises(AssertionError, match="nothing was judged"):
            tdscope.assert_mapped(held)


def test_inner_buffers_show_their_real_rows_or_say_why_not(steps, capsys):
    packed = buffer_like_torchrls([torch.ones(3, dtype=torch.uint8)], 1, 1, decompression_fn=None)
    members = [buffer_like_torchrls(steps["row"], 7, 7), buffer_like_torchrls([steps[0], steps[1]], 2, 2), packed]
    tdscope.show(like_torchrls("ReplayBufferEnsemble", _rbs=members))
    shown = capsys.readouterr().out
    assert "[7]" in shown and "[20]" not in shown and "holds its rows compressed" in shown
    with pytest.raises(tdscope.Error, match="holds its rows compressed"):
        tdscope.show(packed)


@pytest.mark.parametrize("dtype", ["float64", "float32", "float16", "bfloat16", "float8_e5m2"])
def test_a_mean_that_nearly_cancels_has_every_digit(dtype):
    generator = torch.Generator().manual_seed(0)
    half = torch.randn(30_000, 3, generator=generator, dtype=torch.float64) * 1000
    rows = torch.cat([half, -half, torch.full((7, 3), 0.01)]).to(getattr(torch, dtype))
    torch.save({"x": rows}, "x.pt")
    exact = float(sum(map(Fraction, rows[:, 0].double().tolist())) / len(rows))
    leaf = tdscope.open("x.pt")["x"]
    for found in (leaf.stats(), leaf[:, 1].stats(), leaf.stats(axis=1).channels[2], leaf.stats(axis=1)):
        assert found.mean == pytest.approx(exact, rel=1e-7, abs=0)


def test_whole_numbers_stay_whole():
    seed = (1 << 60) + np.array([2, 3, 1, 0])
    np.savez("a.npz", seed=seed, s=np.int16([4119, 1, 2, 3]), u=np.uint64(seed) * 15, reward=seed, done=[0, 1, 0, 1])
    with pytest.warns(tdscope.Warning, match="layout is a guess"):
        data = tdscope.open("a.npz", derive={"z": "seed + 1", "half": "s * 1.0", "far": "seed * 16"})
        listed = data.episodes(columns={"n": "max(seed) + 1", "all": "sum(u) - sum(u - 1)"}, sort="n")
        assert [each.columns for each in listed] == [{"n": seed[2] + 1, "all": 2}, {"n": seed[1] + 1, "all": 2}]
        assert [each.episode for each in data.episodes(columns="n = first(seed)", where=f"n == {seed[2]}")] == [1]
    assert [(each.row, each.value) for each in data.top("seed + 1", k=2)] == [([1], seed[1] + 1), ([0], seed[0] + 1)]
    assert data.top("-seed", k=1, show="u - 1")[0].shown == {"u - 1": 15 * (1 << 60) - 1}
    assert data.top("u + 1", k=1)[0].value == 15 * int(seed[1]) + 1
    assert (data.top("sum(s * s)", k=1)[0].value, data["half"].dtype) == (16966161, "float32")
    assert_array_equal(data["z"], seed + 1, strict=True)
    with pytest.raises(tdscope.Error, match="does not fit int64"):
        data["far"].to_numpy()


def test_floor_division_is_numpys():
    x = np.array([np.inf, -np.inf, 7.5, -7.5, 1.0])
    np.save("x.npy", x)
    with np.errstate(all="ignore"):
        for by in (2.0, 0.1, 0.0):
            assert_array_equal(tdscope.open("x.npy", derive={"y": f"x // {by}"})["y"], x // by)


def test_a_mask_meets_the_first_dimensions():
    x, mask = torch.arange(18.0).reshape(2, 3, 3), torch.tensor([[1, 0, 0], [0, 0, 1]]).bool()
    TensorDict(x=x, mask=mask, batch_size=[2]).memmap("data")
    assert tdscope.open("data").stats("x", mask="mask").mean == x[mask].mean()
    assert tdscope.open("data").stats("x", mask="not mask").mean == x[~mask].mean()
    assert tdscope.open("data").stats("x", mask="mask[:, None]").mean == x.mT[mask].mean()


@pytest.mark.parametrize("dimension", [0, 1])
def test_stats_takes_a_key_whose_shape_differs_between_members(dimension):
    parts = [torch.arange(4.0 * width).reshape(4, width) + width for width in (2, 3)]
    members = [TensorDict(next={"x": part, "same": part[:, 0]}, batch_size=[4]) for part in parts]
    LazyStackedTensorDict(*members, stack_dim=dimension).memmap("stack")
    found = tdscope.open("stack").stats("next/x")
    assert (found.count, found.mean) == (20, pytest.approx(torch.cat(parts, 1).mean().item()))


def test_an_empty_row_has_no_last_value():
    rows = torch.nested.nested_tensor([torch.tensor(each) for each in ([1.0, 5.0], [], [-2.0])])
    TensorDict(x=rows, batch_size=[3]).memmap("data")
    data = tdscope.open("data")
    assert [(each.row, each.value) for each in data.top("x[:, -1]")] == [([0], 5), ([2], -2)]
    assert data.find("x < x[:, -1]").rows == [[0]]
    assert data["x"][:, -1].stats().count == 2
    with pytest.raises(tdscope.Error, match="column"):
        data.find("x[:, 2]")


def test_series_ranks_a_slow_drift_above_a_smaller_jump_and_leaves_strangers_out():
    for place, step in enumerate(["500k", "1M", "1.5M", "2M"]):
        torch.save({"jump": torch.ones(4) + 0.2 * (place > 1), "slow": torch.ones(4) + 0.1 * place}, f"m_{step}.pt")
    torch.save({"other": torch.ones(1)}, "m_rng.pt")
    paths = ["m_2M.pt", "m_rng.pt", "m_1M.pt", "m_500k.pt", "m_1.5M.pt"]
    with pytest.warns(tdscope.Warning, match=r"m_rng\.pt: shares no key"):
        layers = {each.key: each for each in tdscope.series(paths)}
    assert layers["slow"].drift == pytest.approx([0, 0.1, 0.2, 0.3]) and len(layers) == 2
    table = subprocess.run([PROGRAMS / "tdscope-cli", "series", *paths], capture_output=True, text=True, check=False)
    assert [line.split()[0] for line in table.stdout.splitlines()] == ["KEY", "slow", "jump"]
