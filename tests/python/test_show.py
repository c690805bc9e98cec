import os
import re
import signal
import subprocess
import weakref

import numpy
import pytest
import tdscope
import torch
from cuda_driver import GpuArray
from PIL import Image, ImageChops
from support import ROOT, buffer_like_torchrls, is_running, open_files, python_running, run_python, wait_until
from tensordict import LazyStackedTensorDict, TensorDict, tensorclass


def printed(capsys, value):
    tdscope.show(value)
    return re.sub(" +", " ", capsys.readouterr().out)


def snapshots_of(process):
    return [status for name, status in open_files(process) if "memfd:tdscope" in name and status.st_size > 4096]


def picture_of(view):
    view.screenshot("view.png")
    with Image.open("view.png") as picture:
        return picture.convert("RGB")


def plot_of(view):
    """The part of the window that neither the tree nor the panels reach."""
    picture = picture_of(view)
    return picture.crop((500, 150, picture.width, 400))


def are_same(first, second):
    return ImageChops.difference(first, second).getbbox() is None


def test_with_no_display_the_tree_is_printed_with_the_callers_storage(mapped, capsys):
    mapped.unlock_()["copy"] = mapped["row"].clone()
    text = printed(capsys, mapped)
    assert "4 of 5 mapped" in text
    assert " copy int64 [20] 160 B - copied: lies in private memory" in text
    assert " reward float32 [20, 1] 80 B 80 B mapped" in text


@tensorclass
class Pair:
    left: torch.Tensor
    note: str


@pytest.mark.parametrize(
    ("value", "line"),
    [
        (torch.zeros(4, 2), "tensor float32 [4, 2]"),
        (numpy.zeros(3, ">i2"), "tensor int16 [3]"),
        (torch.nn.BatchNorm1d(2), "running_mean float32 [2]"),
        (torch.nn.LazyLinear(2), "weight opaque a parameter that has no shape yet"),
        (torch.nn.Linear(2, 1, device="meta").state_dict(), "no storage: a meta tensor has no values"),
        ({"a": {"b": [numpy.ones(2), torch.ones(2)]}, 7: 0.5}, "7 value 0.5"),
        ({"what": object(), "x": torch.ones(1)}, "what opaque a Python object"),
        ({"\x1b[2J": torch.ones(1)}, "\\u001b[2J"),
        (Pair(torch.ones(2), "text", batch_size=[2]), "note value text"),
        (LazyStackedTensorDict(TensorDict(x=torch.ones(1)), TensorDict(x=torch.ones(2))), "stack [2]"),
        ({"x": torch.nested.nested_tensor([torch.ones(1), torch.ones(2)])}, "x float32 [2, *]"),
        (buffer_like_torchrls(TensorDict(x=torch.ones(9), batch_size=[9]), 4, 4), "4 of 9 rows filled"),
        (buffer_like_torchrls(torch.ones(9), 9, 2), "oldest at row 2"),
    ],
)
def test_each_kind_of_object_is_taken(value, line, capsys):
    assert line in printed(capsys, value)


def test_a_tensor_on_a_gpu_lives_until_the_window_has_moved_on(desktop):
    held = {"x": GpuArray(numpy.arange(300_000.0))}
    first = weakref.ref(held["x"])
    with tdscope.show(held, select="x", view="line") as view:
        held["x"] = GpuArray(-numpy.arange(300_000.0))
        rising = plot_of(view)
        assert first() is not None and all(status.st_size < 100_000 for status in snapshots_of(os.getpid()))
        view.update()
        assert first() is None and not are_same(rising, plot_of(view))


def test_what_does_not_fit_in_memory_is_refused_before_any_copy(desktop):
    with pytest.raises(tdscope.Error, match="take 4.00 TiB to copy"):
        tdscope.show(torch.zeros(1).expand(1 << 40))


def test_a_wrong_path_key_or_view_is_an_error_and_leaves_no_window(desktop, steps):
    with pytest.raises(FileNotFoundError):
        tdscope.show("nowhere")
    with pytest.raises(KeyError, match="no such key"):
        tdscope.show(steps, select=("next", "nothing"))
    with pytest.raises(tdscope.Error, match="there is no view 'pie'"):
        tdscope.show(steps, select="row", view="pie")
    assert not tdscope._window._running
    assert snapshots_of(os.getpid()) == []


def test_a_window_that_cannot_start_says_why(steps, monkeypatch):
    monkeypatch.setenv("DISPLAY", "/nowhere")
    with pytest.raises(tdscope.Error, match="the window has ended: .*display"):
        tdscope.show(steps)


@pytest.mark.parametrize(
    "make",
    [
        lambda rows: rows.memmap("named")[1:],
        lambda rows: rows.memmap()[1:],
        lambda rows: rows.clone().share_memory_()[1:],
        lambda rows: {"observation": rows["observation"][1:].T.contiguous().T},
        lambda rows: {"observation": rows["observation"][1:].to_sparse()},
        lambda rows: {"observation": rows["observation"][1:].numpy().astype(">f4")},
        lambda rows: buffer_like_torchrls(torch.cat([rows[1:], rows]), 19, 19),
    ],
)
def test_the_window_has_the_same_values_however_they_are_held(steps, make):
    steps[1:].save("saved")
    expected = plot_of(tdscope.show("saved", select="observation", view="histogram"))
    assert are_same(plot_of(tdscope.show(make(steps), select="observation", view="histogram")), expected)


def test_mapped_leaves_are_not_copied_but_written_private_pages_are(desktop):
    rows = TensorDict(x=torch.ones(1 << 20), batch_size=[1 << 20])
    rows.memmap("large")
    handed = tdscope.open("large").to_tensordict()

    def copied_bytes(value):
        with tdscope.show(value):
            return sum(status.st_blocks * 512 for status in snapshots_of(os.getpid()))

    assert max(map(copied_bytes, [TensorDict.load_memmap("large")[5::2], rows.memmap(), handed])) < 1 << 16
    handed["x"][0] = 2
    assert copied_bytes(handed) >= 4 << 20
    assert copied_bytes(buffer_like_torchrls(rows, 1000, 1000)) < 1 << 16


def test_update_shows_the_object_as_it_is_now(desktop, steps):
    with tdscope.show(steps, select=("next", "reward"), view="line", pin="row", index=slice(2, 18), row=5) as view:
        assert view.where == "desktop"
        before = plot_of(view)
        steps["next", "reward"][9] = 100
        assert are_same(plot_of(view), before)
        view.update()
        assert not are_same(plot_of(view), before)
        steps["next", "reward"][9] = 9 / 4
        view.update()
        assert are_same(plot_of(view), before)
        assert len(snapshots_of(os.getpid())) == 1
    assert view.closed
    assert snapshots_of(os.getpid()) == []
    with pytest.raises(tdscope.Error, match="closed"):
        view.update()


def test_update_reads_a_path_again_and_keeps_the_selection(desktop, mapped):
    with tdscope.show("steps", select="row", index=slice(2, 18)) as view:
        before = plot_of(view)
        view.update()
        assert are_same(plot_of(view), before)
        mapped["row"][9] = 100
        view.update()
        assert not are_same(plot_of(view), before)


def test_the_window_and_its_copy_go_when_the_process_is_killed(desktop):
    source = """
        import os, time, numpy, tdscope
        view = tdscope.show(numpy.ones(1 << 20))
        if (child := os.fork()) != 0:
            print(view._screen._window._process.pid, child, flush=True)
        time.sleep(120)
    """
    with subprocess.Popen(python_running(source), stdout=subprocess.PIPE) as caller:
        window, child = map(int, caller.stdout.readline().split())
        try:
            assert snapshots_of(window)
            caller.kill()
            wait_until(lambda: not is_running(window))
            assert snapshots_of(child) == []
        finally:
            os.kill(child, signal.SIGKILL)


def test_a_window_on_a_path_outlives_its_script(desktop, pendulum):
    source = "import sys, tdscope; print(tdscope.show(sys.argv[1])._screen._window._process.pid)"
    window = int(run_python(source, pendulum.path).stdout)
    assert is_running(window)
    os.kill(window, signal.SIGTERM)


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/python.md"])
def test_the_manuals_python_runs(page):
    blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)
    assert blocks
    run_python("\n".join(blocks))
