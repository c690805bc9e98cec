"""Records what a release writes and answers, for the tests of later builds: PYTHON freeze.py CHECKOUT FOLDER.

CHECKOUT has a release build of that release. PYTHON has tensordict and h5py. It needs xdotool, and a display of
1366x768 with Openbox. FOLDER is new, and is never edited afterwards.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import h5py
import torch
from tensordict import LazyStackedTensorDict, NonTensorData, NonTensorStack, TensorDict, tensorclass

AWKWARD_KEYS = ["a b", "a%20b", "50%", "a/b", "c:d", 'say "hi"?', "back\\slash", "line\nbreak", "naïve", "a.b"]
QUESTIONS = [
    ["ls", "folder"],
    ["ls", "folder", "next", "--index", "2:5"],
    ["ls", "archive.tdz"],
    ["ls", "weights.safetensors", "--group-dots"],
    ["ls", "checkpoint"],
    ["ls", "blank"],
    ["stats", "folder"],
    ["stats", "archive.tdz"],
    ["stats", "weights.safetensors"],
    ["stats", "checkpoint", "--filled"],
    ["stats", "folder", "n", "--derive", "n = step_count * 2 + 1"],
    ["show", "folder", "observation", "--index", "::-3, 1"],
    ["show", "folder", '["a/b"]'],
    ["show", "archive.tdz", "tokens"],
    ["show", "folder", "prompt"],
    ["export", "folder", "observation", "-o", "out/observation.npy"],
    ["like", "folder", "out/like", "--select", "next", "--batch", "20", "--dtype", "next/reward=half"],
    ["like", "folder", "out/plan", "--select", "observation", "--dry-run"],
    ["to", "folder", "cpu", "--key", "next", "--dtype", "float16", "--floats-only"],
    ["to", "folder", "meta", "--key", "next", "--dry-run"],
    ["convert", "folder", "out/copy.tdz", "--key", "next", "--index", ":4"],
    ["convert", "folder", "out/copy.safetensors", "--select", "observation", "--select", "prompt"],
    ["check", "folder"],
    ["check", "checkpoint"],
    ["find", "folder", "next/done and step_count > 2"],
    ["episodes", "folder"],
    ["episodes", "checkpoint", "--by-id", "--pick", "-1:"],
    ["diff", "folder", "archive.tdz"],
    ["diff", "blank", "checkpoint"],
    ["report", "folder", "-o", "out/report.html"],
    ["sample", "out/sample"],
    ["devices"],
    ["bench", "--list", "--filter", "tensordict/clone"],
    ["bench", "--results", "previous", "--baseline", "previous"],
    ["ls", "absent"],
    ["ls", "annotated"],
    *(["stats", name] for name in ("store.zarr", "demos.h5", "demos.npz", "demos.zarr")),
    *(["episodes", name] for name in ("demos.h5", "demos.npz", "demos.zarr")),
    ["episodes", "flattened", "--by-id"],
]


@tensorclass
class Labelled:
    label: torch.Tensor
    note: str


def buffer():
    observations = torch.arange(39.0).reshape(13, 3)
    done = torch.tensor([0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0]).bool().unsqueeze(1)
    reward = torch.arange(12.0).unsqueeze(1) / 4
    reward[8] = float("nan")
    members = [TensorDict({"x": torch.ones(12, width)}, [12]) for width in (1, 2)]
    entries = {
        "observation": observations[:-1],
        "step_count": torch.tensor([0, 1, 2, 3, 0, 1, 2, 0, 1, 2, 3, 4]),
        "next": {"observation": observations[1:], "reward": reward, "done": done},
        "agents": LazyStackedTensorDict(*members, stack_dim=1),
        "tokens": torch.nested.nested_tensor([torch.arange(1 + row % 3) for row in range(12)]),
        "sample": Labelled(torch.arange(12), "train", batch_size=[12]),
        "task": NonTensorData({"lr": 0.5}, batch_size=[12]),
        "prompt": NonTensorStack(*[f"row {row}" for row in range(12)]),
        "sub_dict": {"inner key": torch.arange(12, dtype=torch.bfloat16)},
    }
    awkward = {key: torch.arange(12, dtype=torch.int16) + number for number, key in enumerate(AWKWARD_KEYS)}
    return TensorDict(entries | awkward, [12])


def write_demos(path):
    with h5py.File(path, "w") as file:
        file.create_group("data").attrs["total"] = 12
        for number in range(3):
            demo = file.create_group(f"data/demo_{number}")
            demo["actions"] = torch.arange(8.0).reshape(4, 2) + 10 * number
            demo["actions"].attrs["units"] = "rad"
            demo["rewards"] = torch.arange(4.0) * number
            demo["obs/joints"] = torch.arange(12.0).reshape(4, 3) - number


def flattened():
    """Two environments in batches of three steps each. An episode has six."""
    ids = torch.tensor([0, 1, 0, 1, 2, 3, 2, 3]).repeat_interleave(3)
    step = torch.tensor([0, 0, 3, 3] * 2).repeat_interleave(3) + torch.arange(3).repeat(8)
    seen = (10.0 * ids + step).unsqueeze(1)
    following = {"observation": seen + 1, "reward": seen, "done": (step == 5).unsqueeze(1)}
    return TensorDict(observation=seen, action=-seen, collector={"traj_ids": ids}, next=following, batch_size=[24])


def type_into_window(*steps):
    """A step is a point to click, keys to press or, after a space, text to type."""
    for step in steps:
        time.sleep(1)
        if isinstance(step, tuple):
            words = ["mousemove", *map(str, step), "click", "1"]
        else:
            words = ["type", step[1:]] if step.startswith(" ") else ["key", "--delay", "200", *step.split()]
        subprocess.run(["xdotool", *words], check=True)
    time.sleep(1)


def freeze(checkout, work):
    programs = checkout / "build/release/bin"
    homes = {f"XDG_{name}": str(work / name.lower()) for name in ("CONFIG_HOME", "STATE_HOME", "RUNTIME_DIR")}
    environment = os.environ | homes

    def run(program, *arguments):
        return subprocess.run([programs / program, *arguments], cwd=work, env=environment, capture_output=True)

    buffer().memmap(work / "source", robust_key=True)
    (work / "source/sub_dict").rename(work / "source/sub dict")
    (work / "source/meta.json").write_text((work / "source/meta.json").read_text().replace("sub_dict", "sub dict"))
    for name in ("folder", "archive.tdz", "weights.safetensors"):
        run("tdscope-cli", "convert", "source", name)
    run("tdscope-cli", "episodes", "folder", "--pick", ":2", "--save", "checkpoint")
    run("tdscope-cli", "like", "folder", "blank", "--select", "next", "--index", ":7")
    run(
        "tdscope-cli",
        "convert",
        "source",
        "store.zarr",
        "--select",
        "next",
        "--select",
        "prompt",
        "--select",
        "sub dict",
    )
    write_demos(work / "source.h5")
    run("tdscope-cli", "convert", "source.h5", "annotated")
    for name in ("demos.h5", "demos.npz", "demos.zarr"):
        run("tdscope-cli", "episodes", "source.h5", "--pick", "1:", "--save", name, "--same-layout")
    (work / "source.h5").unlink()
    flattened().memmap(work / "flattened")
    run("tdscope-cli", "episodes", "demos.h5", "--pick", "1", "--mark", "drop", "--note", "slips, naïvely")
    run("tdscope-cli", "episodes", "flattened", "--pick", "3", "--mark", "keep")
    run("tdscope-cli", "episodes", "flattened", "--by-id", "--pick", "2", "--mark", "drop", "--note", "joined")
    run("tdscope-cli", "episodes", "demos.h5", "--export-marks", "demos-marks.json")
    run("tdscope-cli", "episodes", "flattened", "--by-id", "--export-marks", "flattened-marks.json")
    run("tdscope-cli", "bench", "--filter", "tensordict/clone", "--repetitions", "2")
    (work / "runtime_dir").mkdir(mode=0o700)
    run("tdscope", "folder", "--select", "observation", "--view", "heatmap", "--pin", "a b", "--pin", '["a/b"]')
    run("tdscope", "folder", "--select", "next/reward", "--view", "histogram")
    run("tdscope", "--quit")
    time.sleep(1)
    (work / "config_home/tdscope/tdscope.conf").rename(work / "pins.conf")  # pins would move the buttons
    run("tdscope", "flattened", "--select", "action")
    type_into_window((72, 29), (150, 252), "alt+c", " torque", "alt+a", " time, joint", "Return")  # Name axes
    type_into_window("alt+i r", "alt+w", " action", "Return")
    type_into_window("ctrl+i", (1203, 543), " peak = max(abs(action))", "Return")  # Column
    run("tdscope", "--quit")

    answers = []
    for question in QUESTIONS:
        done = run("tdscope-cli", *question, "--json")
        answer = json.loads(done.stdout.decode().replace(str(work), "$HERE"))
        answers.append(json.dumps({"run": question, "status": done.returncode, "json": answer}))
    (work / "answers.jsonl").write_text("\n".join(answers) + "\n")
    for name in ("source", "out", "runtime_dir"):
        shutil.rmtree(work / name)
    shutil.copytree(checkout / "examples/sample_batch", work / "example")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="release-") as folder:
        freeze(Path(sys.argv[1]).resolve(), Path(folder))
        shutil.copytree(folder, sys.argv[2])
