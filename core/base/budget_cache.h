#pragma once
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

namespace tdscope {

/// Shared values within a memory budget; the least recently used goes first. Safe on any thread.
class BudgetCache {
 public:
  explicit BudgetCache(std::int64_t budgetBytes) : m_budgetBytes(budgetBytes) {}

  /// Null if absent. T must be the type that was stored under this kind of key.
  template <typename T>
  [[nodiscard]] std::shared_ptr<const T> find(const std::string& key) {
    return std::static_pointer_cast<const T>(findAny(key));
  }
  void store(const std::string& key, std::shared_ptr<const void> result, std::int64_t byteSize);
  [[nodiscard]] std::int64_t usedBytes() const;

 private:
  struct Item {
    std::string key;
    std::shared_ptr<const void> result;
    std::int64_t byteSize = 0;
  };
  [[nodiscard]] std::shared_ptr<const void> findAny(const std::string& key);

  mutable std::mutex m_mutex;
  std::int64_t m_budgetBytes;
  std::int64_t m_usedBytes = 0;
  std::list<Item> m_recent;
  std::unordered_map<std::string_view, std::list<Item>::iterator> m_places;
};

}  // namespace tdscope
