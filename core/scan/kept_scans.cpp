#include "core/scan/kept_scans.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <ctime>
#include <set>

#include "core/base/text.h"
#include "core/dict/walk.h"
#include "core/scan/scan_cache.h"
#include "core/scan/sealed_file.h"

namespace tdscope {
namespace {

struct KeptEntry {
  std::string name;
  std::string stamps;
  std::int64_t madeAt = 0;
  std::string result;
};

/// Once for each state of a dataset's files: any later write moves a time.
void flushOnce(const FileStamps& stamps, const std::string& digest, const Job& job) {
  static auto* mutex = new std::mutex;  // never destroyed, since a job may outlive main
  static auto* flushed = new std::set<std::string>;
  if (const std::lock_guard lock(*mutex); flushed->contains(digest)) return;
  stamps.flush(false, job);
  const std::lock_guard lock(*mutex);
  flushed->insert(digest);
}

}  // namespace

KeptScans::KeptScans(const Dataset& dataset, bool isPreparing, Job job)
    : m_dataset(dataset), m_isPreparing(isPreparing), m_job(std::move(job)), m_keepsShortScans(isPreparing) {}

KeptScans::~KeptScans() {
  try {
    if (!m_written.empty()) trimCache();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next request that keeps a scan tries again
  }
}

void KeptScans::locate() {
  if (m_folder) return;
  m_folder = "";
  try {
    const std::string folder = keptFolderOf(m_dataset.path);
    if (cacheLimitBytes() == 0) throw Error(ErrorKind::Refused, "no scan can be kept, since TDSCOPE_CACHE_MIB is 0");
    m_hadFolder = fileStatus(folder).has_value();
    m_folder = folder;
  } catch (const Error& error) {
    m_obstacle = error;
  }
}

bool KeptScans::isSettled() {
  locate();
  if (m_stamps || m_obstacle) return !m_digest.empty();
  m_stamps.emplace(m_dataset, m_job);
  try {
    m_stamps->requireSettled();
    m_digest = m_stamps->ownDigest();
  } catch (const Error& error) {
    m_obstacle = error;
  }
  return !m_digest.empty();
}

std::optional<std::string> KeptScans::fullNameOf(const ResultKey& name) {
  const std::string what = serialised(m_dataset.path, name.origin.details, name.scan);
  const SourcePtr& source = name.origin.source;
  // Bytes of a file are the same however the dataset is read, so adding a derived entry loses no scan.
  if (const Storage storage = source ? source->storage() : Storage(); storage.kind == StorageKind::Mapped)
    return what + serialised(storage.file, storage.fileByteOffset);
  OpenOptions options = m_dataset.options;
  // The window asks for these of every dataset, and must still find what a command has prepared.
  options.names.clear();
  options.withSampler = false;
  // A scan's own name has the rows that it read. The choice matters only to what was made of them on opening.
  if (options.derived.empty() && m_dataset.innerBuffers.empty()) options.rowChoice = {};
  options.asSteps = m_dataset.layout.isTimeline();
  if (source && source->chunks() != nullptr) options.derived.clear();
  if (!source) {
    options.asSteps = false;  // the steps are the same whether or not they are what is shown
    return what + serialised(options);
  }
  if (!m_keysBySource) {
    m_keysBySource.emplace();
    forEachListedNode(m_dataset.root, {}, [&](const Key& key, const Node& node) {
      if (const Tensor* values = node.values()) m_keysBySource->emplace(values->source()->id(), key);
    });
  }
  const auto key = m_keysBySource->find(source->id());
  if (key == m_keysBySource->end()) return std::nullopt;
  return what + serialised(options, key->second);
}

bool KeptScans::hasAny() {
  const std::lock_guard lock(m_mutex);
  locate();
  return m_hadFolder && !m_isPreparing;
}

std::optional<std::string> KeptScans::find(const ResultKey& name) {
  if (!hasAny()) return std::nullopt;
  std::unique_lock lock(m_mutex);
  const auto fullName = fullNameOf(name);
  if (!fullName) return std::nullopt;
  const std::string file = *m_folder + "/" + digestOf(*fullName);
  lock.unlock();
  KeptEntry entry;
  try {
    const auto bytes = readSealed(file);
    if (!bytes) return std::nullopt;
    entry = deserialised<KeptEntry>(*bytes);
  } catch (const Error&) {
    return std::nullopt;
  }
  lock.lock();
  if (entry.name != *fullName || !isSettled() || entry.stamps != m_digest) return std::nullopt;
  m_oldestUsed = std::min(m_oldestUsed.value_or(entry.madeAt), entry.madeAt);
  lock.unlock();
  ::utimensat(AT_FDCWD, file.c_str(), nullptr, 0);  // the cache drops what was used longest ago
  return std::move(entry.result);
}

bool KeptScans::startKeeping(const ResultKey& name) {
  if (!name.origin.isLong && !m_keepsShortScans) return false;
  const std::lock_guard lock(m_mutex);
  if (!fullNameOf(name) || !isSettled()) return false;
  flushOnce(*m_stamps, m_digest, m_job);
  return true;
}

void KeptScans::keep(const ResultKey& name, const std::string& result) {
  std::unique_lock lock(m_mutex);
  const KeptEntry entry{fullNameOf(name).value(), m_digest, std::time(nullptr), result};
  const std::string file = *m_folder + "/" + digestOf(entry.name);
  lock.unlock();
  try {
    writeSealed(file, serialised(entry));
    const FileStatus status = fileStatus(file).value_or(FileStatus());
    lock.lock();
    m_written[file] = std::max(status.byteSize, status.allocatedBytes);
  } catch (const Error& error) {
    lock.lock();
    m_obstacle = error;
  }
}

void KeptScans::requireKeepable() {
  const std::lock_guard lock(m_mutex);
  if (!isSettled()) throw Error(m_obstacle.value());
  makePrivateFolders(*m_folder);
  flushOnce(*m_stamps, m_digest, m_job);
}

void KeptScans::requireAllKept() {
  const std::lock_guard lock(m_mutex);
  if (m_obstacle) throw Error(*m_obstacle);
  if (const auto file = FileStamps(m_dataset, m_job).changedSince(*m_stamps))
    throw Error(ErrorKind::Io, "changed while it was scanned, so the scan is of no use", *file);
  std::int64_t bytes = 0;
  for (const auto& [file, size] : m_written) bytes += size;
  if (bytes > cacheLimitBytes())
    throw Error(ErrorKind::Refused,
                "its scans take " + formatBytes(bytes) + ", and only " + formatBytes(cacheLimitBytes()) +
                    " of them are kept; raise TDSCOPE_CACHE_MIB",
                m_dataset.path);
}

}  // namespace tdscope
