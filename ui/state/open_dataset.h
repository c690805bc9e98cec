#pragma once
#include <QString>

#include <memory>
#include <string>
#include <vector>

#include "core/service/snapshot.h"
#include "core/vocabulary/catalog.h"

namespace tdscope::ui {

/// A snapshot with its whole catalog, so that the window can draw the tree and judge a key without asking.
class OpenDataset : public Snapshot {
 public:
  /// Asks for the catalog, so it is for a worker. Throws Error and Cancelled.
  OpenDataset(ServicePtr service, const Opened& opened, const Job& job);

  [[nodiscard]] const Catalog& catalog() const { return m_catalog; }
  /// An entry's whole key, in lower case.
  [[nodiscard]] const std::string& searchText(std::size_t place) const { return m_searchTexts[place]; }

  /// True if the first dimension of the entry at `key` is the dataset's rows.
  [[nodiscard]] bool followsRows(const Key& key) const;
  [[nodiscard]] bool hasUnfilledRows() const { return tdscope::hasUnfilledRows(rows, batchSize); }
  [[nodiscard]] Ring ring() const { return ringOf(rows, batchSize); }
  [[nodiscard]] std::string describeRows() const { return tdscope::describeRows(rows, batchSize); }

 private:
  Catalog m_catalog;
  std::vector<std::string> m_searchTexts;
};

using OpenDatasetPtr = std::shared_ptr<const OpenDataset>;

/// Passes the entries whose whole key holds every word of a text, in any case.
class KeyFilter {
 public:
  explicit KeyFilter(const QString& text = {});
  [[nodiscard]] bool matches(const std::string& searchText) const;

 private:
  std::vector<std::string> m_words;
};

}  // namespace tdscope::ui
