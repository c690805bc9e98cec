#include "core/query/result_cache.h"

#include "core/base/range.h"

namespace tdscope {

BudgetCache& resultCache() {
  static auto* cache = new BudgetCache(48 * kMiB);  // never destroyed, since a job may outlive main
  return *cache;
}

}  // namespace tdscope
