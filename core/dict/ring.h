#pragma once
#include <optional>

#include "core/dict/tensor_dict.h"

namespace tdscope {

/// The rows of a ring buffer, counted from the oldest.
struct Ring {
  std::int64_t rowCount = 0;
  std::int64_t oldestRow = 0;

  [[nodiscard]] std::int64_t storedRow(std::int64_t age) const {
    return oldestRow == 0 ? age : (age + oldestRow) % rowCount;
  }
  [[nodiscard]] std::int64_t ageOf(std::int64_t row) const {
    return oldestRow == 0 ? row : (row + rowCount - oldestRow) % rowCount;
  }

  /// An index into the stored rows that picks what `index` picks of the counted ones. There is none for a slice that
  /// runs over the last stored row into the first. Throws Error for an index that does not fit.
  [[nodiscard]] std::optional<Index> storedIndex(const Index& index) const;
  /// indexNode() on the counted rows: a view of the same storage wherever storedIndex() exists.
  [[nodiscard]] Node index(const Node& node, const Index& index) const;
};

}  // namespace tdscope
