#pragma once
#include <cstdint>
#include <optional>
#include <string>

#include "core/platform/file_status.h"

// The calls on files that differ between systems. None throws Error. One that fails returns false, -1 or nothing, and
// leaves the cause in errno.
namespace tdscope::platform {

/// Files in this folder live in memory, and other processes can map them.
inline constexpr const char* kSharedMemoryFolder = "/dev/shm";

/// Follows links.
[[nodiscard]] std::optional<FileStatus> statusOfPath(const std::string& path);
/// The same, but a network file system asks its server, and does not answer from its cache.
[[nodiscard]] std::optional<FileStatus> currentStatusOfPath(const std::string& path);
/// Of a path below an open folder. With an empty path, it is the status of the open file or folder itself.
[[nodiscard]] std::optional<FileStatus> statusBelow(int descriptor, const char* relativePath);

/// Each returns the descriptor of a new file that has no name, open to read and write.
[[nodiscard]] int createUnnamedFile(const std::string& folder);
[[nodiscard]] int createSharedMemoryFile();
/// The same, but limited only by free memory. A container's shared memory folder is often tiny.
[[nodiscard]] int createPrivateMemoryFile();

/// Its entries are named by this process's open descriptors.
inline constexpr const char* kOwnDescriptorsFolder = "/proc/self/fd";

/// A path by which this process can open the same file again, even if it has been renamed or deleted.
[[nodiscard]] std::string pathOfDescriptor(int descriptor);

/// The same, for another process of the same user.
[[nodiscard]] std::string pathOfDescriptorForOthers(int descriptor);

/// The offset of the first stored byte at or after `byteOffset`. Fails with ENXIO if there is none.
[[nodiscard]] std::int64_t nextData(int descriptor, std::int64_t byteOffset);
/// The offset of the first hole at or after `byteOffset`. The end of the file counts as one.
[[nodiscard]] std::int64_t nextHole(int descriptor, std::int64_t byteOffset);

/// Grows the file and takes the disk space now.
[[nodiscard]] bool reserveSpace(int descriptor, std::int64_t byteSize);
/// Asks the kernel to drop the whole pages of this range from its cache.
[[nodiscard]] bool evictFromCache(int descriptor, std::int64_t byteOffset, std::int64_t byteSize);
/// Fails if anything is at `to`, and on file systems that cannot check that in the same step.
[[nodiscard]] bool renameWithoutReplacing(const std::string& from, const std::string& to);

/// Opens the same file again, for writes that bypass the page cache. Those must be of whole pages, from aligned memory.
/// Fails on any but a local disk, where each such write would wait for a server or could not be made.
[[nodiscard]] int openToWriteUncached(int descriptor);
/// Takes the disk space for a range within the file, where the file system does that without writing to it.
bool allocateWithoutWriting(int descriptor, std::int64_t byteOffset, std::int64_t byteSize);

/// Whether the file's pages are its only storage, as on tmpfs.
[[nodiscard]] bool isOnMemoryFileSystem(int descriptor);
/// Whether even currentStatusOfPath() may be answered from a cache: that of a FUSE program, or of a guest's 9P client.
[[nodiscard]] bool mayCacheStatus(int descriptor);
/// Whether syncFileSystem() writes every file and reports any failure. On NFS and FUSE, for example, it may do nothing.
[[nodiscard]] bool canSyncFileSystem(int descriptor);
/// Flushes the whole file system that holds the file, far sooner than an fsync of each file would.
[[nodiscard]] bool syncFileSystem(int descriptor);

}  // namespace tdscope::platform
