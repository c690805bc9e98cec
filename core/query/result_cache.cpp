#include "core/query/result_cache.h"

namespace tdscope {

ResultCache& ResultCache::shared() {
  static auto* cache = new ResultCache(96 * kMiB);  // never destroyed, since a job may outlive main
  return *cache;
}

std::string ResultCache::keyFor(std::string_view kind, const Tensor& view) {
  std::string key(kind);
  const auto append = [&](auto number) { key.append(reinterpret_cast<const char*>(&number), sizeof number); };
  append('\0');
  append(view.source()->id());
  append(view.dtype());
  append(view.layout().byteOffset);
  for (const Axis& axis : view.layout().axes) {
    append(axis.size);
    append(axis.byteOffsets != nullptr);
    for (std::int64_t i = 0; i < (axis.byteOffsets ? axis.size : 2); ++i) append(axis.offsetOf(i));
  }
  return key;
}

void ResultCache::store(const std::string& key, std::shared_ptr<const void> result, std::int64_t byteSize) {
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

std::int64_t ResultCache::usedBytes() const {
  const std::lock_guard lock(m_mutex);
  return m_usedBytes;
}

std::shared_ptr<const void> ResultCache::findAny(const std::string& key) {
  const std::lock_guard lock(m_mutex);
  const auto place = m_places.find(key);
  if (place == m_places.end()) return nullptr;
  m_recent.splice(m_recent.begin(), m_recent, place->second);
  return place->second->result;
}

}  // namespace tdscope
