#pragma once
#include <optional>
#include <string>

#include "core/vocabulary/node_kind.h"
#include "core/vocabulary/rows.h"
#include "core/vocabulary/selection.h"
#include "core/vocabulary/storage.h"
#include "core/vocabulary/tensors/dtype.h"
#include "core/vocabulary/validation.h"

namespace tdscope {

/// How positions along a view's first dimension are numbered for the user.
struct RowAxis {
  bool linked = false;  ///< They are the dataset's rows, so the row cursor applies.
  std::int64_t first = 0;
  std::int64_t step = 1;
  std::int64_t count = 0;
  Ring ring;  ///< Where it has wrapped, rows are numbered by age, and this says where each is stored.
  std::optional<std::int64_t> environment;  ///< Whose rows they are, where the dataset has several and one is picked.
  std::vector<Range> picked;  ///< The dataset's rows in turn, if a list picks them. They are then not linked.

  [[nodiscard]] std::int64_t rowAt(std::int64_t position) const { return first + position * step; }
  /// The position of the nearest row that the view has.
  [[nodiscard]] std::int64_t positionOf(std::int64_t row) const;
  /// The dataset's row at that position of `picked`.
  [[nodiscard]] std::optional<std::int64_t> pickedRowAt(std::int64_t position) const;
  /// The highest by which any of its rows is labelled.
  [[nodiscard]] std::int64_t lastNumber() const;
  /// The opposite of pickedRowAt().
  [[nodiscard]] std::optional<std::int64_t> pickedPositionOf(std::int64_t row) const;
  [[nodiscard]] bool isByAge() const { return ring.oldestRow != 0; }
  [[nodiscard]] bool isValid() const {
    return areCounts({first, count}) && step > 0 && step <= kMaxTensorBytes && count <= 2 * kMaxTensorBytes / step &&
           std::ranges::all_of(picked, [](Range run) {
             return areCounts({run.begin, run.size()});
           });
  }
};

/// What a dimension is called. Either part may be missing.
struct AxisLabel {
  std::string name;                    ///< "time", "env", "joint"
  std::vector<std::string> positions;  ///< One for each: "elbow", "env 2".
};

struct AxisLabels {
  std::vector<AxisLabel> shown;    ///< For each dimension of the values; there may be none at all.
  std::vector<std::string> whole;  ///< The names of the dimensions that the index applies to; likewise.
  std::string held;                ///< The named positions that the index has picked: "env 1, elbow".
};

/// The entries that a selection's tokens are likely to be read from, going by their names.
struct TokenKeys {
  Key ids;
  Key mask;                 ///< Empty if there is none.
  bool areNamedSo = false;  ///< Otherwise the selection merely holds integers, or is unlikely to be about the tokens.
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
  AxisLabels labels;
  std::optional<TokenKeys> tokens;

  [[nodiscard]] bool isDict() const { return kind == NodeKind::Dict || kind == NodeKind::Stack; }
  /// Tables and plots see the values as a matrix: the first dimension by all the others.
  [[nodiscard]] std::int64_t columnCount() const;
  /// "2" or "0, 3": the index, past the first dimension, of one column of that matrix.
  [[nodiscard]] std::string columnLabel(std::int64_t column) const;
  /// "elbow" or "env 1, elbow": what that column is called. Empty if nothing in it has a name.
  [[nodiscard]] std::string columnName(std::int64_t column) const;
  /// What heads that column of its table.
  [[nodiscard]] std::string columnTitle(std::int64_t column) const;
  /// Empty if it has none.
  [[nodiscard]] std::string axisName(std::size_t axis) const;
  [[nodiscard]] std::string positionName(std::size_t axis, std::int64_t position) const;
  /// The same rows of another key: all of them, unless this subject's are the dataset's.
  [[nodiscard]] Selection sameRowsOf(Key key) const;
  [[nodiscard]] bool isValid() const {
    if (readable && (!dtype || elementCount(shape) == 0)) return false;
    if (kind == NodeKind::Tensor && tableColumns > columnCount()) return false;
    if (rows.linked && wholeShape.empty()) return false;
    return areCounts({tableColumns}) && featureRank <= kMaxRank;
  }
};

}  // namespace tdscope
