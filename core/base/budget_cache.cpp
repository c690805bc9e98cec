#include "core/base/budget_cache.h"

namespace tdscope {

void BudgetCache::storeAny(const std::string& key, std::shared_ptr<const void> result, std::int64_t byteSize) {
  constexpr std::int64_t kBookkeepingBytes = 256;
  const std::lock_guard lock(m_mutex);
  if (m_places.contains(key)) return;
  m_recent.push_front({key, std::move(result), byteSize + std::ssize(key) + kBookkeepingBytes});
  m_places.emplace(m_recent.front().key, m_recent.begin());
  for (m_usedBytes += m_recent.front().byteSize; m_usedBytes > m_budgetBytes; m_recent.pop_back()) {
    m_usedBytes -= m_recent.back().byteSize;
    m_places.erase(m_recent.back().key);
  }
}

std::int64_t BudgetCache::usedBytes() const {
  const std::lock_guard lock(m_mutex);
  return m_usedBytes;
}

std::shared_ptr<const void> BudgetCache::findAny(const std::string& key) {
  const std::lock_guard lock(m_mutex);
  const auto place = m_places.find(key);
  if (place == m_places.end()) return nullptr;
  m_recent.splice(m_recent.begin(), m_recent, place->second);
  return place->second->result;
}

}  // namespace tdscope
