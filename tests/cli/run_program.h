#pragma once
#include <unistd.h>

#include <QCoreApplication>
#include <QProcess>
#include <QTest>

#include <csignal>

#include "core/base/text.h"
#include "core/serial/json.h"

namespace tdscope::test {

struct ProgramRun {
  int status = 0;
  std::string out;
  std::string err;

  [[nodiscard]] Json json() const { return Json::parse(out); }
  /// A member of the item of `nodes` that has this key, as JSON text.
  [[nodiscard]] std::string field(const std::vector<std::string>& key, std::string_view name) const {
    const Json all = json();
    for (const Json& node : *all.get<Json::Array>("nodes")) {
      if (node.find("key")->dump() == Json(key).dump())
        return node.find(name) != nullptr ? node.find(name)->dump() : "no such field";
    }
    return "no such node";
  }
};

/// Runs a line of bash in `folder`, with the built programs on the path. A hang or a crash fails the test. A line that
/// expects a signal ends in `exit $?`, and judges that status itself.
inline ProgramRun runShell(const std::string& folder, const std::string& line, int patienceMilliseconds = 120'000) {
  QProcess shell;
  shell.setChildProcessModifier([] { ::setpgid(0, 0); });
  shell.setWorkingDirectory(QString::fromStdString(folder));
  shell.start(
      "bash",
      {"-c", QString::fromStdString("PATH=" + shellQuoted(QCoreApplication::applicationDirPath().toStdString()) +
                                    ":$PATH; " + line)});
  const bool finished = shell.waitForFinished(patienceMilliseconds);
  if (!finished && shell.processId() > 0) {
    ::kill(-static_cast<pid_t>(shell.processId()), SIGKILL);
    shell.waitForFinished();
  }
  if (!finished || shell.exitStatus() != QProcess::NormalExit)
    QTest::qFail(((finished ? "died of a signal: " : "did not finish: ") + line).c_str(), __FILE__, __LINE__);
  return {shell.exitStatus() == QProcess::NormalExit ? shell.exitCode() : -1,
          shell.readAllStandardOutput().toStdString(), shell.readAllStandardError().toStdString()};
}

/// Builds the locale de_DE in `folder`, for LOCPATH. Returns false if its sources are not installed.
inline bool makeCommaLocale(const std::string& folder) {
  return runShell(folder, "localedef -i de_DE -f UTF-8 ./de_DE").status == 0;
}

}  // namespace tdscope::test
