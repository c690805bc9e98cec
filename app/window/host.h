#pragma once
#include <QLocalSocket>

#include <memory>

#include "app/window/launch.h"

namespace tdscope::ui {

class EmbeddedScreen;

/// The Python process that started this window, and directs it through a socket on standard input.
///
/// Each message is a line of JSON with a `kind`. One of the kind `launch` has an `id` and percent-encoded `arguments`,
/// as on the command line, and is answered by a line with that `id` and the `failures`. Other kinds are for the
/// embedded screen. The protocol is private: both ends come from one package.
class Host final : public QObject {
 public:
  /// The window ends with the host, unless it is `Hosting::Lasting`.
  Host(MainWindow& window, Hosting hosting);
  ~Host() override;

  /// Chooses Qt's platform. Call it before there is a QApplication.
  static void prepareEmbedding();

 private:
  void take(const QJsonObject& message);
  void launchAsAsked(const QJsonObject& message);

  MainWindow& m_window;
  QLocalSocket m_socket;
  std::unique_ptr<EmbeddedScreen> m_screen;
};

}  // namespace tdscope::ui
