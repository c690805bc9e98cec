import json
import re
import sys
from pathlib import Path

import numpy
import pandas
import pytest
import tdscope
import torch
from support import command_line
from tensordict import TensorDict


def assert_has_fields(result, expected):
    for name, value in expected.items():
        assert getattr(result, name) == (value if name != "key" else (value[0] if len(value) == 1 else tuple(value)))


def test_results_have_the_command_lines_fields(pendulum):
    path = pendulum.path
    scanned = command_line("stats", path, "next/reward", "--filled")["nodes"][0]["stats"]
    assert_has_fields(pendulum.stats(("next", "reward")), scanned)
    for problem, expected in zip(pendulum.check().problems, command_line("check", path)["problems"], strict=True):
        assert_has_fields(problem, expected)
    expected = command_line("episodes", path)
    episodes = pendulum.episodes()
    assert_has_fields(episodes[0], expected.pop("episodes")[0])
    assert_has_fields(episodes, {name: value for name, value in expected.items() if name != "warnings"})
    assert (
        pendulum.find("isnan(next/reward)").rows == command_line("find", path, "isnan(next/reward)")["rows"] == [[1337]]
    )


def test_statistics_are_torchs(data, steps):
    reward = steps["next", "reward"].double()
    found = data.stats(("next", "reward"))
    assert (found.mean, found.std) == pytest.approx((reward.mean().item(), reward.std(correction=0).item()))
    assert data["row"][3:5].stats().max == 4
    assert {each.key for each in data.stats()} == set(data.keys())


def test_top_ranks_rows_by_their_best_value():
    values = torch.randn(5000, 3, generator=torch.Generator().manual_seed(1))
    values[77, 1] = torch.nan
    TensorDict(x=values, batch_size=[5000]).memmap("noise")
    data = tdscope.open("noise")
    expected = values.amax(1).topk(5)
    assert [each.row for each in data.top("x", k=5)] == expected.indices.unsqueeze(1).tolist()
    assert [each.value for each in data.top("x", k=5)[1:]] == expected.values[1:].tolist()
    assert data.top("x", 2, lowest=True)[1].value == values.nan_to_num().min()


def test_diff_names_what_changed(data, steps):
    steps["observation"][3, 1] += 0.5
    steps.memmap("changed")
    assert data.diff(data) == []
    relative = pytest.approx(0.5 / data["observation"].to_torch().norm().item())
    assert data.diff("changed") == [tdscope.Difference("observation", "values", None, 1, 0.5, [3, 1], relative)]
    assert data.diff("changed", atol=0.5) == []


def test_options_are_keywords(mapped):
    data = tdscope.open("steps", derive={"twice": "2 * row"}, cursor=8, reward_key="twice")
    assert (data["twice"][8].item(), data.oldest_row) == (16, 8)
    assert [(each.start, each.return_) for each in data.episodes()] == [(8, 324), (0, 20), (5, 36)]


def test_actions_report_each_leaf_and_give_their_result(data, steps):
    like = data.like("empty", batch_size=[1_000_000], dtype={"observation": torch.float16})
    assert all(node.observed == "mapped" for node in like.nodes if node.dtype)
    assert TensorDict.load_memmap("empty")["observation"].dtype == torch.float16
    assert like.dataset.batch_size == (1_000_000,)

    cast = data.to("cpu", dtype=numpy.float64, floats_only=True)
    assert {node.key for node in cast.nodes if node.mapped} == {"row", ("next", "done")}
    assert data.to("ram").dataset["row"].to_torch().equal(steps["row"])

    assert data.save("never.tdz", dry_run=True).dataset is None
    assert not Path("never.tdz").exists()
    assert data.diff(data.save("copy.tdz").path) == []
    data[2:4].save("part", keys=["row"])
    assert TensorDict.load_memmap("part").to_dict()["row"].tolist() == [2, 3]


def test_no_action_writes_into_its_source(data):
    for source in (data, data[1:], data["next"]):
        with pytest.raises(tdscope.Error, match="inside"):
            source.save("steps/next/copy")


def test_a_cast_warns_of_values_that_it_cannot_hold(data):
    with pytest.warns(tdscope.Warning, match="observation"):
        data.to(dtype="int8", dry_run=True)


def test_episodes_reports_and_leaves_are_written(data, steps):
    data.save_episodes("picked", [1, -3])
    assert tdscope.open("picked")["row"].to_torch().tolist() == [5, 6, 7, 0, 1, 2, 3, 4]
    data["row"][:3].export("row.npy")
    assert numpy.load("row.npy").tolist() == [0, 1, 2]
    assert data.report("report.html").ok
    assert "observation" in Path("report.html").read_text()


def test_an_empty_buffer_records_that_no_row_is_filled(data):
    made = data.like("fresh", batch_size=100, as_buffer=True)
    assert json.loads(Path("fresh/storage/storage_metadata.json").read_text())["len"] == 0
    assert TensorDict.load_memmap("fresh/storage").batch_size == (100,)
    assert made.dataset.batch_size == (0,)
    assert made.python.startswith(f"path = '{made.path}'")
    assert "LazyMemmapStorage(100, ndim=1, scratch_dir=path + '/storage'" in made.python


def test_lists_go_into_pandas_and_everything_is_short(pendulum):
    assert pandas.DataFrame(pendulum.episodes())["return"][0] == pendulum.episodes()[0].return_
    assert list(pandas.DataFrame(pendulum.check()).columns) == ["key", "severity", "message", "index"]
    results = [pendulum, pendulum["action"], pendulum.stats(), pendulum.stats("action"), pendulum.episodes()]
    results += [pendulum.find("action < 9"), pendulum.top("action", 999), pendulum.nodes(), pendulum.to("meta")]
    for result in [*results, tdscope.storage(pendulum.to_tensordict())]:
        assert len(repr(result)) < 800
        assert 1 < result._repr_html_().count("<tr>") < 50


def test_keys_stay_plain_text_in_tables():
    numpy.savez("odd.npz", **{"<script>\x1b": numpy.ones(2)})
    for result in (tdscope.open("odd.npz"), tdscope.open("odd.npz").stats()):
        assert "&lt;script&gt;\\x1b" in result._repr_html_()


def test_the_benchmark_times_this_python_too(pendulum):
    result = pendulum.benchmark("/32", python=sys.executable)
    assert {case.name for case in result.cases if case.mean_s} >= {"dataset/python/sample/32", "dataset/sampler/32"}
    assert any(re.match(r"Sampling 32 rows: your Python takes \d", line) for line in result.conclusions)
    assert "/no/python" in pendulum.benchmark("python/open", python="/no/python").cases[0].note


def test_the_benchmark_executes_no_pickle(steps):
    class Trap:
        def __reduce__(self):
            return open, ("sprung", "w")

    steps["trap"] = Trap()
    steps.memmap("trapped")
    assert "would execute a pickle" in tdscope.open("trapped").benchmark("python/open").cases[0].note
    assert not Path("sprung").exists()
