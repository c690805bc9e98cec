"""Those that need torch to see a GPU run only under scripts/test-gpu."""

import copy
import gc
import os
import pickle
import weakref

import numpy
import pytest
import tdscope
import torch
from cuda_driver import GpuArray, VersionedTensor, call, pinned_copy, read, start_writing
from support import ROOT, run_python
from tdscope._sharing import share
from tensordict import TensorDict
from test_show import are_same, plot_of, snapshots_of

needs_card = pytest.mark.skipif(not torch.cuda.is_available(), reason="torch sees no GPU")
READ_ONLY, COPIED = 1, 2


@pytest.mark.parametrize(("device", "flags"), [("cuda:0", 0), ("cuda-mapped:0", READ_ONLY)])
def test_dlpack_gives_the_leaf_on_its_gpu(data, device, flags):
    leaf = data.to(device).dataset["row"][3:]
    assert leaf.__dlpack_device__() == (2, 0)
    capsule, again = (leaf.__dlpack__(stream=stream, max_version=(1, 0)) for stream in (1, -1))
    copied = leaf.__dlpack__(max_version=(1, 0), copy=True)
    assert numpy.asarray(leaf).tolist() == list(range(3, 20))
    with pytest.raises(ValueError, match="no CUDA stream"):
        leaf.__dlpack__(stream=0)
    with pytest.raises(BufferError, match="only on the CPU or cuda:0"):
        leaf.__dlpack__(dl_device=(2, 1))
    del leaf
    tensor, own = VersionedTensor.of(capsule), VersionedTensor.of(copied)
    assert (tensor.device_type, tensor.device, tensor.flags, own.flags) == (2, 0, flags, COPIED)
    assert tensor.address == VersionedTensor.of(again).address != own.address
    assert read(tensor.address, 2, "int64") == read(own.address, 2, "int64") == [3, 4]


def test_a_consumer_that_cannot_hear_of_read_only_is_refused(data):
    with pytest.raises(BufferError, match="read-only"):
        data.to("cuda-mapped:0").dataset["row"].__dlpack__()


def test_an_answer_follows_a_write_into_what_was_handed_over():
    on_gpu = tdscope.open({"x": numpy.zeros(1 << 19, "float32")}).to("cuda:0").dataset
    assert on_gpu.stats("x").max == 0
    capsule = on_gpu["x"].__dlpack__(max_version=(1, 0))
    start_writing(VersionedTensor.of(capsule).address, numpy.full(3, 7, "float32"))
    del capsule
    assert on_gpu.stats("x").max == 7


def test_open_reads_an_array_on_its_gpu_and_keeps_it_alive():
    array = GpuArray(numpy.arange(600_000, dtype="float32").reshape(-1, 3))
    data, watched = tdscope.open({"x": array}, derive=["y = x * 2"]), weakref.ref(array)
    assert (data.stats("x").max, data.stats("y").max, data.find("x == 4").rows) == (599_999, 1_199_998, [[1]])
    start_writing(array.address, numpy.full(1, numpy.nan, "float32"))
    assert (data.stats("x").nan, data.stats("y").nan, data.check().ok) == (1, 1, False)
    capsule = data["x"][1].__dlpack__(max_version=(1, 0))
    assert VersionedTensor.of(capsule).address == array.address + 12
    del array, data
    gc.collect()
    assert watched() is not None
    del capsule
    assert watched() is None


def test_another_process_reads_it_through_a_handle():
    shared = share({"x": GpuArray(numpy.arange(5))}, is_for_this_process=False)
    source = """
        import sys, numpy, tdscope
        snapshot = tdscope._native.open_shared(sys.argv[1], {}, [])
        print(numpy.asarray(tdscope.Dataset(tdscope._source.Source(snapshot, None))["x"]).tolist())
    """
    assert run_python(source, tdscope._native.path_of_descriptor(shared.descriptor)).stdout == "[0, 1, 2, 3, 4]\n"
    os.close(shared.descriptor)


def test_the_window_plots_it_with_no_copy():
    wave = numpy.sin(numpy.arange(300_000, dtype="float32") / 9000)
    held = {"x": GpuArray(wave)}
    watched = weakref.ref(held["x"])
    with tdscope.show(held, select="x", view="line") as view:
        assert are_same(plot_of(view), plot_of(tdscope.show({"x": wave}, select="x", view="line")))
        held["x"] = GpuArray(-wave)
        assert not are_same(plot_of(view), plot_of(tdscope.show({"x": wave}, select="x", view="line")))
    assert watched() is None and snapshots_of(os.getpid()) == []


def test_pinned_memory_is_called_that():
    assert tdscope.storage(pinned_copy(numpy.ones(9)))["tensor"].reason == "lies in pinned memory"


def test_looking_at_storage_does_not_start_the_driver():
    source = """
        import ctypes, os, numpy, tdscope
        driver = ctypes.CDLL(os.environ["TDSCOPE_CUDA_DRIVER"])
        tdscope.storage(numpy.ones(3))
        print(driver.cuDeviceGetCount(ctypes.byref(ctypes.c_int())))
    """
    assert run_python(source).stdout == "3\n"  # not initialised


def test_batches_go_only_to_a_gpu_that_torch_sees(data):
    with pytest.raises(tdscope.Error, match="not to 'cuda-mapped:0'"):
        data.sampler(4, device="cuda-mapped:0")
    with pytest.raises(tdscope.Error, match="there is no cuda:99"):
        data.sampler(4, device="cuda:99")
    assert next(data.sampler(4, device="cpu"))["row"].is_cpu


def test_a_batch_is_carved_from_the_block_that_one_copy_fills(pendulum, monkeypatch):
    """Pinned memory takes the place of what torch would allocate on the GPU."""
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch._C, "_cuda_getCurrentRawStream", lambda _gpu: 0, raising=False)
    on_gpu, on_cpu = pendulum.sampler(7, seed=1, device="cuda:0"), pendulum.sampler(7, seed=1)
    blank = numpy.zeros(on_gpu._batches.layout()["block_offsets"][-1], "uint8")
    on_gpu._blocks._new_block = lambda: torch.from_numpy(pinned_copy(blank))
    held = [next(on_gpu) for _ in range(8)]
    call("cuCtxSynchronize")
    for batch in held:
        wanted = next(on_cpu)
        assert batch.device == torch.device("cuda:0") and batch.batch_size == wanted.batch_size
        for key in on_cpu.keys:
            torch.testing.assert_close(batch[key], wanted[key], rtol=0, atol=0, equal_nan=True)
    held[0]["action"].mul_(2)
    assert held[0]["observation"]._version == 0


@needs_card
@pytest.mark.parametrize("device", ["cuda:0", "cuda-mapped:0"])
def test_torch_takes_the_leaves_with_no_copy(steps, device):
    steps["none"], steps["half"] = torch.zeros(20, 0), steps["observation"].bfloat16()
    steps["jagged"] = torch.nested.nested_tensor([torch.arange(row + 1) for row in range(20)])
    steps.memmap("all")
    moved = tdscope.open("all").to(device).dataset
    before = torch.cuda.memory_allocated()
    on_gpu = moved.to_tensordict()
    with torch.cuda.stream(torch.cuda.Stream()):
        assert torch.from_dlpack(moved["row"][2:]).data_ptr() == on_gpu["row"][2:].data_ptr()
    assert torch.cuda.memory_allocated() == before
    assert moved["row"][::-1].to_torch().tolist() == list(range(19, -1, -1))
    del moved
    assert all(leaf.is_cuda for leaf in on_gpu.values(True, True))
    assert (on_gpu.exclude("jagged").cpu() == steps.exclude("jagged")).all()
    assert on_gpu["jagged"][3].tolist() == [0, 1, 2, 3] and (on_gpu["row"] * 2).sum().item() == 380
    verdict = tdscope.storage(on_gpu)["row"]
    assert (verdict.mapped, verdict.file) == (
        (True, os.path.abspath("all/row.memmap")) if "mapped" in device else (False, None)
    )
    assert tdscope.open(on_gpu).stats("row").mean == 9.5


@needs_card
def test_a_write_into_a_file_in_place_fails_and_a_truncation_is_survived(data):
    source = """
        import os, sys, tdscope, torch
        moved = tdscope.open(sys.argv[1]).to("cuda-mapped:0").dataset
        rows, rewards = moved["row"].to_torch(), moved["next", "reward"].to_torch()
        os.truncate(sys.argv[1] + "/next/reward.memmap", 0)
        rewards.sum().item()
        try:
            rows.add_(1).sum().item()
        except RuntimeError:
            print("refused")
    """
    assert run_python(source, data.path).stdout == "refused\n"
    assert data.stats("row").max == 19


@needs_card
def test_batches_that_are_held_stay_as_they_came(pendulum):
    on_gpu, on_cpu = pendulum.sampler(64, seed=1, device="cuda:0"), pendulum.sampler(64, seed=1)
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(200_000_000)  # so that the copies wait while later batches are drawn
        held = [next(on_gpu) for _ in range(30)]
        held.append(on_gpu.fill(held[0].clone()))
        held.append(next(pickle.loads(pickle.dumps(on_gpu))))
    torch.cuda.synchronize()
    assert held[0].device == torch.device("cuda:0")
    for batch in held:
        assert (batch.cpu().apply(torch.nan_to_num) == next(on_cpu).apply(torch.nan_to_num)).all()
    assert torch.equal(copy.deepcopy(held[1])["action"], held[1]["action"])
    weight = torch.ones(1, device="cuda", requires_grad=True)
    loss = (held[0]["observation"] * weight).sum()
    held[0]["action"].mul_(2)
    loss.backward()
    with pytest.raises(tdscope.Error, match="on cuda:0"):
        on_gpu.fill(next(on_cpu))


@needs_card
def test_open_and_show_wait_for_torchs_stream():
    values = torch.zeros(1000, 3, device="cuda")
    data = tdscope.open(TensorDict(x=values[:, 1:], conjugate=(values * 1j).conj(), batch_size=[1000]))
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(200_000_000)
        values += torch.arange(3000, device="cuda").reshape(1000, 3)
    assert (data.stats("x").max, data.stats("conjugate").max) == (2999, 0)
    assert data["x"].to_torch().data_ptr() == values[:, 1:].data_ptr()
    pictures = [plot_of(tdscope.show({"x": x}, select="x", view="line")) for x in (values, values.cpu())]
    assert are_same(*pictures)
    assert tdscope.storage(torch.ones(9).pin_memory())["tensor"].reason == "lies in pinned memory"


@needs_card
@pytest.mark.parametrize("allocator", ["expandable_segments:True", "backend:cudaMallocAsync"])
def test_memory_with_no_handle_is_copied_for_the_window(allocator, monkeypatch):
    monkeypatch.setenv("PYTORCH_CUDA_ALLOC_CONF", allocator)
    source = """
        import sys, tdscope, torch
        sys.path.insert(0, sys.argv[1])
        from test_show import are_same, plot_of
        x = torch.arange(20_000_000, device="cuda")
        assert tdscope.open(x).stats("tensor").max == 19_999_999
        assert are_same(*(plot_of(tdscope.show(each, select="tensor", view="line")) for each in (x, x.cpu())))
    """
    run_python(source, ROOT / "tests/python")
