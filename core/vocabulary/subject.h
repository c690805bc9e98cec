#pragma once
#include <optional>
#include <string>

#include "core/vocabulary/dtype.h"
#include "core/vocabulary/node_kind.h"
#include "core/vocabulary/rows.h"
#include "core/vocabulary/selection.h"
#include "core/vocabulary/storage.h"

namespace tdscope {

/// How positions along a view's first dimension are numbered for the user.
struct RowAxis {
  bool linked = false;  ///< They are the dataset's rows, so the row cursor applies.
  std::int64_t first = 0;
  std::int64_t step = 1;
  std::int64_t count = 0;
  Ring ring;  ///< Where it has wrapped, rows are numbered by age, and this says where each is stored.

  [[nodiscard]] std::int64_t rowAt(std::int64_t position) const { return first + position * step; }
  /// The position of the nearest row that the view has.
  [[nodiscard]] std::int64_t positionOf(std::int64_t row) const;
  [[nodiscard]] bool isByAge() const { return ring.oldestRow != 0; }
};

/// What a selection is, less its values.
struct Subject {
  Selection selection;
  NodeKind kind = NodeKind::Dict;
  Shape shape;       ///< Of the values, or the batch size.
  Shape wholeShape;  ///< What the index applies to.
  std::optional<DType> dtype;
  std::size_t featureRank = 0;  ///< How many of the unindexed leaf's dimensions lie past its dict's batch size.
  bool readable = false;        ///< It is a leaf with at least one value to read.
  RowAxis rows;
  Totals totals;
  DictTraits traits;  ///< Of the unindexed dict. Any other entry has only the attributes.
  /// A table has the matrix of a tensor, a row for each component of a jagged leaf, or the items of a list.
  RowAxis tableRows;
  std::int64_t tableColumns = 0;
  bool holdsEncodedPictures = false;  ///< Each of its rows, or else all of it, is a JPEG or PNG file.

  [[nodiscard]] bool isDict() const { return kind == NodeKind::Dict || kind == NodeKind::Stack; }
  /// Tables and plots see the values as a matrix: the first dimension by all the others.
  [[nodiscard]] std::int64_t columnCount() const;
  /// "2" or "0, 3": the index, past the first dimension, of one column of that matrix.
  [[nodiscard]] std::string columnLabel(std::int64_t column) const;
  /// The same rows of another key: all of them, unless this subject's are the dataset's.
  [[nodiscard]] Selection sameRowsOf(Key key) const;
};

}  // namespace tdscope
