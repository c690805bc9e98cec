#include "ui/state/open_dataset.h"

#include <QStringList>

#include <algorithm>

#include "core/vocabulary/requests/entries.h"

namespace tdscope::ui {

OpenDataset::OpenDataset(ServicePtr service, const Opened& opened, const Job& job)
    : Snapshot(std::move(service), opened),
      m_catalog(ask(CatalogRequest{{.rows = kWholeCapacity}}, job)),
      m_searchTexts(m_catalog.entries.size()) {
  for (std::size_t place = 1; place < m_searchTexts.size(); ++place) {
    const CatalogEntry& entry = m_catalog.entries[place];
    const std::string prefix = entry.parent == 0 ? "" : m_searchTexts[entry.parent] + "/";
    m_searchTexts[place] = prefix + QString::fromStdString(entry.name).toLower().toStdString();
  }
}

bool OpenDataset::followsRows(const Key& key) const {
  const CatalogEntry* entry = m_catalog.find(key);
  return entry != nullptr && entry->followsRows;
}

KeyFilter::KeyFilter(const QString& text) {
  for (const QString& word : text.toLower().split(' ', Qt::SkipEmptyParts)) m_words.push_back(word.toStdString());
}

bool KeyFilter::matches(const std::string& searchText) const {
  return std::ranges::all_of(m_words,
                             [&](const std::string& word) { return searchText.find(word) != std::string::npos; });
}

}  // namespace tdscope::ui
