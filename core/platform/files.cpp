#include "core/platform/files.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>

namespace tdscope::platform {
namespace {

FileType typeOfMode(mode_t mode) {
  if (S_ISREG(mode)) return FileType::Regular;
  return S_ISDIR(mode) ? FileType::Folder : FileType::Special;
}

/// Unsigned, so that an absurd time wraps instead of overflowing.
std::uint64_t nanosecondsOf(const statx_timestamp& time) {
  constexpr std::uint64_t kNanosecondsEach = 1'000'000'000;
  return static_cast<std::uint64_t>(time.tv_sec) * kNanosecondsEach + time.tv_nsec;
}

std::optional<FileStatus> statusAt(int folder, const char* path, int flags) {
  constexpr std::int64_t kStatBlockBytes = 512;
  constexpr unsigned kWanted =
      STATX_TYPE | STATX_INO | STATX_NLINK | STATX_SIZE | STATX_BLOCKS | STATX_BTIME | STATX_MTIME | STATX_CTIME;
  struct statx info {};
  if (::statx(folder, path, flags, kWanted, &info) != 0) return std::nullopt;
  const std::uint64_t birth = (info.stx_mask & STATX_BTIME) != 0 ? nanosecondsOf(info.stx_btime) : 0;
  return FileStatus{.type = typeOfMode(info.stx_mode),
                    .identity = {makedev(info.stx_dev_major, info.stx_dev_minor), info.stx_ino, birth},
                    .byteSize = static_cast<std::int64_t>(info.stx_size),
                    .allocatedBytes = static_cast<std::int64_t>(info.stx_blocks) * kStatBlockBytes,
                    .hasName = info.stx_nlink > 0,
                    .modifiedNanoseconds = static_cast<std::int64_t>(nanosecondsOf(info.stx_mtime)),
                    .changedNanoseconds = static_cast<std::int64_t>(nanosecondsOf(info.stx_ctime))};
}

/// The file system's magic number, or 0 if it does not tell.
std::uint32_t fileSystemType(int descriptor) {
  struct statfs info {};
  return ::fstatfs(descriptor, &info) == 0 ? static_cast<std::uint32_t>(info.f_type) : 0;
}

/// For the calls that return their error code instead of setting errno.
bool succeeded(int code) {
  if (code != 0) errno = code;
  return code == 0;
}

}  // namespace

std::optional<FileStatus> statusOfPath(const std::string& path) { return statusAt(AT_FDCWD, path.c_str(), 0); }

std::optional<FileStatus> currentStatusOfPath(const std::string& path) {
  return statusAt(AT_FDCWD, path.c_str(), AT_STATX_FORCE_SYNC);
}

std::optional<FileStatus> statusBelow(int descriptor, const char* relativePath) {
  return statusAt(descriptor, relativePath, AT_EMPTY_PATH);
}

int createUnnamedFile(const std::string& folder) {
  return ::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

int createSharedMemoryFile() {
  static std::atomic<std::uint64_t> count{0};
  while (true) {
    const std::string name = "/tdscope_" + std::to_string(::getpid()) + "_" + std::to_string(++count);
    const int descriptor = ::shm_open(name.c_str(), O_RDWR | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    if (descriptor < 0 && errno == EEXIST) continue;
    if (descriptor >= 0) ::shm_unlink(name.c_str());
    return descriptor;
  }
}

int createPrivateMemoryFile() { return ::memfd_create("tdscope", MFD_CLOEXEC); }

std::string pathOfDescriptor(int descriptor) { return kOwnDescriptorsFolder + ("/" + std::to_string(descriptor)); }

std::string pathOfDescriptorForOthers(int descriptor) {
  return "/proc/" + std::to_string(::getpid()) + "/fd/" + std::to_string(descriptor);
}

std::int64_t nextData(int descriptor, std::int64_t byteOffset) { return ::lseek(descriptor, byteOffset, SEEK_DATA); }

std::int64_t nextHole(int descriptor, std::int64_t byteOffset) { return ::lseek(descriptor, byteOffset, SEEK_HOLE); }

bool reserveSpace(int descriptor, std::int64_t byteSize) {
  return succeeded(::posix_fallocate(descriptor, 0, byteSize));
}

bool evictFromCache(int descriptor, std::int64_t byteOffset, std::int64_t byteSize) {
  return succeeded(::posix_fadvise(descriptor, byteOffset, byteSize, POSIX_FADV_DONTNEED));
}

bool renameWithoutReplacing(const std::string& from, const std::string& to) {
  return ::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0;
}

int openToWriteUncached(int descriptor) {
  if (!canSyncFileSystem(descriptor) || isOnMemoryFileSystem(descriptor)) return -1;
  return ::open(pathOfDescriptor(descriptor).c_str(), O_WRONLY | O_DIRECT | O_CLOEXEC);
}

bool allocateWithoutWriting(int descriptor, std::int64_t byteOffset, std::int64_t byteSize) {
  return ::fallocate(descriptor, 0, byteOffset, byteSize) == 0;
}

bool isOnMemoryFileSystem(int descriptor) { return fileSystemType(descriptor) == TMPFS_MAGIC; }

bool mayCacheStatus(int descriptor) {
  constexpr std::uint32_t kFuse = 0x65735546;  // older headers lack it
  const std::uint32_t type = fileSystemType(descriptor);
  return type == kFuse || type == V9FS_MAGIC;
}

bool canSyncFileSystem(int descriptor) {
  constexpr std::array<std::uint32_t, 6> kLocal{EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                                F2FS_SUPER_MAGIC, TMPFS_MAGIC,     OVERLAYFS_SUPER_MAGIC};
  return std::ranges::count(kLocal, fileSystemType(descriptor)) > 0;
}

bool syncFileSystem(int descriptor) { return ::syncfs(descriptor) == 0; }

}  // namespace tdscope::platform
