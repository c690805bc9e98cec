#include "core/base/output_file.h"

#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "core/base/error.h"

namespace tdscope {
namespace {

/// On these, one syncfs writes every file and reports any failure, far sooner than an fsync of each would. On others,
/// such as NFS and FUSE, it may do nothing.
bool syncfsCovers(const File& file) {
  constexpr std::array<std::uint32_t, 6> kLocal{EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                                F2FS_SUPER_MAGIC, TMPFS_MAGIC,     OVERLAYFS_SUPER_MAGIC};
  struct statfs info {};
  return ::fstatfs(file.descriptor(), &info) == 0 &&
         std::ranges::count(kLocal, static_cast<std::uint32_t>(info.f_type)) > 0;
}

/// EPERM is how a container's filter refuses a call.
bool isNotOffered(int code) { return code == ENOSYS || code == EINVAL || code == EOPNOTSUPP || code == EPERM; }

void flushFile(const File& file) {
  if (::fsync(file.descriptor()) != 0 && !isNotOffered(errno)) throw systemError(errno, "be written", file.path());
}

void flushEachFile(const std::string& path) {
  if (fileStatus(path).value_or(FileStatus()).type != FileType::Folder) return flushFile(File::openToRead(path));
  for (const std::string& name : listFolder(path)) flushEachFile(path + "/" + name);
  flushFile(File::openFolder(path));
}

void writeAndClose(File file, FunctionRef<void(const File&)> write) {
  write(file);
  if (!syncfsCovers(file)) flushFile(file);
  file.close();
}

}  // namespace

void writeNewFile(const std::string& path, FunctionRef<void(const File&)> write) {
  writeAndClose(File::create(path), write);
}

void writeNewFile(const File& folder, const std::string& name, FunctionRef<void(const File&)> write) {
  writeAndClose(File::createIn(folder, name), write);
}

void writeNewFile(const std::string& path, std::string_view content) {
  writeNewFile(path, [content](const File& file) { file.writeAt(0, content); });
}

void flushOutput(const std::string& path) {
  if (fileStatus(path).value_or(FileStatus()).type != FileType::Folder) return flushEachFile(path);
  const File folder = File::openFolder(path);
  if (!syncfsCovers(folder)) return flushFile(folder);  // each file was flushed as it was closed
  if (::syncfs(folder.descriptor()) == 0) return;
  if (!isNotOffered(errno)) throw systemError(errno, "be written", path);
  flushEachFile(path);
}

}  // namespace tdscope
