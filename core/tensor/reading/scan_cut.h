#pragma once
#include <cstdint>
#include <vector>

#include "core/base/range.h"

namespace tdscope {

/// How a scan falls into parts.
struct ScanCut {
  Ranges stored;                         ///< The positions that have to be read.
  std::vector<std::int64_t> partStarts;  ///< The last is where all end.
  std::int64_t bytesEach = 1;            ///< What reading one position costs.
  bool isInOrder = false;                ///< Reading a part takes reading all before it.

  /// Into parts of `each` stored positions, but for the last.
  [[nodiscard]] static ScanCut evenly(Ranges stored, std::int64_t count, std::int64_t each, std::int64_t bytesEach);

  [[nodiscard]] Range allParts() const { return {0, std::ssize(partStarts) - 1}; }
  [[nodiscard]] Range positionsOf(Range parts) const {
    return {partStarts.at(static_cast<std::size_t>(parts.begin)), partStarts.at(static_cast<std::size_t>(parts.end))};
  }
  [[nodiscard]] Range positionsOf(std::int64_t part) const { return positionsOf({part, part + 1}); }
  [[nodiscard]] double bytesOf(Range parts) const;
};

}  // namespace tdscope
