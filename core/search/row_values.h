#pragma once
#include "core/dict/dataset.h"
#include "core/expression/evaluated.h"
#include "core/scan/scan.h"
#include "core/tensor/reading/region_reader.h"
#include "core/vocabulary/requests/find.h"

namespace tdscope {

// What is told of the rows that find and top list. All of it blocks, and throws Error and Cancelled.

struct EvaluatedByRow {
  Evaluated result;
  std::vector<Evaluated> shown;
  bool isOfTimeline = false;
};

/// Over the filled rows: those of the dataset's timeline if it has one with those keys, or else its own. Throws Error
/// as evaluate() does, and for an expression that does not vary by row.
[[nodiscard]] EvaluatedByRow evaluateByRow(std::string_view expression, const Dataset& dataset,
                                           const std::vector<std::string>& shown = {});

/// The same as the input of a Scan.
struct ExpressionInput {
  std::string expression;
  std::vector<std::string> shown;

  [[nodiscard]] const EvaluatedByRow& resolve(ScanContext& context) const { return context.get(*this); }
  [[nodiscard]] EvaluatedByRow make(ScanContext& context) const {
    return evaluateByRow(expression, context.dataset(), shown);
  }
};

/// Finds the element of a row that decides its result, and reads the shown expressions there.
class RowValues {
 public:
  RowValues(const EvaluatedByRow& evaluated, Sought sought);

  /// What has a value for each element.
  [[nodiscard]] const Evaluated& elements() const { return m_elements; }
  /// Its C-order position in that row of elements(). Empty if none stands out.
  [[nodiscard]] std::optional<std::int64_t> elementOf(std::int64_t row);
  /// Its index past the rows: in the entry that it comes from if that is known, else in the expression's row.
  [[nodiscard]] Shape indexOf(std::int64_t row, std::optional<std::int64_t> element) const;
  [[nodiscard]] ShownCells cellsOf(std::int64_t row, std::optional<std::int64_t> element);
  /// Call it before using what was read.
  void verify();

 private:
  const EvaluatedByRow& m_evaluated;
  const Evaluated& m_elements;
  RowGroups m_rows;
  std::optional<RegionReader> m_places;
  std::vector<std::optional<EvaluatedReader>> m_readers;  // none for text
};

[[nodiscard]] FoundValue locateValue(const Dataset& dataset, const LocateRequest& request);

}  // namespace tdscope
