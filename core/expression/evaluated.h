#pragma once
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/dict/tensor_dict.h"
#include "core/expression/exact_integers.h"
#include "core/expression/row_groups.h"
#include "core/tensor/reading/region_reader.h"

namespace tdscope {

/// Rows that differ in shape. `rows` has a component for each, in C order.
struct Ragged {
  Shape batchSize;
  Jagged rows;
};

/// Non-tensor data: an item for each row in C order, or one for all.
struct TextRows {
  std::vector<const Json*> items;
  std::vector<std::shared_ptr<const Json>> owners;

  [[nodiscard]] const Json& at(std::int64_t row) const {
    return *items[items.size() == 1 ? 0 : static_cast<std::size_t>(row)];
  }
};

/// The entry that values were worked out from.
struct Origin {
  Key key;
  /// Each value's C-order position in that entry, as a layout of one byte an item. Empty if they do not correspond.
  std::optional<Layout> places;
  /// For a key that each member of a lazy stack has: where in `key` the member's number goes, and which batch dimension
  /// gives it.
  std::optional<std::pair<std::size_t, std::size_t>> member;
  Shape shape;  ///< Of the entry, where `places` is set.
};

struct ReducedRows;

/// An expression over a dict's keys, as a tensor that is computed when read.
struct Evaluated {
  Tensor values;              ///< Ragged ones are in one dimension. For text, it has only a shape.
  std::size_t batchRank = 0;  ///< How many dimensions the rows have. 0 if it does not vary by row.
  std::optional<Ragged> ragged;
  std::shared_ptr<const TextRows> text;
  std::optional<Origin> origin;
  std::shared_ptr<const ReducedRows> reducedFrom;  ///< Set if each row's value sums up several, as max(x)'s does.
  std::optional<ExactIntegers> exact;  ///< Set for whole numbers that were worked out, which `values` may have rounded.

  /// Whether `exact` is what the user should get.
  [[nodiscard]] bool isWhole() const { return exact && exact->kind != WholeKind::Real && !isIntegral(values.dtype()); }

  [[nodiscard]] RowGroups groups() const;
  /// The shape of one row's values.
  [[nodiscard]] Shape shapeOfRow(std::int64_t row) const;
  /// As an entry of a dict. Throws Error for ragged rows of several batch dimensions.
  [[nodiscard]] Node asNode() const;
};

/// Reads values as the user is told them: whole numbers as such.
class EvaluatedReader {
 public:
  explicit EvaluatedReader(const Evaluated& evaluated);

  [[nodiscard]] std::vector<Scalar> read(Range positions);
  /// Call it before using what was read.
  void verify() { m_reader.verify(); }

 private:
  std::optional<DType> m_dtype;  // empty for whole numbers
  RegionReader m_reader;
};

struct ReducedRows {
  Evaluated argument;
  std::string expression;              ///< The argument as it was written.
  std::optional<bool> isSetByHighest;  ///< Empty if no single element decides the result, as in a sum.
};

}  // namespace tdscope
