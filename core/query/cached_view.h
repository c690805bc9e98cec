#pragma once
#include <string>
#include <string_view>

#include "core/base/budget_cache.h"
#include "core/dict/dataset.h"

namespace tdscope {

/// The values that plots and statistics take from a selection, and a name for them that stays the same from one query
/// to the next, even where they are made when read.
struct CachedView {
  Tensor values;
  std::string identity;

  [[nodiscard]] static CachedView of(const Dataset& dataset, const Selection& selection);
  /// For a result that does not depend on the order of the rows, which is then the cheapest one.
  [[nodiscard]] static CachedView inAnyOrder(const Dataset& dataset, const Selection& selection);
  [[nodiscard]] static CachedView plain(const Tensor& values);

  /// Names a result of these values in the cache. `variant` tells apart several of one type. A reloaded dataset has new
  /// sources, and so new keys.
  template <typename Result>
  [[nodiscard]] CacheKey<Result> resultKey(std::string_view variant = {}) const {
    return CacheKey<Result>(std::string(variant) + '\0' + identity);
  }
  /// Whether reading all of it takes long enough for a draft to be worth showing.
  [[nodiscard]] static bool isLongScan(const Tensor& view) { return view.bounds().size() > 32 * kMiB; }
};

}  // namespace tdscope
