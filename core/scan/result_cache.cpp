#include "core/scan/result_cache.h"

#include <condition_variable>
#include <mutex>
#include <unordered_set>

#include "core/base/error.h"
#include "core/base/range.h"

namespace tdscope {
namespace {

struct Claims {
  std::mutex mutex;
  std::condition_variable_any released;
  std::unordered_set<std::string> keys;
};

Claims& claims() {
  static auto* all = new Claims;  // never destroyed, as the cache is not
  return *all;
}

}  // namespace

BudgetCache& resultCache() {
  static auto* cache = new BudgetCache(48 * kMiB);  // never destroyed, since a job may outlive main
  return *cache;
}

void ScanClaim::acquire(const Job& job) const {
  Claims& all = claims();
  std::unique_lock lock(all.mutex);
  if (!all.released.wait(lock, job.stopToken(), [&] { return !all.keys.contains(m_key); })) throw Cancelled();
  all.keys.insert(m_key);
}

ScanClaim::~ScanClaim() {
  Claims& all = claims();
  const std::lock_guard lock(all.mutex);
  all.keys.erase(m_key);
  all.released.notify_all();
}

}  // namespace tdscope
