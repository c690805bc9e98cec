#pragma once
#include <cstdint>
#include <limits>
#include <string>

namespace tdscope {

/// How much more of something can be had, and what sets that limit ("free memory").
struct Headroom {
  /// So large that it stops nothing.
  static constexpr std::int64_t kUnknown = std::numeric_limits<std::int64_t>::max();

  std::int64_t bytes = 0;
  std::string limit;

  [[nodiscard]] bool isKnown() const { return bytes != kUnknown; }
};

/// This process's anonymous resident memory. Mapped files do not count.
[[nodiscard]] std::int64_t privateMemoryBytes();

/// The tightest of free memory, the limits of our control groups and the address-space limit. The kernel's files are
/// read under `systemRoot`.
[[nodiscard]] Headroom memoryHeadroom(const std::string& systemRoot = {});

/// The same, also counting the limit on locked memory.
[[nodiscard]] Headroom lockedMemoryHeadroom();

/// For memory that is about to be filled: page faults are most of that time.
void preferHugePages(void* start, std::size_t byteSize);

[[nodiscard]] std::int64_t pageBytes();

}  // namespace tdscope
