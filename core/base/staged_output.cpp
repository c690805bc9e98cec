#include "core/base/staged_output.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/scratch_folder.h"
#include "core/platform/files.h"

namespace tdscope {
namespace {

bool liesInside(const std::string& path, const std::string& ancestor) {
  const auto wanted = fileStatus(ancestor);
  if (!wanted) return false;
  // By identity, since a bind mount gives one folder two names.
  for (std::string at = path;; at = parentPath(at)) {
    if (const auto status = fileStatus(at); status && status->identity == wanted->identity) return true;
    if (at == "/") return false;
  }
}

void moveIntoPlace(const std::string& staged, const std::string& target, const Destination& destination) {
  if (platform::renameWithoutReplacing(staged, target)) return;
  checkDestination(destination);  // something is there, and it may have appeared while we wrote
  if (::rename(staged.c_str(), target.c_str()) != 0) throw systemError(errno, "be put in place", target);
}

}  // namespace

void checkDestination(const Destination& destination) {
  const std::string target = resolvedPath(destination.path);
  const auto refuse = [&](const std::string& cause) { return Error(ErrorKind::Refused, cause, target); };
  if (!destination.source.empty() && liesInside(target, destination.source)) {
    throw refuse("is inside the source dataset " + destination.source + "; choose a place outside it");
  }
  const auto status = fileStatus(target);
  if (!status) return;
  if (destination.kind == OutputKind::Folder) {
    if (status->type != FileType::Folder) throw refuse("exists and is not a folder");
    if (!listFolder(target).empty()) throw refuse("exists and is not empty");
  } else {
    if (status->type != FileType::Regular) throw refuse("exists and is not a regular file");
    if (status->byteSize > 0 && !destination.replaceFile) throw refuse("exists and is not empty");
  }
}

void writeStaged(const Destination& destination, const Job& job, const std::function<void(const std::string&)>& write) {
  checkDestination(destination);
  const std::string target = resolvedPath(destination.path);
  const std::string parent = parentPath(target);
  std::error_code failure;
  std::filesystem::create_directories(parent, failure);
  if (failure) throw systemError(failure.value(), "be created", parent);

  const ScratchFolder scratch(parent, ".tdscope-partial-");
  const std::string staged = scratch.path() + "/" + fileName(target);
  try {
    write(staged);
    job.checkpoint();
    flushOutput(staged);
  } catch (const Error& error) {
    if (!error.file().starts_with(staged)) throw;
    throw Error(error.kind(), error.cause(), target + error.file().substr(staged.size()), error.key());
  }
  job.checkpoint();
  moveIntoPlace(staged, target, destination);
  ::fsync(File::openFolder(parent).descriptor());  // makes the name last; some file systems do not offer it
}

}  // namespace tdscope
