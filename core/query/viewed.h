#pragma once
#include <string>
#include <string_view>

#include "core/dict/dataset.h"

namespace tdscope {

/// The values that plots and statistics take from a selection, and a name for them that stays the same from one query
/// to the next, even where they are made when read.
struct Viewed {
  Tensor values;
  std::string identity;

  [[nodiscard]] static Viewed of(const Dataset& dataset, const Selection& selection);
  /// For a result that does not depend on the order of the rows, which is then the cheapest one.
  [[nodiscard]] static Viewed inAnyOrder(const Dataset& dataset, const Selection& selection);
  [[nodiscard]] static Viewed plain(const Tensor& values);

  /// Names one kind of result in the cache. A reloaded dataset has new sources, and so new keys.
  [[nodiscard]] std::string resultKey(std::string_view kind) const { return std::string(kind) + '\0' + identity; }
  /// Whether reading all of it takes long enough for a draft to be worth showing.
  [[nodiscard]] static bool isLongScan(const Tensor& view) { return view.bounds().size() > 32 * kMiB; }
};

}  // namespace tdscope
