#pragma once
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <type_traits>
#include <typeinfo>

namespace tdscope {

/// The name of a cached T. Keys of different types never name the same value.
template <typename T>
class CacheKey {
 public:
  explicit CacheKey(std::string_view name) : m_text(std::string(typeid(T).name()).append(1, '\0').append(name)) {}

  [[nodiscard]] const std::string& text() const { return m_text; }

 private:
  std::string m_text;
};

/// Shared values within a memory budget; the least recently used goes first. Safe on any thread.
class BudgetCache {
 public:
  explicit BudgetCache(std::int64_t budgetBytes) : m_budgetBytes(budgetBytes) {}

  /// Null if absent.
  template <typename T>
  [[nodiscard]] std::shared_ptr<const T> find(const CacheKey<T>& key) {
    return std::static_pointer_cast<const T>(findAny(key.text()));
  }
  template <typename T>
  void store(const CacheKey<T>& key, std::type_identity_t<std::shared_ptr<const T>> value, std::int64_t byteSize) {
    storeAny(key.text(), std::move(value), byteSize);
  }
  /// Drops every T whose name starts with that of `prefix`.
  template <typename T>
  void forget(const CacheKey<T>& prefix) {
    forgetAny(prefix.text());
  }
  void clear() { forgetAny({}); }
  [[nodiscard]] std::int64_t usedBytes() const;

 private:
  struct Item {
    std::string key;
    std::shared_ptr<const void> result;
    std::int64_t byteSize = 0;
  };
  [[nodiscard]] std::shared_ptr<const void> findAny(const std::string& key);
  void storeAny(const std::string& key, std::shared_ptr<const void> result, std::int64_t byteSize);
  void forgetAny(std::string_view prefix);
  void moveOut(std::list<Item>::iterator item, std::list<Item>& dropped);

  mutable std::mutex m_mutex;
  std::int64_t m_budgetBytes;
  std::int64_t m_usedBytes = 0;
  std::list<Item> m_recent;
  std::map<std::string_view, std::list<Item>::iterator> m_places;
};

}  // namespace tdscope
