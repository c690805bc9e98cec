"""Scans on executors, and kept ones."""

import multiprocessing
import os
import time
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor

import pytest
import tdscope
import torch
from distributed import Client
from tensordict import TensorDict


@pytest.fixture
def buffer(tmp_path):
    torch.manual_seed(0)
    rows = 200_000
    observed = torch.randn(rows + 1, 16)
    step = {"observation": observed[1:].clone(), "reward": torch.randn(rows, 1), "done": torch.rand(rows, 1) < 0.001}
    step["observation"][65_536, 3] = float("inf")
    TensorDict({"observation": observed[:-1], "next": step}, [rows]).memmap(tmp_path / "buffer")
    for file in (tmp_path / "buffer").rglob("*"):
        os.utime(file, (time.time() - 3600,) * 2)
    return tmp_path / "buffer"


def answers(path, **where):
    dataset = tdscope.open(path)
    return [
        list(dataset.stats(**where)),
        dataset["observation"][1000:].stats(axis=-1, quantiles=0.3, **where),
        list(dataset.check(**where)),
        dataset.find("observation > 4", **where),
        list(dataset.top("norm(observation)", **where)),
        list(dataset.episodes(**where)),
        list(dataset.diff(path, **where)),
        dataset.prepare(**where),
    ]


def test_dask_gives_the_answers_of_one_process(buffer):
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        assert answers(buffer, executor=client.get_executor(), shards=5) == answers(buffer)
        assert client.cluster.scheduler.n_tasks >= 5 * 7
        assert tdscope.open(buffer).top("next/reward", executor=client) == tdscope.open(buffer).top("next/reward")


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_and_forked_processes_do_too(buffer):
    for executor in [ThreadPoolExecutor(2), ProcessPoolExecutor(2, multiprocessing.get_context("fork"))]:
        with executor:
            assert answers(buffer, executor=executor, shards=3) == answers(buffer)


def test_a_failing_shard_is_named_and_a_new_call_resumes(buffer):
    class Flaky:
        def __init__(self, broken):
            self.broken, self.ran = broken, []

        def submit(self, function, order, shard, *rest):
            self.ran.append(shard)
            future = Future()
            if shard == self.broken:
                future.set_exception(MemoryError("no room"))
            else:
                future.set_result(function(order, shard, *rest))
            return future

    with pytest.raises(tdscope.Error, match="shard 1 failed 3 times: MemoryError: no room"):
        tdscope.open(buffer).stats(executor=Flaky(1), shards=3)
    mended = Flaky(None)
    assert tdscope.open(buffer).stats(executor=mended, shards=3) == tdscope.open(buffer).stats()
    assert mended.ran == [1]


def test_wrong_choices_are_refused(buffer):
    dataset = tdscope.open(buffer)
    with ThreadPoolExecutor(1) as executor, pytest.raises(tdscope.Error, match="only a whole dataset"):
        dataset[:10].stats(executor=executor)
    with pytest.raises(RuntimeError, match="after shutdown"):
        dataset.stats(executor=executor)
    with pytest.raises(TypeError, match="no executor"):
        dataset.stats(executor=4)
    with pytest.raises(ValueError, match="shards is for"):
        dataset.stats(shards=4)


def test_what_is_prepared_is_reused_with_no_shard(buffer):
    assert tdscope.open(buffer).prepare().leaves == 4
    closed = ThreadPoolExecutor(1)
    closed.shutdown()
    kept, read = tdscope.open(buffer), tdscope.open(buffer)
    assert kept.stats(reuse=True, executor=closed) == read.stats()
    assert read.scanned_at is None and kept.scanned_at <= time.time()
