#include "app/window/host.h"

#include <unistd.h>

#include <QApplication>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QPointer>

#include "app/window/embedded/embedded_screen.h"
#include "app/window/options.h"
#include "core/base/file.h"
#include "core/platform/files.h"
#include "ui/window/main_window.h"

namespace tdscope::ui {

Host::Host(MainWindow& window, Hosting hosting)
    : m_window(window), m_screen(hosting == Hosting::Embedded ? std::make_unique<EmbeddedScreen>(window) : nullptr) {
  m_socket.setSocketDescriptor(STDIN_FILENO);
  connect(&m_socket, &QLocalSocket::readyRead, this, [this] {
    while (m_socket.canReadLine()) {
      // Queued, since a click may start a menu's own event loop, in which the socket would not signal again.
      QMetaObject::invokeMethod(
          this, [this, message = QJsonDocument::fromJson(m_socket.readLine()).object()] { take(message); },
          Qt::QueuedConnection);
    }
  });
  if (hosting != Hosting::Lasting)
    connect(
        &m_socket, &QLocalSocket::disconnected, this, [] { QApplication::exit(); }, Qt::QueuedConnection);
}

Host::~Host() { m_socket.disconnect(this); }

void Host::prepareEmbedding() {
  // The cell may grow to any size, and the desk keeps each window inside it.
  static const File settings = File::createInPrivateMemory();
  settings.writeAt(0, R"({"windowFrameMargins": false, "screens": [{"name": "notebook", "width": 16384,
                          "height": 16384, "logicalDpi": 96, "logicalBaseDpi": 96, "dpr": 1}]})");
  qputenv("QT_QPA_PLATFORM", ("offscreen:configfile=" + platform::pathOfDescriptor(settings.descriptor())).c_str());
}

void Host::take(const QJsonObject& message) {
  if (message["kind"] == "launch") return launchAsAsked(message);
  if (message["kind"] == "close") return QApplication::exit();
  if (m_screen) m_screen->take(message);
}

void Host::launchAsAsked(const QJsonObject& message) {
  const auto answer = [host = QPointer(this), id = message["id"]](const std::vector<std::string>& failures) {
    QJsonArray lines;
    for (const std::string& failure : failures) lines << QString::fromStdString(failure);
    if (host && host->m_socket.state() == QLocalSocket::ConnectedState)
      host->m_socket.write(QJsonDocument({{"id", id}, {"failures", lines}}).toJson(QJsonDocument::Compact) + '\n');
  };
  QByteArrayList words{"tdscope"};
  for (const auto& word : message["arguments"].toArray())
    words << QByteArray::fromPercentEncoding(word.toString().toUtf8());
  std::vector<const char*> arguments;
  for (const QByteArray& word : std::as_const(words)) arguments.push_back(word.constData());
  auto parsed = parseOptions(static_cast<int>(arguments.size()), arguments.data());
  auto* options = std::get_if<LaunchOptions>(&parsed);
  if (options == nullptr) return answer({"the window does not take these options: " + words.join(' ').toStdString()});
  options->raises = false;
  launch(m_window, *options, answer);
}

}  // namespace tdscope::ui
