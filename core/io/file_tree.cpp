#include "core/io/file_tree.h"

#include <fmt/format.h>

#include <filesystem>
#include <thread>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/tensor/sources/mapped_file.h"
#include "core/tensor/sources/source_views.h"

namespace tdscope {

std::string FileTree::read(const std::string& path) const {
  const SourcePtr source = open(path);
  checkMetadataSize(path, source->byteSize());
  return readBytes(source, 0, source->byteSize());
}

bool FileTree::has(const std::string& path, FileType type) const {
  const auto found = status(path);
  return found && found->type == type;
}

Json FileTree::readObject(const std::string& path) const {
  while (true) {
    std::optional<std::string> content;
    try {
      content = read(path);
      rejectLfsPointer(*content, describe(path));
      Json json = Json::parse(*content);
      if (json.as<Json::Object>() == nullptr) throw Error(ErrorKind::Format, "should hold a JSON object");
      return json;
    } catch (const Error& error) {
      if (!content || error.kind() != ErrorKind::Format || !awaitRewrite(path, *content))
        throw error.inFile(describe(path));
    }
  }
}

void FileTree::checkMetadataSize(const std::string& path, std::int64_t byteSize) const {
  if (byteSize <= kMaxMetadataBytes) return;
  throw Error(
      ErrorKind::Refused,
      fmt::format("is {}, past the limit of {} for metadata", formatBytes(byteSize), formatBytes(kMaxMetadataBytes)),
      describe(path));
}

DiskTree::DiskTree(std::string top) : m_top(std::move(top)) {
  try {
    m_folder = File::openFolder(m_top);
  } catch (const Error&) {
    return;  // one that may be entered but not listed still works by path, and otherwise each use says what is wrong
  }
}

std::string DiskTree::describe(const std::string& path) const {
  return m_top == "/" ? m_top + path : joinPath(m_top, path);
}

std::optional<FileStatus> DiskTree::status(const std::string& path) const {
  return m_folder ? m_folder->statusOf(path) : fileStatus(describe(path));
}

std::vector<std::string> DiskTree::list(const std::string& folder) const { return listFolder(describe(folder)); }

SourcePtr DiskTree::open(const std::string& path) const { return openFound(path, regularFile(path)); }

SourcePtr DiskTree::openFound(const std::string& path, const FileStatus& found) const {
  return std::make_shared<MappedFile>(describe(path), found, canMap(path, found))->region(0, found.byteSize);
}

std::string DiskTree::read(const std::string& path) const {
  checkMetadataSize(path, regularFile(path).byteSize);
  return File::openToRead(describe(path)).readAll();
}

bool DiskTree::mayHaveLost(const std::string& path) const {
  std::error_code absent;
  return std::filesystem::is_symlink(describe(path), absent);
}

// Python empties a metadata file and then writes it, so a reader can meet it empty or cut short.
bool DiskTree::awaitRewrite(const std::string& path, const std::string& content) const {
  using namespace std::chrono_literals;
  Clock::time_point unset;
  m_endOfPatience.compare_exchange_strong(unset, Clock::now() + 1s);
  if (Clock::now() > m_endOfPatience.load()) return false;
  // A file server's clock may differ from ours, so an empty file is waited for even if it seems a little older.
  const auto age = std::chrono::abs(regularFile(path).age());
  if (age > (content.empty() ? 60s : 1s)) return read(path) != content;
  std::this_thread::sleep_for(5ms);
  return true;
}

bool DiskTree::canMap(const std::string& path, const FileStatus& status) const {
  // One trial for each file system, so that opening stays one call for each leaf.
  const std::uint64_t device = status.identity.device;
  if (device == m_mappableDevice || status.byteSize == 0) return true;
  if (device == m_unmappableDevice) return false;
  try {
    const bool maps = File::openToRead(describe(path)).canBeMapped();
    (maps ? m_mappableDevice : m_unmappableDevice) = device;
    return maps;
  } catch (const Error&) {
    return true;  // reading it says what is wrong
  }
}

FileStatus DiskTree::regularFile(const std::string& path) const {
  const auto found = status(path);
  if (found && found->type == FileType::Regular) return *found;
  if (found) throw Error(ErrorKind::Format, "is not a regular file", describe(path));
  std::error_code notALink;
  const std::string target = std::filesystem::read_symlink(describe(path), notALink);
  throw Error(ErrorKind::Format, notALink ? "is missing" : "is a link to " + target + ", which is missing",
              describe(path));
}

void rejectLfsPointer(std::string_view content, const std::string& file) {
  if (content.starts_with("version https://git-lfs.")) {
    throw Error(ErrorKind::Format, "is a Git LFS pointer, not the data; run 'git lfs pull'", file);
  }
}

}  // namespace tdscope
