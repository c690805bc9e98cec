"""The command line against a real Slurm of two nodes. scripts/test-slurm runs it."""

import json
import os
import random
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from array import array
from pathlib import Path

CLI = os.environ.get("TDSCOPE_CLI", Path(__file__).resolve().parents[2] / "build/release/bin/tdscope-cli")
IN_ALLOCATION = ["salloc", "--quiet", "--nodes=2"]
ROWS = 600_000


def start(*arguments, prefix=()):
    command = [*prefix, CLI, *map(str, arguments), "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def finish(process):
    out, err = process.communicate(timeout=120)
    return process.returncode, out, err


def run(*arguments, prefix=()):
    return finish(start(*arguments, prefix=prefix))


def wait_for(look):
    deadline = time.monotonic() + 60
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def running_shards():
    """Each task's process by its shard's number. with-slurm gives these tests a process space of their own."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        try:
            words = (process / "cmdline").read_text().split("\0")
        except OSError:
            continue
        if words[1:2] == ["shard"]:
            found[int(words[3])] = int(process.name)
    return found


def queue():
    return subprocess.run(["squeue", "--noheader"], capture_output=True, text=True, check=True).stdout


def write_dict(folder, leaves, batch_size):
    folder.mkdir(parents=True, exist_ok=True)
    meta = {"shape": batch_size}
    for name, leaf in leaves.items():
        if isinstance(leaf, dict):
            write_dict(folder / name, leaf, batch_size)
            meta[name] = {"type": "TensorDict"}
        else:
            dtype, shape, values = leaf
            (folder / f"{name}.memmap").write_bytes(values)
            meta[name] = {"dtype": f"torch.{dtype}", "shape": shape}
    (folder / "meta.json").write_text(json.dumps(meta))


def write_buffer(folder):
    """Each float leaf is several parts long, and its episodes cross their edges."""
    dice = random.Random(1)
    observed = (array("f", (dice.gauss(0, 1) for _ in range(100_003))) * 25)[: 4 * ROWS + 4]
    following = observed[4:]
    following[1_048_577] = float("nan")
    rewards = array("d", (dice.gauss(0, 1) * 10 ** dice.randint(-8, 8) for _ in range(ROWS)))
    done = bytes(dice.random() < 0.001 for _ in range(ROWS))
    step = {
        "observation": ("float32", [ROWS, 4], following),
        "reward": ("float64", [ROWS, 1], rewards),
        "done": ("bool", [ROWS, 1], done),
    }
    write_dict(folder, {"observation": ("float32", [ROWS, 4], observed[:-4]), "next": step}, [ROWS])
    for file in folder.rglob("*"):
        os.utime(file, (time.time() - 3600,) * 2)


class SlurmTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs start with it ignored
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="it's 100%a $HOME ")))
        os.environ["XDG_CACHE_HOME"] = str(cls.folder / "cache")
        os.environ["XDG_STATE_HOME"] = str(cls.folder / "state")
        cls.buffer = cls.folder / "buffer"
        write_buffer(cls.buffer)
        # A sum with a hole is no hole, so these take as long to scan as is wanted, and no room.
        cls.slow, cls.endless = (cls.sparse(name, size) for name, size in [("slow", 1 << 30), ("endless", 1 << 40)])

    @classmethod
    def sparse(cls, name, size):
        write_dict(cls.folder / name, {"x": ("uint8", [size], b"\7")}, [size])
        os.truncate(cls.folder / name / "x.memmap", size)
        return ["stats", cls.folder / name, "y", "--derive", "y = x + 0.1"]

    def tearDown(self):
        wait_for(lambda: not queue())
        self.assertEqual(json.loads(run("cache", "--clear")[1])["bytes"], 0)

    def shard_files(self, pattern):
        return sorted((self.folder / "cache").rglob(pattern))

    def test_each_command_answers_as_one_machine_does(self):
        other = self.folder / "other"
        shutil.copytree(self.buffer, other)
        with (other / "observation.memmap").open("r+b") as file:
            file.seek(5_000_000)
            file.write(b"other")
        commands = [
            ["stats", self.buffer],
            ["stats", self.buffer, "observation", "--axis", "-1", "--quantiles", "0.01,0.5"],
            ["check", self.buffer],
            ["find", self.buffer, "observation > 3.5", "--show", "next/reward"],
            ["top", self.buffer, "norm(observation) * next/reward", "-k", 30],
            ["diff", self.buffer, other],
            ["episodes", self.buffer, "--cursor", 123_456, "--column", "sum(observation)"],
            ["report", self.buffer, "-o", self.folder / "page.html", "--force"],
            ["prepare", self.buffer],
        ]
        for number, command in enumerate(commands):
            alone = run(*command)
            self.assertLess(alone[0], 2, alone)
            page = (self.folder / "page.html").read_bytes() if command[0] == "report" else None
            for tasks, prefix in [(2, ()), (3 + number, IN_ALLOCATION)]:
                with self.subTest(command=command, prefix=prefix):
                    self.assertEqual(run(*command, "--slurm", tasks, prefix=prefix), alone)
                    if page:
                        self.assertEqual((self.folder / "page.html").read_bytes(), page)
        self.assertEqual(self.shard_files("shard-*"), [])

    def test_what_the_cluster_prepared_is_reused(self):
        self.assertEqual(run("prepare", self.buffer, "--slurm", 5, prefix=IN_ALLOCATION)[0], 0)
        for command in [
            ["stats", self.buffer],
            ["episodes", self.buffer],
            ["find", self.buffer, "isnan(next/observation)"],
        ]:
            kept = json.loads(run(*command, "--reuse", "--slurm", 2, "--slurm-args", "--hold")[1])
            self.assertTrue(kept.pop("reused") and kept.pop("scanned_at"))
            self.assertEqual(kept, json.loads(run(*command)[1]))

    def test_a_killed_task_costs_only_its_own_shard(self):
        alone = run(*self.slow)
        for prefix in [(), IN_ALLOCATION]:
            with self.subTest(prefix=prefix):
                process = start(*self.slow, "--slurm", 2, prefix=prefix)
                wait_for(lambda: self.shard_files("shard-1.progress"))
                os.kill(running_shards()[1], signal.SIGKILL)
                wait_for(lambda: self.shard_files("shard-0.result") and 0 not in running_shards())
                later = set()
                while process.poll() is None:
                    later |= set(running_shards())
                    time.sleep(0.01)
                self.assertEqual(finish(process), alone)
                self.assertEqual(later, {1})

    def test_a_shard_that_keeps_failing_is_named_and_a_new_run_resumes(self):
        process = start(*self.slow, "--slurm", 2, prefix=IN_ALLOCATION)
        while process.poll() is None:
            if task := running_shards().get(1):
                os.kill(task, signal.SIGTERM)
            time.sleep(0.01)
        status, out, err = finish(process)
        self.assertEqual((status, list(json.loads(out))), (2, ["error"]))
        self.assertIn("shard 1 failed 3 times", err)
        self.assertIn(str(self.shard_files("shard-1.log")[0]), err)

        process = start(*self.slow, "--slurm", 2)
        self.assertEqual(list(wait_for(running_shards)), [1])
        self.assertNotIn("_0", queue())
        self.assertEqual(finish(process), run(*self.slow))

    def test_ctrl_c_cancels_the_jobs(self):
        process = start(*self.endless, "--slurm", 4)
        wait_for(lambda: len(running_shards()) == 2)
        process.send_signal(signal.SIGINT)
        self.assertEqual(finish(process)[0], -signal.SIGINT)
        wait_for(lambda: not running_shards() and not queue())

    def test_ctrl_c_ends_the_step_and_leaves_the_allocation(self):
        script = '"$@" & echo $!; wait; read -r'
        command = [*IN_ALLOCATION, "bash", "-c", script, "bash", CLI, *self.endless, "--slurm", "2"]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as shell:
            wait_for(lambda: len(running_shards()) == 2)
            os.kill(int(shell.stdout.readline()), signal.SIGTERM)
            wait_for(lambda: not running_shards())
            self.assertIn(" R ", queue())

    def test_the_surroundings_of_a_job_change_no_answer(self):
        expected = run("stats", self.buffer)
        gpus = ["salloc", "--quiet", "--nodes=2", "--gpus=2"]
        for prefix, options in [
            ([*gpus, "--ntasks=2", "--gpus-per-task=1"], ""),
            ([*gpus, "--ntasks-per-gpu=1"], ""),
            ([*IN_ALLOCATION, "--ntasks=2", "--cpus-per-task=1", "--mem=1M"], "-c 16"),
            ([*IN_ALLOCATION, "--mem=1M"], "--cpus-per-task=16"),
            (["env", "SQUEUE_PARTITION=other", "SQUEUE_USERS=nobody"], ""),
            (["env", "SLURM_JOB_ID=987654"], ""),
            (["env", "SLURM_JOB_ID=1"], ""),  # it has ended by now
        ]:
            with self.subTest(prefix=prefix):
                status, out, err = run("stats", self.buffer, "--slurm", 4, "--slurm-args", options, prefix=prefix)
                self.assertEqual((status, out), expected[:2], err)

    def test_a_change_while_it_is_queued_is_noticed(self):
        command = self.sparse("changing", 1000)
        process = start(*command, "--slurm", 2, "--slurm-args", "--hold -J 'two words'")
        wait_for(lambda: "two word" in queue())
        with (self.folder / "changing/x.memmap").open("r+b") as file:
            file.write(b"new")
        subprocess.run(["scontrol", "release", queue().split()[0].split("_")[0]], check=True)
        status, _, err = finish(process)
        self.assertEqual(status, 2)
        self.assertIn("x.memmap: changed while it was scanned", err)

    def test_a_shard_is_no_helper_of_ssh(self):
        """A server that the window started passes this variable on."""
        export = "--export=ALL,TDSCOPE_ASKPASS_SOCKET=none"
        self.assertEqual(run("check", self.buffer, "--slurm", 2, "--slurm-args", export), run("check", self.buffer))

    def test_slurm_s_refusal_is_passed_on(self):
        status, _, err = run("check", self.buffer, "--slurm", 2, "--slurm-args", "--partition=none")
        self.assertEqual(status, 2)
        self.assertIn("Invalid partition name", err)


if __name__ == "__main__":
    unittest.main()
