import json
import os
import subprocess
import sys
import textwrap
import time
from contextlib import suppress
from pathlib import Path

import tdscope

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(tdscope.__file__).parent / "programs/bin"


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def command_line(*words):
    done = subprocess.run([PROGRAMS / "tdscope-cli", *map(str, words), "--json"], capture_output=True, check=False)
    return json.loads(done.stdout)


def python_running(source, *words):
    return [sys.executable, "-c", textwrap.dedent(source), *map(str, words)]


def run_python(source, *words, status=0):
    done = subprocess.run(python_running(source, *words), capture_output=True, text=True, timeout=180, check=False)
    assert done.returncode == status, done.stderr
    return done


def is_running(process):
    return Path(f"/proc/{process}/exe").exists()


def open_files(process):
    """For each descriptor, what it names and its status."""
    found = []
    for link in Path(f"/proc/{process}/fd").iterdir():
        with suppress(FileNotFoundError):  # it has been closed meanwhile
            found.append((os.readlink(link), link.stat()))
    return found


def write_ring(rows, folder, cursor):
    """A full TorchRL checkpoint whose oldest row is at `cursor`."""
    rows.apply(lambda leaf: leaf.roll(cursor, 0)).memmap(folder / "storage")
    length = rows.numel()
    (folder / "storage/storage_metadata.json").write_text(
        json.dumps({"metadata": {}, "is_pytree": False, "len": length})
    )
    (folder / "writer").mkdir()
    (folder / "writer/metadata.json").write_text(json.dumps({"cursor": cursor, "write_count": len(rows) + cursor}))
    (folder / "buffer_metadata.json").write_text('{"batch_size": null}')
    return folder


def like_torchrls(name, **members):
    """conda-forge has no TorchRL. Such an object has the attributes of its class that tdscope reads."""
    return type(name, (), {"__module__": "torchrl.data.replay_buffers", **members})()


def buffer_like_torchrls(rows, length, cursor, **members):
    storage = like_torchrls("TensorStorage", _storage=rows, max_size=len(rows), __len__=lambda _: length, **members)
    return like_torchrls("ReplayBuffer", _storage=storage, _writer=like_torchrls("RoundRobinWriter", _cursor=cursor))


def write_hollow(folder, values):
    """One float32 leaf "x" that is all a hole. What is derived from it takes long to scan, and costs no disk."""
    folder.mkdir()
    leaf = {"device": "cpu", "shape": [values], "dtype": "torch.float32"}
    kind = "<class 'tensordict._td.TensorDict'>"
    (folder / "meta.json").write_text(json.dumps({"x": leaf, "shape": [values], "device": "cpu", "_type": kind}))
    with open(folder / "x.memmap", "wb") as file:
        file.truncate(4 * values)
    return folder
