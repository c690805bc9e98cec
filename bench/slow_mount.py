"""Mounts a folder through FUSE, and holds back each reply as a distant file server would. Nothing can be written.

    slow_mount.py FOLDER MOUNT_POINT MILLISECONDS

It needs the right to mount, as under `unshare --mount --map-root-user`. Once unmounted, it prints how many calls it
answered, and the most that waited at one time.

It speaks the kernel's protocol (linux/fuse.h) itself. With libfuse 2, on which fusepy stands, the kernel looks up one
name at a time in each folder, which NFS and Lustre do not.
"""

import contextlib
import ctypes
import errno
import json
import os
import select
import struct
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path

LOOKUP, FORGET, GETATTR, READLINK, OPEN, READ, STATFS, RELEASE = 1, 2, 3, 5, 14, 15, 17, 18
INIT, OPENDIR, READDIR, RELEASEDIR, INTERRUPT, BATCH_FORGET = 26, 27, 28, 29, 36, 42
ASYNC_READ, PARALLEL_DIROPS = 1 << 0, 1 << 18
REQUEST_HEADER = struct.Struct("IIQQ16x")
REPLY_HEADER = struct.Struct("IiQ")
CACHED_SECONDS = 3  # the least for which NFS trusts a file's attributes
LIBC = ctypes.CDLL(None, use_errno=True)


def attributes(path: bytes) -> bytes:
    found = os.lstat(path)
    seconds = [int(found.st_mtime)] * 3
    owner = (found.st_mode, found.st_nlink, os.getuid(), os.getgid())
    return struct.pack("6Q12x4I12x", found.st_ino, found.st_size, found.st_blocks, *seconds, *owner)


class Files:
    """What the kernel knows as node n is at paths[n]."""

    def __init__(self, folder: bytes) -> None:
        self.paths = [b"", folder]
        self.nodes: dict[bytes, int] = {}
        self.listings: dict[bytes, list[bytes]] = {}

    def look_up(self, path: bytes) -> bytes:
        found = attributes(path)
        if path not in self.nodes:
            self.nodes[path] = len(self.paths)
            self.paths.append(path)
        return struct.pack("4Q8x", self.nodes[path], 0, CACHED_SECONDS, CACHED_SECONDS) + found

    def entries(self, path: bytes, first: int, size: int) -> bytes:
        if first == 0:
            self.listings[path] = os.listdir(path)
        packed = b""
        for place, name in enumerate(self.listings[path][first : first + size], first + 1):
            entry = struct.pack("QQI4x", place, place, len(name)) + name + bytes(-len(name) % 8)
            if len(packed) + len(entry) > size:
                break
            packed += entry
        return packed

    def answer(self, call: int, node: int, body: bytes) -> bytes:
        path = self.paths[node]
        if call == INIT:
            return struct.pack("4I2H2I36x", 7, 31, 1 << 17, ASYNC_READ | PARALLEL_DIROPS, 1024, 1024, 4096, 1)
        if call == LOOKUP:
            return self.look_up(path + b"/" + body.rstrip(b"\0"))
        if call == GETATTR:
            return struct.pack("Q8x", CACHED_SECONDS) + attributes(path)
        if call == READLINK:
            return os.readlink(path)
        if call == READDIR:
            return self.entries(path, *struct.unpack_from("8xQI", body))
        if call == READ:
            offset, size = struct.unpack_from("8xQI", body)
            with open(path, "rb", buffering=0) as file:
                return os.pread(file.fileno(), size, offset)
        if call in (OPEN, OPENDIR):
            return bytes(16)
        if call == STATFS:
            return bytes(80)
        if call in (RELEASE, RELEASEDIR):
            return b""
        raise OSError(errno.ENOSYS, "not offered")


def serve(device: int, files: Files, delay: float) -> dict[str, int]:
    """Until it is unmounted. Replies wait in a queue, so any number of calls can be under way."""
    waiting: deque[tuple[float, bytes]] = deque()
    counts = {"calls": 0, "most_at_once": 0}
    while True:
        while waiting and waiting[0][0] <= time.monotonic():
            with contextlib.suppress(FileNotFoundError):  # its caller has gone
                os.write(device, waiting.popleft()[1])
        try:
            request = os.read(device, 1 << 16)
        except BlockingIOError:
            select.select([device], [], [], max(waiting[0][0] - time.monotonic(), 0) if waiting else None)
            continue
        except OSError as error:
            if error.errno in (errno.ENODEV, errno.ECONNABORTED):
                return counts
            raise
        due = time.monotonic() + delay
        _, call, number, node = REQUEST_HEADER.unpack_from(request)
        if call in (FORGET, BATCH_FORGET, INTERRUPT):
            continue
        try:
            code, reply = 0, files.answer(call, node, request[REQUEST_HEADER.size :])
        except OSError as error:
            code, reply = error.errno or errno.EIO, b""
        waiting.append((due, REPLY_HEADER.pack(REPLY_HEADER.size + len(reply), -code, number) + reply))
        counts["calls"] += 1
        counts["most_at_once"] = max(counts["most_at_once"], len(waiting))


@contextlib.contextmanager
def mounted(folder: Path, milliseconds: float) -> Iterator[tuple[Path, dict[str, int]]]:
    """A new mount, of which the kernel has cached nothing, and its counts, which are filled in when it ends."""
    counts: dict[str, int] = {}
    with tempfile.TemporaryDirectory() as mount_point:
        command = [sys.executable, __file__, str(folder), mount_point, str(milliseconds)]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
            while not os.path.ismount(mount_point):
                if server.poll() is not None:
                    raise RuntimeError("the mount failed")
                time.sleep(0.01)
            try:
                yield Path(mount_point), counts
            finally:
                subprocess.run(["umount", "--lazy", "--force", mount_point], check=True)
            counts.update(json.loads(server.communicate()[0]))


def main() -> None:
    folder, mount_point, milliseconds = map(os.fsencode, sys.argv[1:])
    device = os.open("/dev/fuse", os.O_RDWR | os.O_NONBLOCK)
    options = f"fd={device},rootmode=40000,user_id={os.getuid()},group_id={os.getgid()}"
    if LIBC.mount(b"slow", mount_point, b"fuse", ctypes.c_ulong(0), options.encode()) != 0:
        sys.exit(f"cannot mount: {os.strerror(ctypes.get_errno())}")
    print(json.dumps(serve(device, Files(folder), float(milliseconds) / 1000)))


if __name__ == "__main__":
    main()
