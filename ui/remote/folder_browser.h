#pragma once
#include <QWidget>

#include "core/vocabulary/requests/files.h"
#include "ui/jobs/latest_job.h"

class QDialog;
class QLineEdit;
class QTreeWidget;

namespace tdscope::ui {

class Notice;

/// The folders of another machine, with the datasets among them marked.
class FolderBrowser final : public QWidget {
  Q_OBJECT

 public:
  explicit FolderBrowser(QWidget* parent);
  ~FolderBrowser() override;

  /// With no service it is empty.
  void browse(ServicePtr service, const std::string& path);
  [[nodiscard]] const ServicePtr& service() const { return m_service; }
  /// The folder that is shown; empty until there is one.
  [[nodiscard]] const std::string& folder() const { return m_listing.path; }
  /// What has been typed, or else the selected entry, or else the folder.
  [[nodiscard]] std::string chosen() const;

 signals:
  /// A dataset or a file was double-clicked.
  void activated();

 private:
  void goTo(const std::string& path);
  void showListing(FolderListing listing);
  [[nodiscard]] std::string pathOf(int row) const;

  ServicePtr m_service;
  FolderListing m_listing;
  QLineEdit* m_path;
  QTreeWidget* m_entries;
  Notice* m_notice;
  LatestJob m_job;
};

/// For a dialog around a browser: one that accepts it, and Cancel.
[[nodiscard]] QWidget* makeBrowserButtons(QDialog& dialog, const QString& verb);

/// Opens a dialog, and returns at once. `chosen` is called only if the user chooses.
void askForRemoteFolder(QWidget* parent, const ServicePtr& service, const std::string& start,
                        std::function<void(const std::string&)> chosen);

}  // namespace tdscope::ui
