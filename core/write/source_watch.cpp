#include "core/write/source_watch.h"

#include <filesystem>
#include <thread>

#include "core/base/error.h"
#include "core/dict/leaf_scan.h"
#include "core/formats/memmap/memmap_names.h"
#include "core/open/open.h"
#include "core/tensor/reading/checksum.h"

namespace tdscope {
namespace {

/// The leaves' own, and all that may be data or metadata in the dataset's folder. A log beside them does not count.
std::map<std::string, FileStatus> dataFilesOf(const std::string& path, const std::vector<Leaf>& leaves) {
  std::map<std::string, FileStatus> files;
  const auto add = [&](const std::string& file) {
    const auto status = file.empty() || files.contains(file) ? std::nullopt : fileStatus(file);
    if (status && status->type == FileType::Regular) files.emplace(file, *status);
  };
  add(path);
  for (const Leaf& leaf : leaves) add(leaf.values.storage().file);
  std::error_code failure;
  for (std::filesystem::recursive_directory_iterator entry(path, failure), end; !failure && entry != end;
       entry.increment(failure)) {
    const std::string name = entry->path().filename().string();
    if (name.ends_with(kLeafSuffix) || name == kMetaFile || name.ends_with("metadata.json") || name.ends_with(".h5"))
      add(entry->path());
  }
  return files;
}

/// A write through a mapping moves the file's time only if it dirties a clean page. The kernel cleans pages within
/// about half a minute, but on tmpfs never.
bool timeMayLag(const std::string& path, const FileStatus& status) {
  return status.age() < kSettlingTime || (status.byteSize > 0 && File::openToRead(path).livesInMemory());
}

std::vector<std::uint64_t> checksumsOf(const std::vector<Leaf>& leaves, const Job& job) {
  std::vector<std::uint64_t> checksums(leaves.size());
  scanLeaves(leaves, job,
             [&](std::size_t i, const Job& part) { checksums[i] = checksumOfWritten(leaves[i].values, part); });
  return checksums;
}

Loss lossToChange(std::string what) {
  return {{}, LossKind::Data, "one state of the source, which changed meanwhile", std::move(what)};
}

}  // namespace

SourceWatch::SourceWatch(const Dataset& source, std::vector<Leaf> copied, const Job& job)
    : m_source(source), m_leaves(std::move(copied)) {
  std::erase_if(m_leaves, [](const Leaf& leaf) {
    const Storage storage = leaf.values.storage();
    return storage.file.empty() && storage.kind != StorageKind::Streamed;  // a copy of our own
  });
  if (m_leaves.empty() || source.protectedPath().empty()) return;
  const std::vector<Leaf> stored = storedLeavesOf(source);
  m_files = dataFilesOf(source.protectedPath(), stored);
  // Nobody writes through a mapping what cannot be read through one. A view's own leaves do not tell.
  if (!source.path.empty() &&
      std::ranges::all_of(stored, [](const Leaf& leaf) { return leaf.values.storage().file.empty(); }))
    return;
  // A file that is gone cannot be watched, and the copy will say so itself.
  try {
    if (std::ranges::any_of(m_files, [](const auto& file) { return timeMayLag(file.first, file.second); }))
      m_checksums = checksumsOf(m_leaves, job.part(0, 1));
  } catch (const Error&) {
    m_checksums.clear();
  }
}

std::optional<std::string> SourceWatch::findChange() const {
  // A quick copy can fit between two files of a dump. Give a writer that was just at work the time to go on.
  constexpr std::chrono::nanoseconds kLongestPause = std::chrono::milliseconds(250);
  std::chrono::nanoseconds wait{0};
  for (const auto& [path, status] : m_files) wait = std::max(wait, kLongestPause - std::chrono::abs(status.age()));
  std::this_thread::sleep_for(wait);
  for (const auto& [path, before] : m_files) {
    const auto now = fileStatus(path);
    if (!now || now->identity != before.identity || now->byteSize != before.byteSize ||
        now->modifiedNanoseconds != before.modifiedNanoseconds)
      return path;
  }
  const std::vector<std::uint64_t> checksums = m_checksums.empty() ? m_checksums : checksumsOf(m_leaves, {});
  for (std::size_t i = 0; i < checksums.size(); ++i) {
    if (checksums[i] != m_checksums[i]) return formatKey(m_leaves[i].key);
  }
  if (m_source.path.empty() || m_source.isTemporary || !m_source.rows.recordedLength) return std::nullopt;
  // The length that the copy records was read when the dataset was opened, which may be long ago.
  const RowModel rows = openDataset(m_source.path, {}, m_source.options)->rows;
  if (rows.recordedLength == m_source.rows.recordedLength && rows.oldestRow == m_source.rows.oldestRow)
    return std::nullopt;
  return "its length or cursor";
}

std::optional<Loss> SourceWatch::changeSinceOpening() const {
  for (const auto& [path, status] : m_files) {
    // A time in the future is a file server's clock, and no news.
    if (m_source.openedNanoseconds > 0 && status.modifiedNanoseconds > m_source.openedNanoseconds &&
        status.age().count() >= 0)
      return lossToChange(path);
  }
  return std::nullopt;
}

std::optional<Loss> SourceWatch::change() const {
  try {
    const auto what = findChange();
    return what ? std::optional(lossToChange(*what)) : std::nullopt;
  } catch (const Error& error) {
    return lossToChange(error.what());
  }
}

}  // namespace tdscope
