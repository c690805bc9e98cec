import os
import shlex
import subprocess

import pytest
import tdscope
import torch
from support import PROGRAMS, ROOT
from tensordict import TensorDict


@pytest.fixture(autouse=True)
def private_surroundings(tmp_path, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "TDSCOPE_SSH"):
        monkeypatch.delenv(name, raising=False)
    for name in ("XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME", "TDSCOPE_BENCH_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def steps():
    """Episodes of 5, 3 and 12 steps. Every value tells which row it is in."""
    rows = torch.arange(20)
    done = torch.isin(rows, torch.tensor([4, 7, 19])).unsqueeze(1)
    return TensorDict(
        row=rows,
        observation=rows.unsqueeze(1) * torch.tensor([1.0, 10.0, -1.0]),
        next={"reward": rows.unsqueeze(1) / 4, "done": done},
        batch_size=[20],
    )


@pytest.fixture
def mapped(steps, tmp_path):
    return steps.memmap(tmp_path / "steps")


@pytest.fixture
def data(mapped, tmp_path):
    return tdscope.open(tmp_path / "steps")


@pytest.fixture(scope="session")
def pendulum(tmp_path_factory):
    return tdscope.sample(tmp_path_factory.mktemp("sample") / "buffer")


@pytest.fixture
def far(tmp_path, monkeypatch):
    """A host "far" that shares this machine's files, reached through a stand-in for ssh."""
    host = tmp_path / "far"
    for name in ("home", "tmp", "bin"):
        (host / name).mkdir(parents=True)
    (host / "bin/tdscope-cli").symlink_to(PROGRAMS / "tdscope-cli")
    monkeypatch.setenv("TDSCOPE_SSH", shlex.join(["bash", str(ROOT / "tests/support/test-ssh.bash"), str(host)]))
    return host


@pytest.fixture(scope="session")
def x_server():
    reading, writing = os.pipe()
    command = ["Xvfb", "-displayfd", str(writing), "-nolisten", "tcp", "-noreset", "-screen", "0", "1280x720x24"]
    with subprocess.Popen(command, pass_fds=[writing], stderr=subprocess.DEVNULL) as server:
        os.close(writing)
        with open(reading) as number:
            yield ":" + number.readline().strip()
        server.terminate()


@pytest.fixture
def desktop(x_server, monkeypatch):
    monkeypatch.setenv("DISPLAY", x_server)
