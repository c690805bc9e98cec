#pragma once
#include <QDialog>

#include "ui/jobs/latest_job.h"
#include "ui/remote/logins.h"
#include "ui/state/settings.h"

class QComboBox;
class QLineEdit;
class QListWidget;

namespace tdscope::ui {

class FolderBrowser;
class Notice;

/// Picks a host, logs in, and browses it for a dataset. It deletes itself when closed.
class RemoteOpenDialog final : public QDialog {
  Q_OBJECT

 public:
  RemoteOpenDialog(Logins& logins, const Settings& settings, QWidget* parent);

  /// With no connection yet, it connects.
  void accept() override;

 signals:
  void chosen(const std::string& address, const std::string& prefix);

 private:
  void listHosts();
  void listRecent();
  void logIn();
  void forgetLogin();

  Logins& m_logins;
  const Settings& m_settings;
  QComboBox* m_host;
  QLineEdit* m_prefix;
  Notice* m_status;
  FolderBrowser* m_browser;
  QListWidget* m_recent;
  LatestJob m_listing;
  LatestJob m_loggingIn{Lane::Action};
};

}  // namespace tdscope::ui
