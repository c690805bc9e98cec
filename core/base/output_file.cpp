#include "core/base/output_file.h"

#include <unistd.h>

#include <cerrno>

#include "core/base/error.h"
#include "core/platform/files.h"

namespace tdscope {
namespace {

/// EPERM is how a container's filter refuses a call.
bool isNotOffered(int code) { return code == ENOSYS || code == EINVAL || code == EOPNOTSUPP || code == EPERM; }

void flushFile(const File& file) {
  if (::fsync(file.descriptor()) != 0 && !isNotOffered(errno)) throw systemError(errno, "be written", file.path());
}

bool isFolderAt(const std::string& path) { return fileStatus(path).value_or(FileStatus()).type == FileType::Folder; }

void flushEachFile(const std::string& path) {
  if (!isFolderAt(path)) {
    flushFile(File::openToRead(path));
    return;
  }
  for (const std::string& name : listFolder(path)) flushEachFile(path + "/" + name);
  flushFile(File::openFolder(path));
}

void writeAndClose(File file, FunctionRef<void(const File&)> write) {
  write(file);
  if (!platform::canSyncFileSystem(file.descriptor())) flushFile(file);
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
  if (!isFolderAt(path)) {
    flushFile(File::openToRead(path));
    return;
  }
  const File folder = File::openFolder(path);
  if (!platform::canSyncFileSystem(folder.descriptor())) {
    flushFile(folder);  // each file was flushed as it was closed
  } else if (!platform::syncFileSystem(folder.descriptor())) {
    if (!isNotOffered(errno)) throw systemError(errno, "be written", path);
    flushEachFile(path);
  }
}

}  // namespace tdscope
