#include "core/query/result_cache.h"

namespace tdscope {

BudgetCache& resultCache() {
  static auto* cache = new BudgetCache(96 * kMiB);  // never destroyed, since a job may outlive main
  return *cache;
}

std::string resultKey(std::string_view kind, const Tensor& view) {
  std::string key(kind);
  const auto append = [&](auto number) { key.append(reinterpret_cast<const char*>(&number), sizeof number); };
  append('\0');
  append(view.source()->id());
  append(view.dtype());
  append(view.layout().byteOffset);
  for (const Axis& axis : view.layout().axes) {
    append(axis.size);
    append(axis.gather != nullptr);
    for (std::int64_t i = 0; i < (axis.gather ? axis.size : 2); ++i) append(axis.offsetOf(i));
  }
  return key;
}

}  // namespace tdscope
