#pragma once
#include "core/episodes/finder/episodes.h"
#include "core/expression/exact_integers.h"
#include "core/scan/scan.h"

namespace tdscope {

/// A value for each episode, from an expression over its steps.
struct EpisodeColumn {
  std::string definition;
  std::string name;
  std::vector<double> numbers;     ///< Of a text, its place in `texts`.
  std::vector<std::string> texts;  ///< Sorted. Empty unless the column is of text.

  std::vector<WideInteger> wholes;  ///< Empty unless it is of whole numbers, which `numbers` may have rounded.
  bool isOfTruths = false;

  /// Null where an episode lacks the attribute.
  [[nodiscard]] Json cell(std::size_t place) const;
  /// For a filter. An attribute that an episode lacks is false or NaN.
  [[nodiscard]] Node values() const;
};

/// The values of an earlier column that still hold.
struct ReusedValues {
  const EpisodeColumn* column = nullptr;
  Range from;              ///< Their places in it.
  std::int64_t place = 0;  ///< Where the first of them is now.
};

struct WantedColumn {
  /// "EXPRESSION" or "NAME = EXPRESSION". It is read as evaluateByEpisode() does, but for a text, which counts by its
  /// first or its last.
  std::string definition;
  ReusedValues reused;
};

/// Of the context's steps. Blocks, and throws Error, which names the definition, and Cancelled.
[[nodiscard]] std::vector<EpisodeColumn> computeEpisodeColumns(ScanContext& context, const EpisodeList& episodes,
                                                               const std::vector<WantedColumn>& wanted, const Job& job);

/// A column for each attribute that is a number, a truth or a short text in the episodes that have it. `attributes` has
/// those of each episode, which may be null.
[[nodiscard]] std::vector<EpisodeColumn> attributeColumns(const std::vector<const Json*>& attributes);

}  // namespace tdscope
