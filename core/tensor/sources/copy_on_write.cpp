#include "core/tensor/sources/copy_on_write.h"

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include "core/base/memory.h"
#include "core/platform/pages.h"
#include "core/tensor/sources/fault_guard.h"
#include "core/tensor/sources/file_pages.h"
#include "core/tensor/sources/mapping.h"

namespace tdscope {

namespace {

std::atomic<bool> hasWindows{false};

/// A private mapping, whose bytes each have one holder at most. Not safe on several threads.
class PrivateMapping {
 public:
  PrivateMapping(const MappedFile& file, Range bytes)
      : m_bytes(bytes),
        m_pages(mapPages(file, bytes, Sharing::CopyOnWrite)),
        m_guard(m_pages.get(), static_cast<std::size_t>(bytes.size()), file.path()) {}

  [[nodiscard]] std::byte* addressOf(std::int64_t byte) const { return m_pages.get() + (byte - m_bytes.begin); }

  /// False unless it has all of them, and none may have been written.
  bool claim(Range bytes) {
    const auto next = m_claimed.upper_bound(bytes.begin);
    if (bytes.clippedTo(m_bytes) != bytes || (next != m_claimed.end() && next->second < bytes.end)) return false;
    m_claimed.emplace_hint(next, bytes.end, bytes.begin);
    for (const std::int64_t page : edgePagesOf(bytes)) ++m_holdersOfEdge[page];
    return true;
  }

  /// Drops what was written. What shares a page with another holder stays claimed until that one lets go.
  void release(Range bytes) {
    const auto [firstPage, lastPage] = edgePagesOf(bytes);
    for (const std::int64_t page : {firstPage, lastPage}) {
      if (const auto holders = m_holdersOfEdge.find(page); --holders->second == 0) m_holdersOfEdge.erase(holders);
    }
    const Range free{m_holdersOfEdge.contains(firstPage) ? firstPage + pageBytes() : firstPage,
                     m_holdersOfEdge.contains(lastPage) ? lastPage : lastPage + pageBytes()};
    if (free.empty() || !platform::releasePages(addressOf(free.begin), static_cast<std::size_t>(free.size()))) return;
    for (auto claim = m_claimed.upper_bound(free.begin); claim != m_claimed.end() && claim->second < free.end;) {
      const Range was{claim->second, claim->first};
      claim = m_claimed.erase(claim);
      if (was.begin < free.begin) m_claimed.emplace(free.begin, was.begin);
      if (was.end > free.end) claim = m_claimed.emplace(was.end, free.end).first;
    }
  }

 private:
  [[nodiscard]] static std::array<std::int64_t, 2> edgePagesOf(Range bytes) {
    return {bytes.begin / pageBytes() * pageBytes(), (bytes.end - 1) / pageBytes() * pageBytes()};
  }

  Range m_bytes;
  std::shared_ptr<std::byte> m_pages;
  FaultGuard m_guard;                              // after the pages, so that it goes first
  std::map<std::int64_t, std::int64_t> m_claimed;  // from the end of each range to its beginning
  std::map<std::int64_t, int> m_holdersOfEdge;     // by the first byte of the page
};

/// The latest mappings of each window of each file.
class WindowCache {
 public:
  static constexpr std::int64_t kWindowBytes = 128 * kMiB;

  static WindowCache& instance() {
    static WindowCache* const cache = [] {
      // A holder may let go on any thread, and a fork's child must not inherit the lock from one.
      const auto unlock = [] { instance().m_mutex.unlock(); };
      ::pthread_atfork([] { instance().m_mutex.lock(); }, unlock, unlock);
      hasWindows = true;
      return new WindowCache;  // never destroyed, since a holder may outlive main
    }();
    return *cache;
  }

  /// For at most a window's bytes.
  std::shared_ptr<void> take(const MappedFile& file, Range bytes) {
    const std::int64_t start = bytes.begin / kWindowBytes * kWindowBytes;
    std::unique_lock lock(m_mutex);
    if (const auto known = m_windows.find({&file, start}); known != m_windows.end()) {
      for (const auto& mapping : known->second) {
        if (mapping && mapping->claim(bytes)) return heldIn(mapping, bytes, lock);
      }
    }
    if (m_windows.size() >= m_sweepAt || (m_hasReleased && spareMappings() <= 0)) dropIdle();
    if (spareMappings() <= 0) return nullptr;
    lock.unlock();
    const auto mapping = std::make_shared<PrivateMapping>(
        file, Range{start, std::min(start + 2 * kWindowBytes, file.status().byteSize)});
    mapping->claim(bytes);
    lock.lock();
    Latest& latest = m_windows[{&file, start}];
    std::shift_right(latest.begin(), latest.end(), 1);
    latest.front() = mapping;
    return heldIn(mapping, bytes, lock);
  }

  void forget(const MappedFile& file) {
    const std::lock_guard lock(m_mutex);
    m_windows.erase(m_windows.lower_bound({&file, 0}), m_windows.upper_bound({&file, file.status().byteSize}));
  }

 private:
  /// More than one, since a loop takes the same row again while it still holds the last result.
  using Latest = std::array<std::shared_ptr<PrivateMapping>, 3>;
  static constexpr std::size_t kLeastKept = 1024;

  std::shared_ptr<void> heldIn(std::shared_ptr<PrivateMapping> mapping, Range bytes,
                               std::unique_lock<std::mutex>& lock) {
    lock.unlock();
    std::byte* first = mapping->addressOf(bytes.begin);
    return {first, [this, mapping = std::move(mapping), bytes](void* /*first*/) {
              const std::lock_guard again(m_mutex);
              mapping->release(bytes);
              m_hasReleased = true;
            }};
  }

  void dropIdle() {
    std::erase_if(m_windows, [](const auto& window) {
      return std::ranges::all_of(window.second, [](const auto& mapping) { return mapping.use_count() <= 1; });
    });
    m_sweepAt = std::max(kLeastKept, 2 * m_windows.size());
    m_hasReleased = false;
  }

  std::mutex m_mutex;
  std::map<std::pair<const MappedFile*, std::int64_t>, Latest> m_windows;
  std::size_t m_sweepAt = kLeastKept;
  bool m_hasReleased = false;
};

/// A window would then take addresses that the program needs.
bool areAddressesLimited() {
  static const bool isLimited = std::ranges::any_of(std::array{RLIMIT_AS, RLIMIT_DATA}, [](auto resource) {
    rlimit limit{};
    return ::getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  });
  return isLimited;
}

}  // namespace

std::shared_ptr<void> mapCopyOnWrite(const MappedFile& file, Range bytes) {
  checkUnchanged(file.path(), file.status().identity, bytes.end);
  if (bytes.size() <= WindowCache::kWindowBytes && !areAddressesLimited())
    return WindowCache::instance().take(file, bytes);
  if (spareMappings() <= 0) return nullptr;
  const auto own = std::make_shared<PrivateMapping>(file, Range{bytes.begin / pageBytes() * pageBytes(), bytes.end});
  return {own, own->addressOf(bytes.begin)};
}

void forgetCopyOnWriteMappings(const MappedFile& file) {
  if (hasWindows) WindowCache::instance().forget(file);
}

}  // namespace tdscope
