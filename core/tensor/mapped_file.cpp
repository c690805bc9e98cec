#include "core/tensor/mapped_file.h"

#include <boost/iostreams/device/mapped_file.hpp>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <list>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/tensor/fault_guard.h"

namespace tdscope {
namespace {

File openUnchanged(const MappedFile& wanted) {
  File file = File::openToRead(wanted.path());
  if (file.status().identity != wanted.status().identity) {
    throw Error(ErrorKind::Io, "was replaced after the dataset was opened; reload the dataset", wanted.path());
  }
  return file;
}

boost::iostreams::mapped_file_source mapFile(const File& file, std::int64_t byteSize) {
  try {
    // Through the descriptor, so that Boost maps the very file that was checked.
    return boost::iostreams::mapped_file_source(fmt::format("/proc/self/fd/{}", file.descriptor()),
                                                static_cast<std::size_t>(byteSize));
  } catch (const std::exception& failure) {
    throw Error(ErrorKind::Io, fmt::format("cannot be mapped ({})", failure.what()), file.path());
  }
}

struct Mapping {
  explicit Mapping(const MappedFile& wanted)
      : file(openUnchanged(wanted)),
        memory(mapFile(file, wanted.status().byteSize)),
        guard(memory.data(), memory.size()) {}

  File file;  // Boost hides its own descriptor, and holes and sizes need one
  boost::iostreams::mapped_file_source memory;
  FaultGuard guard;
};

class MappingPool {
 public:
  static MappingPool& instance() {
    static auto* pool = new MappingPool;  // never destroyed, since static tensors may outlive it
    return *pool;
  }

  std::shared_ptr<Mapping> acquire(const MappedFile& file) {
    if (auto known = findUsable(file)) return known;
    auto mapping = std::make_shared<Mapping>(file);  // unlocked: opening may wait on a slow disk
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
    if (place == m_places.end() || place->second->second->guard.tripped()) return nullptr;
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

class MappedLease final : public AddressLease {
 public:
  MappedLease(const std::shared_ptr<Mapping>& mapping, Range region)
      : AddressLease(reinterpret_cast<const std::byte*>(mapping->memory.data()) + region.begin),
        m_mapping(mapping),
        m_region(region) {}

  Ranges dataRanges(Range bytes) override {
    // A fully allocated file can still have reserved, unwritten parts, which are worth finding before a long scan.
    // Not on tmpfs, where the search visits every page.
    constexpr std::int64_t kLongScanBytes = 64 * kMiB;
    const File& file = m_mapping->file;
    const FileStatus status = file.status();
    const bool allocated = status.allocatedBytes >= status.byteSize;
    if (allocated && (bytes.size() < kLongScanBytes || file.livesInMemory())) return {bytes};
    Ranges ranges = file.dataRanges(bytes.shifted(m_region.begin));
    for (Range& range : ranges) range = range.shifted(-m_region.begin);
    return ranges;
  }

  void verify() override {
    // The size matters too: a cut inside a page raises no fault, and a lost tail looks like a hole.
    const File& file = m_mapping->file;
    if (const std::int64_t size = file.status().byteSize; size < m_region.end) {
      throw Error(ErrorKind::Io,
                  fmt::format("was truncated to {} bytes after the dataset was opened; {} are needed",
                              formatCount(size), formatCount(m_region.end)),
                  file.path());
    }
    if (m_mapping->guard.tripped()) {
      throw Error(ErrorKind::Io, "could not be read in full: it was truncated meanwhile, or the disk failed",
                  file.path());
    }
  }

  void doneWith(Range bytes) override {
    const Range inFile = bytes.shifted(m_region.begin).clippedTo(m_region);
    if (inFile.empty()) return;
    const std::int64_t begin = inFile.begin / pageBytes() * pageBytes();
    ::madvise(const_cast<char*>(m_mapping->memory.data()) + begin, static_cast<std::size_t>(inFile.end - begin),
              MADV_DONTNEED);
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
    return {.kind = StorageKind::Mapped, .file = m_file->path(), .fileByteOffset = m_region.begin};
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

MappedFile::MappedFile(std::string path, const FileStatus& status) : m_path(std::move(path)), m_status(status) {}

MappedFile::~MappedFile() { MappingPool::instance().forget(*this); }

SourcePtr MappedFile::region(std::int64_t byteOffset, std::int64_t byteSize) const {
  if (byteOffset < 0 || byteSize < 0 || byteOffset > m_status.byteSize || byteSize > m_status.byteSize - byteOffset) {
    throw Error(ErrorKind::Format,
                fmt::format("is too short: it has {} bytes, but {} are needed{}", formatCount(m_status.byteSize),
                            formatCount(byteSize), byteOffset == 0 ? "" : " from offset " + formatCount(byteOffset)),
                m_path);
  }
  return std::make_shared<MappedSource>(shared_from_this(), Range{byteOffset, byteOffset + byteSize});
}

std::size_t mappingPoolCapacity() {
  // Two descriptors a mapping, so the pool takes a quarter of the limit at most.
  constexpr rlim_t kLimitPerMapping = 8;
  constexpr rlim_t kMostMappings = 128;
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return std::clamp<rlim_t>(limit.rlim_cur / kLimitPerMapping, 1, kMostMappings);
}

}  // namespace tdscope
