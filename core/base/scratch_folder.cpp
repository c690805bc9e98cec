#include "core/base/scratch_folder.h"

#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "core/base/error.h"

namespace tdscope {
namespace {

constexpr std::string_view kUniquePart = "XXXXXX";

// Locks do not reach across machines on every network file system, so a machine clears only its own leftovers.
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

void clearLeftovers(const std::string& parent, const std::string& stem) {
  std::error_code failure;
  for (std::filesystem::directory_iterator entry(parent, failure), end; !failure && entry != end;
       entry.increment(failure)) {
    const std::string name = entry->path().filename().string();
    if (!name.starts_with(stem) || name.size() != stem.size() + kUniquePart.size()) continue;
    try {
      const File leftover = File::openFolder(entry->path());
      if (::flock(leftover.descriptor(), LOCK_EX | LOCK_NB) == 0) removeTree(leftover.path());
    } catch (const Error&) {
      continue;  // another user's, or gone already
    }
  }
}

}  // namespace

ScratchFolder::ScratchFolder(const std::string& parent, const std::string& prefix) {
  const std::string stem = prefix + hostName() + "-";
  clearLeftovers(parent, stem);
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
