"""The command line on real FUSE mounts that behave as network file systems do. scripts/test-network-fs runs it."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
import unittest.mock
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parents[1] / "bench"))

import slow_mount  # noqa: E402

CLI = os.environ.get("TDSCOPE_CLI", HERE.parents[1] / "build/release/bin/tdscope-cli")
WRITING_COMMANDS = [
    ["convert", "{source}", "{target}/copy"],
    ["convert", "{source}", "{target}/copy.tdz"],
    ["convert", "{source}", "{target}/copy.safetensors"],
    ["to", "{source}", "disk:{target}/moved"],
    ["export", "{source}", "observation", "-o", "{target}/x.npy"],
    ["export", "{source}", "observation", "-o", "{target}/x.csv"],
    ["report", "{source}", "-o", "{target}/x.html"],
]


def run(*arguments):
    return subprocess.run([CLI, *map(str, arguments)], capture_output=True, text=True, timeout=120, check=False)


class NetworkFileSystemTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.served = self.folder / "served"
        self.served.mkdir()
        self.answer("sample", self.folder / "sample")
        self.source = self.folder / "source"
        self.answer("convert", self.folder / "sample", self.source, "--index", ":100")

    def answer(self, *arguments):
        done = run(*arguments, "--json")
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    @contextlib.contextmanager
    def mounted(self, *faults):
        mount_point = Path(tempfile.mkdtemp(dir=self.folder))
        with subprocess.Popen([sys.executable, HERE / "passthrough.py", self.served, mount_point, *faults]) as server:
            try:
                while not mount_point.is_mount():
                    self.assertIsNone(server.poll(), "the mount failed")
                    time.sleep(0.01)
                yield mount_point
            finally:
                server.terminate()

    def write_everything(self, target):
        for command in WRITING_COMMANDS:
            yield command, run(*(word.format(source=self.source, target=target) for word in command))

    def test_a_scratch_folder_has_its_length_though_no_hole_shows(self):
        scratch = self.served / "scratch"
        self.answer("like", self.source, scratch, "--batch", 1_000_000)
        for leaf in (self.folder / "sample").rglob("*.memmap"):
            with (scratch / leaf.relative_to(self.folder / "sample")).open("r+b") as file:
                file.write(leaf.read_bytes()[: leaf.stat().st_size * 2000 // 5000])
        with self.mounted() as mount:
            self.assertEqual(self.answer("ls", mount / "scratch")["filled_rows"], 2000)

    def test_no_scan_is_kept_where_times_may_come_from_a_cache(self):
        self.answer("convert", self.source, self.served / "data")
        for file in self.served.rglob("*"):
            os.utime(file, (time.time() - 3600,) * 2)
        self.enterContext(unittest.mock.patch.dict(os.environ, XDG_CACHE_HOME=str(self.folder / "cache")))
        self.answer("prepare", self.served / "data")
        with self.mounted() as mount:
            self.assertIn("a file's time may come from a cache", run("prepare", mount / "data").stderr)
            self.assertFalse(self.answer("stats", mount / "data", "--reuse")["reused"])

    def test_a_file_that_cannot_be_mapped_is_streamed(self):
        self.answer("convert", self.source, self.served / "data")
        with self.mounted("no-mapping") as mount:
            self.assertEqual(self.answer("diff", mount / "data", self.source)["differences"], [])
            ours, theirs = (self.answer("stats", path)["nodes"] for path in (mount / "data", self.source))
            self.assertEqual([node.get("stats") for node in ours], [node.get("stats") for node in theirs])
            moved = self.answer("to", mount / "data", "cpu")["nodes"]
            self.assertEqual({node["mapped"] for node in moved if node["kind"] == "tensor"}, {False})
            self.assertIn("streamed", run("ls", mount / "data").stdout)

    def test_opening_overlaps_its_calls_with_few_descriptors(self) -> None:
        leaf = {"shape": [2], "dtype": "torch.uint8", "is_nested": False}
        top = {f"dict{i}": {"type": "TensorDict"} for i in range(300)}
        (self.served / "meta.json").write_text(json.dumps({"shape": [2], **top}))
        for name in top:
            (self.served / name).mkdir()
            (self.served / name / "meta.json").write_text(json.dumps({"shape": [2], "x": leaf}))
            (self.served / name / "x.memmap").write_bytes(b"hi")
        with slow_mount.mounted(self.served, milliseconds=5) as (mount, counts):
            listed = subprocess.check_output(["prlimit", "--nofile=256", CLI, "ls", mount, "--json"])
        self.assertEqual(json.loads(listed)["nodes"], self.answer("ls", self.served)["nodes"])
        self.assertGreater(counts["most_at_once"], 8)

    def test_writing_needs_neither_mappings_nor_known_free_space(self):
        with self.mounted("no-mapping", "no-free-space") as mount:
            for command, done in self.write_everything(mount):
                self.assertEqual(done.returncode, 0, (command, done.stderr))
            self.answer("like", self.source, mount / "like")
        for name in ("copy", "copy.tdz", "moved"):
            self.assertEqual(self.answer("diff", self.served / name, self.source)["differences"], [])

    def assert_every_write_fails(self, fault):
        with self.mounted(fault) as mount:
            for command, done in self.write_everything(mount):
                with self.subTest(command=command):
                    self.assertEqual(done.returncode, 2)
                    self.assertIn("Disk quota exceeded", done.stderr)
                    self.assertIn(str(mount), done.stderr)
                    self.assertEqual(os.listdir(self.served), [])

    def test_a_write_that_fails_on_closing_leaves_no_output(self):
        self.assert_every_write_fails("close-fails")

    def test_a_write_that_fails_on_flushing_leaves_no_output(self):
        self.assert_every_write_fails("fsync-fails")


if __name__ == "__main__":
    unittest.main()
