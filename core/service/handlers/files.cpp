#include "core/service/handlers/files.h"

#include <algorithm>
#include <cstdlib>
#include <mutex>

#include "core/base/file.h"
#include "core/base/scratch_folder.h"
#include "core/open/open.h"

namespace tdscope {
namespace {

/// One that cannot be examined is listed all the same.
FolderEntry entryOf(const std::string& folder, const std::string& name, bool examines) {
  FolderEntry entry{name};
  try {
    const FileStatus status = fileStatus(folder + "/" + name).value_or(FileStatus());
    entry.isFolder = status.type == FileType::Folder;
    entry.byteSize = status.byteSize;
    entry.isDataset = examines && status.type != FileType::Special && isDataset(folder + "/" + name);
  } catch (const Error&) {
    return entry;
  }
  return entry;
}

class StagedTree {
 public:
  explicit StagedTree(const std::string& name)
      : m_scratch(scratchParent(), "tdscope-download-"), m_root(m_scratch.path() + "/" + name) {}

  [[nodiscard]] const std::string& root() const { return m_root; }

  /// As they are when first asked for.
  [[nodiscard]] const std::vector<StagedFile>& files() const {
    const std::lock_guard lock(m_mutex);
    if (m_files.empty()) list("");
    return m_files;
  }

  [[nodiscard]] std::string read(Range wanted) const {
    const std::vector<StagedFile>& all = files();
    std::string bytes;
    auto piece =
        std::ranges::upper_bound(m_pieces, wanted.begin, {}, [](const Piece& each) { return each.inStream.end; });
    for (; piece != m_pieces.end() && piece->inStream.begin < wanted.end; ++piece) {
      const Range part = piece->inStream.clippedTo(wanted);
      const File file = File::openToRead(pathOf(all[piece->file].path));
      bytes.resize(bytes.size() + static_cast<std::size_t>(part.size()));
      const auto out = std::as_writable_bytes(std::span(bytes).last(static_cast<std::size_t>(part.size())));
      if (!file.readAt(piece->fileOffset + part.begin - piece->inStream.begin, out))
        throw Error(ErrorKind::Io, "has become shorter", file.path());
    }
    return bytes;
  }

 private:
  struct Piece {
    Range inStream;
    std::size_t file = 0;
    std::int64_t fileOffset = 0;
  };

  /// /tmp is often small, or memory.
  static std::string scratchParent() {
    const char* chosen = std::getenv("TMPDIR");
    if (chosen != nullptr && *chosen != '\0') return resolvedPath(chosen);
    return "/var/tmp";
  }

  [[nodiscard]] std::string pathOf(const std::string& below) const {
    return below.empty() ? m_root : m_root + "/" + below;
  }

  void list(const std::string& below) const {
    if (fileStatus(pathOf(below)).value_or(FileStatus()).type == FileType::Folder) {
      m_files.push_back({below, true});
      for (const std::string& name : listFolder(pathOf(below))) list(below.empty() ? name : below + "/" + name);
      return;
    }
    const File file = File::openToRead(pathOf(below));
    const std::int64_t byteSize = file.status().byteSize;
    m_files.push_back({below, false, byteSize, file.dataRanges({0, byteSize})});
    for (const Range& data : m_files.back().data) {
      const std::int64_t start = m_pieces.empty() ? 0 : m_pieces.back().inStream.end;
      m_pieces.push_back({{start, start + data.size()}, m_files.size() - 1, data.begin});
    }
  }

  ScratchFolder m_scratch;
  std::string m_root;
  mutable std::mutex m_mutex;
  mutable std::vector<StagedFile> m_files;
  mutable std::vector<Piece> m_pieces;
};

}  // namespace

FolderListing browseFolder(const BrowseRequest& request, const Job& job) {
  FolderListing listing{resolvedPath(request.path)};
  if (const auto status = fileStatus(listing.path); status && status->type == FileType::Regular)
    listing.path = parentPath(listing.path);
  std::vector<std::string> names = listFolder(listing.path);
  std::erase_if(names, [](const std::string& name) { return name.starts_with('.'); });
  listing.isDataset = entryOf(listing.path, ".", true).isDataset;
  listing.isCut = names.size() > kMostBrowsedEntries;
  names.resize(std::min(names.size(), kMostBrowsedEntries));
  for (const std::string& name : names) {
    job.checkpoint();
    listing.entries.push_back(entryOf(listing.path, name, listing.entries.size() < kMostExaminedEntries));
  }
  return listing;
}

Staging makeStaging(const StagingRequest& request) {
  if (!isEntryName(request.name)) throw Error(ErrorKind::Argument, "is not the name of a file", request.name);
  const auto tree = std::make_shared<const StagedTree>(request.name);
  return {Handle(tree), tree->root()};
}

std::vector<StagedFile> listStagedFiles(const StagedFilesRequest& request) {
  return request.staging.held<StagedTree>().files();
}

std::string readStagedBytes(const StagedBytesRequest& request) {
  if (request.bytes.empty() || request.bytes.size() > kMostStagedBytes)
    throw Error(ErrorKind::Argument, "that many bytes cannot be fetched at once");
  return request.staging.held<StagedTree>().read(request.bytes);
}

}  // namespace tdscope
