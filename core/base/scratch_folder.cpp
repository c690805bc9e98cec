#include "core/base/scratch_folder.h"

#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <filesystem>

#include "core/base/error.h"

namespace tdscope {
namespace {

constexpr std::string_view kUniquePart = "XXXXXX";

std::string hostName() {
  constexpr std::size_t kLongestHostName = 64;
  std::string name(kLongestHostName + 1, '\0');
  ::gethostname(name.data(), kLongestHostName);
  name.resize(name.find('\0'));
  return name;
}

void removeTree(const std::string& path) {
  std::error_code ignored;  // whatever stays is cleared by a later run
  std::filesystem::remove_all(path, ignored);
}

/// A writer that is alive touches some file well within a day, and no two clocks differ by that much.
bool isStale(const std::string& folder) {
  const auto isOld = [](const std::string& path) {
    const auto status = fileStatus(path);
    return status && status->age() > std::chrono::hours(24);
  };
  if (!isOld(folder)) return false;
  std::error_code failure;
  for (std::filesystem::recursive_directory_iterator entry(folder, failure), end; !failure && entry != end;
       entry.increment(failure)) {
    if (!isOld(entry->path())) return false;
  }
  return !failure;
}

void clearLeftovers(const std::string& parent, const std::string& prefix, const std::string& ownStem) {
  std::error_code failure;
  for (std::filesystem::directory_iterator entry(parent, failure), end; !failure && entry != end;
       entry.increment(failure)) {
    const std::string name = entry->path().filename().string();
    const std::string stem = name.substr(0, name.size() - std::min(name.size(), kUniquePart.size()));
    if (!stem.starts_with(prefix) || !stem.ends_with('-')) continue;
    try {
      const File leftover = File::openFolder(entry->path());
      const bool isLocked = ::flock(leftover.descriptor(), LOCK_EX | LOCK_NB) == 0;
      if (!isLocked && errno == EWOULDBLOCK) continue;
      // Some network file systems have no locks, and others keep them to one machine. There only age tells.
      if ((isLocked && stem == ownStem) || isStale(leftover.path())) removeTree(leftover.path());
    } catch (const Error&) {
      continue;  // another user's, or gone already
    }
  }
}

}  // namespace

ScratchFolder::ScratchFolder(const std::string& parent, const std::string& prefix) {
  const std::string stem = prefix + hostName() + "-";
  clearLeftovers(parent, prefix, stem);
  // Another process may clear the folder between its making and its locking; then make another.
  while (!m_folder) {
    std::string path = parent + "/" + stem + std::string(kUniquePart);
    if (::mkdtemp(path.data()) == nullptr) throw systemError(errno, "be written to", parent);
    try {
      m_folder = File::openFolder(path);
      ::flock(m_folder->descriptor(), LOCK_EX);
    } catch (const Error&) {
      if (fileStatus(path)) throw;
    }
    if (!fileStatus(path)) m_folder.reset();
  }
}

ScratchFolder::~ScratchFolder() { removeTree(path()); }

}  // namespace tdscope
