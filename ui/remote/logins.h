#pragma once
#include <QObject>
#include <QTimer>

#include <memory>

#include "core/remote/connections.h"

namespace tdscope::ui {

/// The window's connections, and the dialogs by which ssh asks for a password, a code or trust in a new host key.
class Logins final : public QObject {
  Q_OBJECT

 public:
  /// Unless the window `isAttended`, ssh asks on the terminal, and no upload is offered.
  Logins(QWidget& window, ServicePtr local, bool isAttended);
  ~Logins() override;

  /// For workers.
  [[nodiscard]] const std::shared_ptr<Connections>& connections() const { return m_connections; }
  void setInstallsUnasked(bool installs) { m_installsUnasked = installs; }
  /// How many prompts have been shown so far.
  [[nodiscard]] int promptCount() const { return m_promptCount; }
  /// Logs out of the hosts that nothing uses any more, once that is so.
  void closeUnusedSoon();

 signals:
  void connectionLost();
  /// A line from a login that is under way.
  void remarked(const QString& text);

 private:
  struct Asking;

  [[nodiscard]] LoginHelp makeHelp();
  void showPrompt(const std::shared_ptr<Asking>& asking);

  QWidget& m_window;
  bool m_isAttended;
  bool m_installsUnasked = false;
  int m_promptCount = 0;
  QTimer m_closing{this};
  std::shared_ptr<Connections> m_connections;
};

}  // namespace tdscope::ui
