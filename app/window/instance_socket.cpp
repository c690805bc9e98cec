#include "app/window/instance_socket.h"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <QDeadlineTimer>
#include <QSysInfo>

#include <cerrno>
#include <thread>
#include <utility>

#include "core/base/text.h"

namespace tdscope::ui {
namespace {

constexpr std::chrono::milliseconds kRetryPause{2};

bool isPrivateFolder(const std::string& path) {
  struct stat info {};
  return ::lstat(path.c_str(), &info) == 0 && S_ISDIR(info.st_mode) && info.st_uid == ::geteuid() &&
         (info.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

std::optional<std::string> privateFolder() {
  // A socket's whole path has room for only about 100 bytes, and Qt takes it as text.
  constexpr std::size_t kLongestFolder = 56;
  std::string runtime = qgetenv("XDG_RUNTIME_DIR").toStdString();
  if (runtime.starts_with('/') && runtime.size() <= kLongestFolder && isPlainAscii(runtime) && isPrivateFolder(runtime))
    return runtime;

  // Not TMPDIR, which may differ between two shells on one display.
  std::string fallback = "/tmp/tdscope-" + std::to_string(::geteuid());
  ::mkdir(fallback.c_str(), S_IRWXU);
  if (isPrivateFolder(fallback)) return fallback;
  return std::nullopt;
}

struct InstanceFiles {
  QString socket;
  QString lock;
};

std::optional<InstanceFiles> filesOfInstance(const std::string& name) {
  const std::optional<std::string> folder = privateFolder();
  if (!folder) return std::nullopt;
  const QString stem = QString::fromStdString(*folder + "/" + name);
  return InstanceFiles{stem + ".socket", stem + ".lock"};
}

/// A window holds an exclusive lock. The test takes a shared one, so two tests do not mistake each other for a window.
bool isHeldByWindow(const QString& lockPath) {
  QFile lock(lockPath);
  return lock.open(QIODevice::ReadOnly) && ::flock(lock.handle(), LOCK_SH | LOCK_NB) != 0;
}

bool isDeleted(const QFile& file) {
  struct stat info {};
  return ::fstat(file.handle(), &info) == 0 && info.st_nlink == 0;
}

}  // namespace

std::string InstanceSocket::usualName() {
  std::string desktop = QSysInfo::machineHostName().toStdString();  // machines may share the folder
  for (const char* variable : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "XDG_RUNTIME_DIR"})
    desktop += "\n" + qgetenv(variable).toStdString();
  return "tdscope-" + QString::number(std::hash<std::string>()(desktop), 16).toStdString();
}

std::optional<InstanceSocket> InstanceSocket::claim(const std::string& name) {
  const std::optional<InstanceFiles> files = filesOfInstance(name);
  if (!files) return std::nullopt;
  // Not QLockFile, which records a process id and so cannot be passed on to a child.
  const QDeadlineTimer deadline(std::chrono::seconds(1));
  while (!deadline.hasExpired()) {
    auto lock = std::make_unique<QFile>(files->lock);
    if (!lock->open(QIODevice::ReadWrite)) return std::nullopt;
    if (::flock(lock->handle(), LOCK_EX | LOCK_NB) == 0) {
      if (!isDeleted(*lock)) return InstanceSocket(files->socket, std::move(lock));
    } else if (errno != EWOULDBLOCK || isHeldByWindow(files->lock)) {
      return std::nullopt;
    }
    // A closing window has just deleted the file, or another launch was only testing the lock.
    std::this_thread::sleep_for(kRetryPause);
  }
  return std::nullopt;
}

std::unique_ptr<QLocalSocket> InstanceSocket::connectTo(const std::string& name, std::chrono::milliseconds patience) {
  const std::optional<InstanceFiles> files = filesOfInstance(name);
  const QDeadlineTimer deadline(patience);
  while (files && isHeldByWindow(files->lock) && !deadline.hasExpired()) {
    auto socket = std::make_unique<QLocalSocket>();
    socket->connectToServer(files->socket);
    if (socket->state() == QLocalSocket::ConnectedState) return socket;
    std::this_thread::sleep_for(kRetryPause);
  }
  return nullptr;
}

InstanceSocket::InstanceSocket(QString socketPath, std::unique_ptr<QFile> lock)
    : m_socketPath(std::move(socketPath)), m_lock(std::move(lock)) {}

InstanceSocket::~InstanceSocket() {
  if (!m_server) return;
  // Both files go while the lock is still held. Afterwards they might be the next window's.
  m_server.reset();
  QFile::remove(m_lock->fileName());
}

QLocalServer& InstanceSocket::listen() {
  QLocalServer::removeServer(m_socketPath);  // a window that crashed leaves its socket behind
  m_server = std::make_unique<QLocalServer>();
  m_server->setSocketOptions(QLocalServer::UserAccessOption);
  m_server->listen(m_socketPath);  // if this fails, launches get no answer, and say so or open a window of their own
  return *m_server;
}

}  // namespace tdscope::ui
