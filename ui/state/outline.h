#pragma once
#include <QString>

#include <memory>
#include <string>
#include <vector>

#include "core/dict/dataset.h"
#include "core/dict/walk.h"

namespace tdscope::ui {

/// A dataset's nodes as a flat list, parents first, with what the tree shows of each. Made on a worker.
struct Outline {
  struct Item {
    const Node* node = nullptr;
    const std::string* name = nullptr;
    std::size_t parent = 0;
    std::vector<std::size_t> children;
    Totals totals;
    std::string searchText;  ///< The whole key, in lower case.
  };

  DatasetPtr dataset;
  std::vector<Item> items;

  [[nodiscard]] static std::shared_ptr<const Outline> of(DatasetPtr dataset);
  [[nodiscard]] Key keyOf(std::size_t item) const;
  /// The item at `key`, or its nearest ancestor that exists.
  [[nodiscard]] std::size_t find(const Key& key) const;
};

using OutlinePtr = std::shared_ptr<const Outline>;

/// Passes the items whose whole key holds every word of a text, in any case.
class KeyFilter {
 public:
  explicit KeyFilter(const QString& text = {});
  [[nodiscard]] bool matches(const Outline::Item& item) const;

 private:
  std::vector<std::string> m_words;
};

}  // namespace tdscope::ui
