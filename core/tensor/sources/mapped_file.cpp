#include "core/tensor/sources/mapped_file.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <deque>
#include <list>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/tensor/sources/copy_on_write.h"
#include "core/tensor/sources/mapping.h"
#include "core/tensor/sources/memory_source.h"

namespace tdscope {
namespace {

thread_local FilesOutside* filesOutside = nullptr;

class MappingPool {
 public:
  static MappingPool& instance() {
    static auto* pool = new MappingPool;  // never destroyed, since static tensors may outlive it
    return *pool;
  }

  std::shared_ptr<Mapping> acquire(const MappedFile& file) {
    if (auto known = findUsable(file)) return known;
    // Unlocked, since opening may wait on a slow disk.
    auto mapping = std::make_shared<Mapping>(file.path(), file.status(), file.canBeMapped());
    if (mapping->bytes() == nullptr) file.noteMappingFailed();
    const std::size_t capacity = mappingPoolCapacity();
    Recent evicted;  // declared before the lock, so that unmapping happens after it is released
    const std::lock_guard lock(m_mutex);
    moveOut(&file, evicted);
    m_recent.emplace_front(&file, mapping);
    m_places[&file] = m_recent.begin();
    while (m_recent.size() > capacity) moveOut(m_recent.back().first, evicted);
    return mapping;
  }

  void forget(const MappedFile& file) {
    Recent evicted;
    const std::lock_guard lock(m_mutex);
    moveOut(&file, evicted);
  }

 private:
  using Recent = std::list<std::pair<const MappedFile*, std::shared_ptr<Mapping>>>;

  std::shared_ptr<Mapping> findUsable(const MappedFile& file) {
    const std::lock_guard lock(m_mutex);
    const auto place = m_places.find(&file);
    if (place == m_places.end() || place->second->second->hasLostPages()) return nullptr;
    m_recent.splice(m_recent.begin(), m_recent, place->second);
    return place->second->second;
  }

  void moveOut(const MappedFile* file, Recent& evicted) {
    const auto place = m_places.find(file);
    if (place == m_places.end()) return;
    evicted.splice(evicted.end(), m_recent, place->second);
    m_places.erase(place);
  }

  std::mutex m_mutex;
  Recent m_recent;
  std::unordered_map<const MappedFile*, Recent::iterator> m_places;
};

/// The pages that scans have finished with. The latest stay resident, so that looking again costs no page faults.
class FinishedPages {
 public:
  static FinishedPages& instance() {
    static auto* pages = new FinishedPages;  // never destroyed, since a job may outlive main
    return *pages;
  }

  void add(const std::shared_ptr<Mapping>& mapping, Range bytes) {
    constexpr std::int64_t kKeptBytes = 256 * kMiB;
    {
      const std::lock_guard lock(m_mutex);
      m_weight += m_stretches.emplace_back(Stretch{mapping, bytes}).weight();
    }
    releaseDownTo(kKeptBytes);
  }

  void releaseDownTo(std::int64_t weight) {
    std::unique_lock lock(m_mutex);
    while (m_weight > weight) {
      const Stretch oldest = std::move(m_stretches.front());
      m_stretches.pop_front();
      m_weight -= oldest.weight();
      lock.unlock();
      if (const auto mapping = oldest.mapping.lock()) mapping->release(oldest.bytes);
      lock.lock();
    }
  }

 private:
  struct Stretch {
    std::weak_ptr<Mapping> mapping;
    Range bytes;

    /// A fault maps the pages around it too.
    [[nodiscard]] std::int64_t weight() const { return bytes.size() + 64 * kKiB; }
  };

  std::mutex m_mutex;
  std::deque<Stretch> m_stretches;
  std::int64_t m_weight = 0;
};

class MappedLease final : public AddressLease {
 public:
  MappedLease(const std::shared_ptr<Mapping>& mapping, Range region)
      : AddressLease(mapping->bytes() != nullptr ? mapping->bytes() + region.begin : nullptr),
        m_mapping(mapping),
        m_region(region) {}

  void read(std::int64_t byteOffset, std::span<std::byte> out) override {
    if (address() == nullptr) {
      readAndRelease(byteOffset, out);
    } else {
      AddressLease::read(byteOffset, out);
    }
  }

  void readAndRelease(std::int64_t byteOffset, std::span<std::byte> out) override {
    m_mapping->read(m_region.begin + byteOffset, out);
  }

  Ranges dataRanges(Range bytes) override {
    // A fully allocated file can still have reserved, unwritten parts, which are worth finding before a long scan.
    // Not on tmpfs, where the search visits every page.
    constexpr std::int64_t kLongScanBytes = 64 * kMiB;
    const File& file = m_mapping->file();
    const FileStatus status = file.status();
    const bool allocated = status.allocatedBytes >= status.byteSize;
    if (allocated && (bytes.size() < kLongScanBytes || file.livesInMemory())) return {bytes};
    Ranges ranges = file.dataRanges(bytes.shifted(m_region.begin));
    for (Range& range : ranges) range = range.shifted(-m_region.begin);
    return ranges;
  }

  void verify() override { m_mapping->verify(m_region.end); }

  void verifyBefore(std::int64_t end) override {
    // A cut inside a page raises no fault there, but does in the next.
    const std::int64_t nextPage = ceilDiv(m_region.begin + end, pageBytes()) * pageBytes();
    if (address() == nullptr || nextPage >= m_region.end) return verify();
    [[maybe_unused]] const std::byte touched = *static_cast<const volatile std::byte*>(m_mapping->bytes() + nextPage);
    if (m_mapping->hasLostPages()) verify();
  }

  void doneWith(Range bytes) override {
    const Range inFile = bytes.shifted(m_region.begin).clippedTo(m_region);
    if (!inFile.empty() && address() != nullptr) FinishedPages::instance().add(m_mapping, inFile);
  }

 private:
  std::shared_ptr<Mapping> m_mapping;
  Range m_region;
};

class MappedSource final : public Source {
 public:
  MappedSource(std::shared_ptr<const MappedFile> file, Range region)
      : Source(region.size()), m_file(std::move(file)), m_region(region) {}

  [[nodiscard]] Storage storage() const override {
    const bool isMapped = m_file->canBeMapped();
    return {.kind = isMapped ? StorageKind::Mapped : StorageKind::Streamed,
            .file = m_file->path(),
            .fileByteOffset = m_region.begin,
            .note = isMapped ? "" : "its file cannot be mapped here, so it is read",
            .fileBytes = m_file->status().byteSize,
            .fileAllocatedBytes = m_file->status().allocatedBytes};
  }

  [[nodiscard]] std::optional<FileRegion> fileRegion() const override {
    return FileRegion{m_file.get(), m_region.begin};
  }

  [[nodiscard]] std::unique_ptr<Lease> lease() const override {
    if (m_region.empty()) return std::make_unique<AddressLease>(nullptr);  // an empty file cannot be mapped
    return std::make_unique<MappedLease>(MappingPool::instance().acquire(*m_file), m_region);
  }

 private:
  std::shared_ptr<const MappedFile> m_file;
  Range m_region;
};

}  // namespace

MappedFile::MappedFile(std::string path, const FileStatus& status, bool canBeMapped)
    : m_path(std::move(path)), m_status(status), m_canBeMapped(canBeMapped) {
  if (filesOutside != nullptr) filesOutside->note(m_path);
}

MappedFile::~MappedFile() {
  MappingPool::instance().forget(*this);
  forgetCopyOnWriteMappings(*this);
}

bool MappedFile::hasHolesInMemory() const {
  return m_status.allocatedBytes < m_status.byteSize && File::openToRead(m_path).livesInMemory();
}

SourcePtr MappedFile::region(std::int64_t byteOffset, std::int64_t byteSize) const {
  if (byteOffset < 0 || byteSize < 0 || byteOffset > m_status.byteSize || byteSize > m_status.byteSize - byteOffset) {
    throw Error(ErrorKind::Format,
                fmt::format("is too short: it has {} bytes, but {} are needed{}", formatCount(m_status.byteSize),
                            formatCount(byteSize), byteOffset == 0 ? "" : " from offset " + formatCount(byteOffset)),
                m_path);
  }
  return std::make_shared<MappedSource>(shared_from_this(), Range{byteOffset, byteOffset + byteSize});
}

FilesOutside::FilesOutside(std::string folder)
    : m_prefix(std::move(folder) + "/"), m_outer(std::exchange(filesOutside, this)) {}

FilesOutside::~FilesOutside() { filesOutside = m_outer; }

void FilesOutside::note(const std::string& path) {
  if (!path.starts_with(m_prefix) && path + "/" != m_prefix) m_paths.insert(path);
}

SourcePtr mapWholeFile(const std::string& path, const FileStatus& status) {
  return std::make_shared<MappedFile>(path, status, File::openToRead(path).canBeMapped())->region(0, status.byteSize);
}

SourcePtr copyOfSmallFile(const Source& source) {
  constexpr std::int64_t kSmallBytes = 32 * kKiB;
  const std::optional<FileRegion> region = source.fileRegion();
  if (!region) return nullptr;
  const FileStatus& status = region->file->status();
  if (status.byteSize > kSmallBytes || status.allocatedBytes < status.byteSize) return nullptr;
  auto copy = std::make_shared<MemorySource>(source.byteSize(), Storage{StorageKind::Private});
  readInFull(openUnchanged(region->file->path(), status.identity), region->byteOffset, copy->bytes());
  return copy;
}

void releaseFinishedPages() { FinishedPages::instance().releaseDownTo(0); }

std::size_t mappingPoolCapacity() {
  // Two descriptors a mapping, so the pool takes a quarter of the limit at most.
  constexpr rlim_t kLimitPerMapping = 8;
  constexpr rlim_t kMostMappings = 128;
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return std::clamp<rlim_t>(limit.rlim_cur / kLimitPerMapping, 1, kMostMappings);
}

}  // namespace tdscope
