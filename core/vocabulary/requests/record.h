#pragma once
#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/vocabulary/node_kind.h"
#include "core/vocabulary/results/picture.h"
#include "core/vocabulary/selection.h"
#include "core/vocabulary/tensors/scalar.h"

namespace tdscope {

inline constexpr std::int64_t kMostRecordFields = 120;

inline constexpr std::int64_t kMostRecordNumbers = 24;
inline constexpr std::size_t kLongestRecordText = 4000;

/// One entry of a dict at one row. It has a picture, numbers, an envelope, or else only text.
struct RecordField {
  Key key;  ///< Relative to the row.
  NodeKind kind = NodeKind::Tensor;
  Shape shape;
  std::optional<Picture> picture;
  std::vector<Scalar> numbers;
  std::vector<Extremes> envelope;  ///< Of a longer vector.
  ValueRange scale;                ///< The leaf's usual range over all rows; for numbers, with zero.
  std::string text;
};

struct Record {
  std::vector<RecordField> fields;
  bool isCut = false;  ///< The dict has more than kMostRecordFields entries.

  [[nodiscard]] bool isLossy() const {
    return std::ranges::any_of(fields,
                               [](const RecordField& field) { return field.picture && field.picture->pixels.isLossy; });
  }
};

/// The selected dict at `position` along its first batch dimension, or as it is if it has none.
struct RecordRequest {
  using Answer = Record;
  using Draft = Record;  ///< With lossy pictures, and only across a link.

  Selection selection;
  std::int64_t position = 0;
};

}  // namespace tdscope
