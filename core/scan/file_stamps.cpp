#include "core/scan/file_stamps.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <set>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/platform/files.h"
#include "core/scan/sealed_file.h"
#include "core/serial/archive.h"

namespace tdscope {
namespace {

constexpr std::size_t kFewFiles = 64;  // not worth starting threads for

bool isLogFile(const std::string& path) {
  constexpr std::array kEndings{".log", ".out", ".err"};
  return fileName(path).starts_with("events.out.tfevents") ||
         std::ranges::any_of(kEndings, [&](const char* ending) { return path.ends_with(ending); });
}

/// A file that cannot be looked at cannot be read either. Once it can, the stamps differ.
template <typename Read>
auto readOrNothing(const Read& read) -> decltype(read()) {
  try {
    return read();
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

FileStamps::FileStamps(const Dataset& dataset, const Job& job) : m_openedNanoseconds(dataset.openedNanoseconds) {
  std::vector<std::string> level = dataset.otherFiles;
  level.push_back(dataset.path);
  std::set<FileIdentity> folders;  // links may lead in a circle
  for (bool areNamed = true; !level.empty(); areNamed = false) {
    std::vector<std::optional<FileStatus>> statuses(level.size());
    (level.size() < kFewFiles ? parallelFor : overlapWaits)(level.size(), [&](std::size_t i) {
      job.checkpoint();
      statuses[i] = platform::currentStatusOfPath(level[i]);
    });
    std::vector<std::string> below;
    for (std::size_t i = 0; i < level.size(); ++i) {
      job.checkpoint();
      if (!statuses[i]) continue;
      if (statuses[i]->type == FileType::Regular && (areNamed || !isLogFile(level[i])))
        m_stamps.push_back({level[i], *statuses[i]});
      if (statuses[i]->type != FileType::Folder || !folders.insert(statuses[i]->identity).second) continue;
      for (const std::string& name : readOrNothing([&] { return listFolder(level[i]); }))
        below.push_back(level[i] + "/" + name);
    }
    level = std::move(below);
  }
}

void FileStamps::flush(bool onlyRecent, const Job& job) const {
  (m_stamps.size() < kFewFiles ? parallelFor : overlapWaits)(m_stamps.size(), [&](std::size_t i) {
    job.checkpoint();
    if (onlyRecent && m_stamps[i].status.age() > kSettlingTime) return;
    (void)readOrNothing([&] { return ::fsync(File::openToRead(m_stamps[i].path).descriptor()); });
  });
}

std::string FileStamps::Stamp::shared() const {
  return serialised(path, status.byteSize, status.modifiedNanoseconds, status.changedNanoseconds);
}

std::string FileStamps::sharedDigest() const {
  std::string all;
  for (const Stamp& stamp : m_stamps) all += stamp.shared();
  return digestOf(all);
}

std::string FileStamps::ownDigest() const {
  // Less the device, which each mount of a network file system numbers anew.
  std::string all;
  for (const Stamp& stamp : m_stamps) all += stamp.shared() + serialised(stamp.status.identity.inode);
  return digestOf(all);
}

std::optional<std::string> FileStamps::changedSince(const FileStamps& earlier) const {
  const auto [now, before] = std::ranges::mismatch(m_stamps, earlier.m_stamps, {}, &Stamp::shared, &Stamp::shared);
  if (m_stamps.size() < earlier.m_stamps.size()) return before->path;
  return now != m_stamps.end() ? std::optional(now->path) : std::nullopt;
}

std::optional<std::string> FileStamps::changedSinceOpening() const {
  const auto found = std::ranges::find_if(
      m_stamps, [&](const Stamp& stamp) { return stamp.status.changedNanoseconds > m_openedNanoseconds; });
  return found != m_stamps.end() ? std::optional(found->path) : std::nullopt;
}

std::optional<std::pair<std::string, std::string>> FileStamps::hidingWrites() const {
  std::set<std::uint64_t> devices;
  for (const Stamp& stamp : m_stamps) {
    if (!devices.insert(stamp.status.identity.device).second) continue;
    const std::string cause = readOrNothing([&]() -> std::string {
      const File file = File::openToRead(stamp.path);
      if (file.livesInMemory()) return "it is on tmpfs, where a write need not move a file's time";
      return platform::mayCacheStatus(file.descriptor())
                 ? "it is on FUSE or 9P, where a file's time may come from a cache"
                 : "";
    });
    if (!cause.empty()) return std::pair(stamp.path, cause);
  }
  return std::nullopt;
}

void FileStamps::requireSettled() const {
  const auto refuse = [](const std::string& file, const std::string& cause) {
    throw Error(ErrorKind::Refused, "no scan of it can be kept, since " + cause, file);
  };
  if (const auto hiding = hidingWrites()) refuse(hiding->first, hiding->second);
  if (const auto file = changedSinceOpening()) refuse(*file, "it has changed since it was opened; reload it");
  for (const auto& [path, status] : m_stamps) {
    if (status.modifiedNanoseconds > m_openedNanoseconds - kSettlingTime.count())
      refuse(path, "it may still be being written; open it again two minutes after its last change");
  }
}

}  // namespace tdscope
