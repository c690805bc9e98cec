#pragma once
#include <cstddef>
#include <cstdint>
#include <span>

namespace tdscope {

/// A CRC-64 that goes on from `soFar`. It is stored, and so must never change.
[[nodiscard]] std::uint64_t stableHash(std::span<const std::byte> bytes, std::uint64_t soFar = 0);

}  // namespace tdscope
