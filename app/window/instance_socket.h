#pragma once

#include <QFile>
#include <QLocalServer>
#include <QLocalSocket>

#include <chrono>
#include <memory>
#include <optional>
#include <string>

namespace tdscope::ui {

/// The socket at which one window takes calls from later launches.
///
/// It lies in a folder that only this user can enter, so no other user can call it or stand in for it. A name belongs
/// to whoever holds the lock on a file beside the socket. The kernel releases that lock if the window crashes.
class InstanceSocket {
 public:
  /// The name that this user's window has on this display.
  [[nodiscard]] static std::string usualName();

  /// Empty if the name is taken, or there is no private folder. It needs no QApplication, and a forked child inherits
  /// it.
  [[nodiscard]] static std::optional<InstanceSocket> claim(const std::string& name);

  /// Null at once if nobody has claimed the name. Otherwise it waits up to `patience` for that window to listen. It
  /// needs no QApplication.
  [[nodiscard]] static std::unique_ptr<QLocalSocket> connectTo(const std::string& name,
                                                               std::chrono::milliseconds patience);

  InstanceSocket(InstanceSocket&&) noexcept = default;
  InstanceSocket& operator=(InstanceSocket&&) noexcept = default;
  InstanceSocket(const InstanceSocket&) = delete;
  InstanceSocket& operator=(const InstanceSocket&) = delete;
  /// Removes the files only in the process that listened, so that a parent can leave the name to its child.
  ~InstanceSocket();

  /// Call it once, after the QApplication is made. The server lives as long as this object.
  [[nodiscard]] QLocalServer& listen();

 private:
  InstanceSocket(QString socketPath, std::unique_ptr<QFile> lock);

  QString m_socketPath;
  std::unique_ptr<QFile> m_lock;
  std::unique_ptr<QLocalServer> m_server;
};

}  // namespace tdscope::ui
