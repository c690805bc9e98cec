#pragma once
#include <QLineEdit>

#include <string>

#include "ui/state/open_dataset.h"

namespace tdscope::ui {

/// The path of a dataset to be made from another, with a button that browses for where. It is on the machine that has
/// the source, unless the user chooses to download.
class PathEdit final : public QLineEdit {
 public:
  /// Suggests a place beside `source`, named after it with `suffix`.
  PathEdit(OpenDatasetPtr source, QString suffix, QWidget* parent);

  /// With a leading ~ expanded, or written as the server takes it.
  [[nodiscard]] std::string path() const;
  /// " on gpu7", for a caption; empty for a local source.
  [[nodiscard]] QString onHost() const;
  /// For a remote source: a choice between its host and this machine.
  [[nodiscard]] QWidget* makePlaceChoice();
  [[nodiscard]] bool downloads() const { return m_downloads; }

 private:
  [[nodiscard]] bool isRemote() const { return m_source->isRemote() && !m_downloads; }
  void suggest();
  void browse();

  OpenDatasetPtr m_source;
  QString m_suffix;
  bool m_downloads = false;
};

/// Asks where to save rows of a remote dataset, as askWhereToCreate() does for a local one.
void askWhereToCreateFrom(const OpenDatasetPtr& source, const QString& suffix, QWidget* parent,
                          std::function<void(const std::string& path, bool downloads)> chosen);

}  // namespace tdscope::ui
