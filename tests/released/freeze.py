"""Records what a release writes and answers, for the tests of later builds: PYTHON freeze.py CHECKOUT FOLDER.

CHECKOUT has a release build of that release. PYTHON has tensordict. FOLDER is new, and is never edited afterwards.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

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


def freeze(checkout, work):
    programs = checkout / "build/release/bin"
    homes = {f"XDG_{name}": str(work / name.lower()) for name in ("CONFIG_HOME", "STATE_HOME", "RUNTIME_DIR")}
    environment = os.environ | homes | {"QT_QPA_PLATFORM": "offscreen"}

    def run(program, *arguments):
        return subprocess.run([programs / program, *arguments], cwd=work, env=environment, capture_output=True)

    buffer().memmap(work / "source", robust_key=True)
    (work / "source/sub_dict").rename(work / "source/sub dict")
    (work / "source/meta.json").write_text((work / "source/meta.json").read_text().replace("sub_dict", "sub dict"))
    for name in ("folder", "archive.tdz", "weights.safetensors"):
        run("tdscope-cli", "convert", "source", name)
    run("tdscope-cli", "episodes", "folder", "--pick", ":2", "--save", "checkpoint")
    run("tdscope-cli", "like", "folder", "blank", "--select", "next", "--index", ":7")
    run("tdscope-cli", "bench", "--filter", "tensordict/clone", "--repetitions", "2")
    (work / "runtime_dir").mkdir(mode=0o700)
    run("tdscope", "folder", "--select", "observation", "--view", "heatmap", "--pin", "a b", "--pin", '["a/b"]')
    run("tdscope", "folder", "--select", "next/reward", "--view", "histogram")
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
