#pragma once
#include <cstdint>
#include <span>

namespace tdscope {

/// A zip's CRC-32 of bytes that come in pieces, on any number of threads.
struct RunningCrc {
  std::uint32_t value = 0;
  std::int64_t byteSize = 0;

  void add(std::span<const std::byte> bytes);
  void merge(const RunningCrc& later);
  /// Quick however many they are.
  [[nodiscard]] static RunningCrc ofZeros(std::int64_t count);
};

}  // namespace tdscope
