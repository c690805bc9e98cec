#include "app/window/calls.h"

#include <QDataStream>
#include <QDeadlineTimer>
#include <QPointer>

#include <filesystem>
#include <memory>
#include <vector>

#include "app/window/options.h"
#include "core/base/text.h"
#include "ui/window/main_window.h"

namespace tdscope::ui {
namespace {

/// Bytes and not text, since a path need not be UTF-8.
using Message = std::vector<std::string>;

/// Never waits. If the other end has gone, the message is lost.
void sendMessage(QLocalSocket& socket, const Message& message) {
  if (socket.state() != QLocalSocket::ConnectedState) return;
  QByteArrayList words;
  for (const std::string& word : message) words.append(QByteArray::fromStdString(word));
  QDataStream stream(&socket);
  stream << words;
  socket.flush();  // the event loop may not run again soon, or ever
}

/// Never waits. Empty until all of a message has arrived.
std::optional<Message> takeMessage(QLocalSocket& socket) {
  if (socket.bytesAvailable() == 0) return std::nullopt;
  QDataStream stream(&socket);
  stream.startTransaction();
  QByteArrayList words;
  stream >> words;
  if (!stream.commitTransaction() || words.isEmpty()) return std::nullopt;
  Message message;
  for (const QByteArray& word : std::as_const(words)) message.push_back(word.toStdString());
  return message;
}

/// Empty if the deadline passes first, or the other end goes.
std::optional<Message> awaitMessage(QLocalSocket& socket, QDeadlineTimer deadline) {
  while (true) {
    if (auto message = takeMessage(socket)) return message;
    if (!socket.waitForReadyRead(static_cast<int>(deadline.remainingTime()))) return std::nullopt;
  }
}

void serve(MainWindow& window, QLocalSocket& caller) {
  const std::optional<Message> request = takeMessage(caller);
  if (!request) return;
  std::vector<const char*> arguments;  // the surroundings stand where the program's name would
  for (const std::string& word : *request) arguments.push_back(word.c_str());
  auto parsed = parseOptions(static_cast<int>(arguments.size()), arguments.data());
  auto* options = std::get_if<LaunchOptions>(&parsed);
  if (options == nullptr) {
    caller.disconnectFromServer();  // a newer program has called, and will open a window of its own
    return;
  }

  sendMessage(caller, {"heard"});
  std::vector<std::string_view> surroundings = split(request->front(), '\0');
  surroundings.resize(3);
  options->folder = surroundings[0];
  options->route.ssh = surroundings[1];
  options->route.remoteProgram = surroundings[2];
  launch(window, *options, [waiting = QPointer(&caller)](Message failures) {
    failures.insert(failures.begin(), "done");
    if (waiting) sendMessage(*waiting, failures);
  });
}

}  // namespace

std::optional<int> callWindow(const std::string& name, int argc, const char* const* argv,
                              std::chrono::milliseconds patience) {
  // A dataset on a slow disk goes on opening, and its caller need not wait for it.
  constexpr std::chrono::seconds kLongestOpening{10};
  const QDeadlineTimer deadline(patience);
  const std::unique_ptr<QLocalSocket> window = InstanceSocket::connectTo(name, patience);
  if (!window) return std::nullopt;
  Message request(argv, argv + argc);
  std::error_code ignored;
  const Route route = Route::fromEnvironment();
  request[0] = std::filesystem::current_path(ignored).string();
  if (route != Route()) request[0] += '\0' + route.ssh + '\0' + route.remoteProgram;
  sendMessage(*window, request);
  if (!awaitMessage(*window, deadline)) return std::nullopt;

  const std::optional<Message> answer = awaitMessage(*window, QDeadlineTimer(kLongestOpening));
  return answer ? tellFailures({answer->begin() + 1, answer->end()}) : 0;
}

void takeCalls(MainWindow& window, InstanceSocket& socket) {
  QLocalServer* server = &socket.listen();
  QObject::connect(server, &QLocalServer::newConnection, &window, [&window, server] {
    while (QLocalSocket* caller = server->nextPendingConnection()) {
      QObject::connect(caller, &QLocalSocket::readyRead, &window, [&window, caller] { serve(window, *caller); });
      QObject::connect(caller, &QLocalSocket::disconnected, caller, &QObject::deleteLater);
    }
  });
}

}  // namespace tdscope::ui
