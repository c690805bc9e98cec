#pragma once
#include "core/vocabulary/open_options.h"
#include "ui/state/settings.h"

namespace tdscope::ui {

/// What the user has told the window about data, remembered between runs: for a dataset, its step keys and the columns
/// of its episodes; for a key in any dataset, the names of its axes and channels. A value, so a worker may have a copy.
class DatasetPreferences {
 public:
  explicit DatasetPreferences(const Settings& settings);
  void save(Settings& settings) const;

  /// How the window opens a dataset that it knows nothing of, or the one at that address.
  [[nodiscard]] OpenOptions optionsFor(const std::string& address = {}) const;
  void rememberOptions(const std::string& address, const OpenOptions& options);
  [[nodiscard]] std::vector<std::string> columnsOf(const std::string& address) const;
  void rememberColumns(const std::string& address, const std::vector<std::string>& columns);

 private:
  [[nodiscard]] QVariantMap recordOf(const std::string& address) const;
  void change(const std::string& address, const QVariantMap& fields);

  QVariantList m_datasets;  // the most recently changed first
  QVariantList m_names;
};

}  // namespace tdscope::ui
