"""Mounts a folder through FUSE with the faults of a network file system.

    passthrough.py FOLDER MOUNT_POINT [FAULT...]

It never reports holes, like NFS before 4.2. The other faults are named in FAULTS.
"""

import errno
import os
import sys

from fusepy import FUSE, FuseOSError, Operations

FAULTS = {
    "no-mapping": "refuses shared mappings",
    "no-free-space": "reports a disk of no size",
    "close-fails": "takes tensor data, but drops it and says so on closing, as over a quota",
    "fsync-fails": "says so only when the file is flushed",
}
STATUS_FIELDS = ("st_mode", "st_ino", "st_nlink", "st_uid", "st_gid", "st_size", "st_blocks", "st_mtime", "st_ctime")
DISK_FIELDS = ("f_bsize", "f_frsize", "f_blocks", "f_bfree", "f_bavail", "f_namemax")


class Passthrough(Operations):
    def __init__(self, folder, faults):
        self.folder = folder
        self.faults = faults
        self.dropped = set()  # the inodes of files that lost a write

    def getattr(self, path, fh=None):
        status = os.lstat(self.folder + path)
        return {name: getattr(status, name) for name in STATUS_FIELDS}

    def statfs(self, path):
        disk = os.statvfs(self.folder)
        return {} if "no-free-space" in self.faults else {name: getattr(disk, name) for name in DISK_FIELDS}

    def readdir(self, path, fh):
        return [".", "..", *os.listdir(self.folder + path)]

    def mkdir(self, path, mode):
        os.mkdir(self.folder + path, mode)

    def rmdir(self, path):
        os.rmdir(self.folder + path)

    def unlink(self, path):
        os.unlink(self.folder + path)

    def rename(self, old, new):
        os.rename(self.folder + old, self.folder + new)

    def truncate(self, path, length, fh=None):
        os.truncate(self.folder + path, length)

    def open(self, path, flags):
        return os.open(self.folder + path, flags)

    def create(self, path, mode, fi=None):
        return os.open(self.folder + path, os.O_RDWR | os.O_CREAT, mode)

    def read(self, path, size, offset, fh):
        return os.pread(fh, size, offset)

    def write(self, path, data, offset, fh):
        if self.faults & {"close-fails", "fsync-fails"} and not path.endswith(".json"):
            self.dropped.add(os.fstat(fh).st_ino)
            data = bytes(len(data))
        return os.pwrite(fh, data, offset)

    def fail_if_dropped(self, fault, fh):
        if fault in self.faults and os.fstat(fh).st_ino in self.dropped:
            self.dropped.remove(os.fstat(fh).st_ino)  # an error is reported once
            raise FuseOSError(errno.EDQUOT)

    def flush(self, path, fh):
        self.fail_if_dropped("close-fails", fh)

    def fsync(self, path, datasync, fh):
        self.fail_if_dropped("fsync-fails", fh)

    def release(self, path, fh):
        os.close(fh)


if __name__ == "__main__":
    folder, mount_point, *faults = sys.argv[1:]
    if unknown := set(faults) - set(FAULTS):
        sys.exit(f"unknown faults: {unknown}")
    FUSE(Passthrough(folder, set(faults)), mount_point, foreground=True, use_ino=True, direct_io="no-mapping" in faults)
