#pragma once
#include "core/episodes/finder/episodes.h"
#include "core/expression/exact_integers.h"

namespace tdscope {

/// A column's values for some episodes in a row.
struct ColumnValues {
  std::vector<double> numbers;
  std::vector<WideInteger> wholes;  ///< As in EpisodeColumn.
  bool isOfTruths = false;
  std::vector<int> integerBits;  ///< As in FoldSetting: the most that any part took.
  bool partsAgreeOnBits = true;
};

struct PartialColumns {
  std::vector<ColumnValues> columns;

  void merge(const PartialColumns& later);
  [[nodiscard]] std::vector<ColumnValues> finish() && { return std::move(columns); }
};

/// Expressions for each episode, as the aggregate of a Scan over steps. A part is a run of episodes.
struct EpisodeColumnsOf {
  using Result = std::vector<ColumnValues>;

  struct Column {
    std::string label;  ///< For errors.
    std::string expression;
    Range known;  ///< The places of the episodes that need not be read.
    std::vector<int> integerBits;
  };

  EpisodeList episodes;
  std::vector<Column> columns;

  /// Throws Error for an expression that makes no sense.
  [[nodiscard]] ScanPlan<PartialColumns> plan(const Steps& steps) const;
};

}  // namespace tdscope
