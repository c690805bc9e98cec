"""Checks a package that was just installed, with only the standard library. Takes an HDF5 file of 1, 2, 6."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import tdscope

with tempfile.TemporaryDirectory() as folder:
    data = tdscope.sample(f"{folder}/buffer")
    assert data.find("isnan(next/reward)").rows == [[1337]]
    assert data.stats("pixels").count == 2000 * 84 * 84 * 3

    # An error from a worker thread passes through every C++ library in the package.
    os.truncate(f"{folder}/buffer/pixels.memmap", 1 << 24)
    try:
        data.top("pixels")
    except tdscope.Error as error:
        assert "pixels.memmap" in str(error)
    else:
        raise AssertionError("a truncated file was read")

    with tdscope.show(data.path, select="action", where="text") as view:
        view.screenshot(f"{folder}/action.png")
    assert Path(folder, "action.png").stat().st_size > 20_000
    assert data.benchmark("open warm", python="").cases[0].mean_s > 0
    for command in ("tdscope", "tdscope-cli"):
        said = subprocess.check_output([Path(sys.executable).with_name(command), "--version"], text=True)
        assert said.split() == [command, tdscope.__version__]

    # Each command by its bare name, as a user types it. Only opening something makes the window load Qt's plugins.
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    typed = {"cwd": folder, "env": {**os.environ, "PATH": path}, "text": True}
    assert "2,000" in subprocess.check_output(["tdscope-cli", "stats", "buffer", "action"], **typed)
    subprocess.check_call(["tdscope", "buffer", "--select", "action", "--screenshot", "typed.png"], **typed)
    assert Path(folder, "typed.png").stat().st_size > 20_000

for path in sys.argv[1:]:
    assert tdscope.open(path).stats("x").mean == 3
print("tdscope", tdscope.__version__, "works in Python", sys.version.split()[0])
