#include "core/base/budget_cache.h"

namespace tdscope {

void BudgetCache::storeAny(const std::string& key, std::shared_ptr<const void> result, std::int64_t byteSize) {
  constexpr std::int64_t kBookkeepingBytes = 256;
  std::list<Item> dropped;  // declared before the lock, since a value's destructor may use this cache
  const std::lock_guard lock(m_mutex);
  if (m_places.contains(key)) return;
  m_recent.push_front({key, std::move(result), byteSize + std::ssize(key) + kBookkeepingBytes});
  m_places.emplace(m_recent.front().key, m_recent.begin());
  m_usedBytes += m_recent.front().byteSize;
  while (m_usedBytes > m_budgetBytes) moveOut(std::prev(m_recent.end()), dropped);
}

void BudgetCache::forgetAny(std::string_view prefix) {
  std::list<Item> dropped;
  const std::lock_guard lock(m_mutex);
  for (auto place = m_places.lower_bound(prefix); place != m_places.end() && place->first.starts_with(prefix);)
    moveOut((place++)->second, dropped);
}

void BudgetCache::moveOut(std::list<Item>::iterator item, std::list<Item>& dropped) {
  m_usedBytes -= item->byteSize;
  m_places.erase(item->key);
  dropped.splice(dropped.end(), m_recent, item);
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
