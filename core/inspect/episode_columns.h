#pragma once
#include "core/inspect/episodes.h"

namespace tdscope {

/// A value for each episode, from an expression over its steps.
struct EpisodeColumn {
  std::string definition;
  std::string name;
  std::vector<double> numbers;     ///< Of a text, its place in `texts`.
  std::vector<std::string> texts;  ///< Sorted. Empty unless the column is of text.

  [[nodiscard]] Json cell(std::size_t place) const;
};

/// The values of an earlier column that still hold.
struct ReusedValues {
  std::span<const double> numbers;
  std::int64_t place = 0;  ///< Of the first of them.
};

/// `definition` is "EXPRESSION" or "NAME = EXPRESSION". An outermost sum, mean, min, max, any, all, first or last is
/// taken over the whole episode. Without one, a number counts by its largest and a text by its first. Blocks, and
/// throws Error and Cancelled.
[[nodiscard]] EpisodeColumn computeEpisodeColumn(const Steps& steps, const EpisodeList& episodes,
                                                 const std::string& definition, ReusedValues reused, const Job& job);

}  // namespace tdscope
