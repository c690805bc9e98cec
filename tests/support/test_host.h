#pragma once
#include <QCoreApplication>
#include <QFileInfo>
#include <QProcess>

#include <csignal>
#include <filesystem>

#include "core/base/file.h"
#include "core/base/text.h"
#include "tests/support/fixtures.h"

namespace tdscope::test {

/// While it lives, TDSCOPE_SSH leads to a host "far" that shares this machine's files, with a home, a temporary folder
/// and a PATH of its own. tests/support/test-ssh.bash says how.
class TestHost : public Sandbox {
 public:
  TestHost() {
    for (const char* name : {"home", "tmp", "bin"}) makeFolder(*this / name);
    std::filesystem::create_symlink(program("tdscope-cli"), *this / "bin/tdscope-cli");
    qputenv("TDSCOPE_SSH", sshCommand().c_str());
  }
  TestHost(const TestHost&) = delete;
  TestHost& operator=(const TestHost&) = delete;
  ~TestHost() { qunsetenv("TDSCOPE_SSH"); }

  [[nodiscard]] static bool usesRealSsh() { return qEnvironmentVariableIsSet("TDSCOPE_TEST_SSH_CONFIG"); }
  [[nodiscard]] static std::string program(const std::string& name) {
    return QCoreApplication::applicationDirPath().toStdString() + "/" + name;
  }
  [[nodiscard]] std::string sshCommand() const {
    return "bash " + shellQuoted(TDSCOPE_SOURCE_DIR "/tests/support/test-ssh.bash") + " " + shellQuoted(path());
  }

  /// ssh's arguments, a line for each time that it was started.
  [[nodiscard]] QStringList logins() const {
    return fileStatus(*this / "logins") ? asText(readFile(*this / "logins")).split('\n', Qt::SkipEmptyParts)
                                        : QStringList();
  }
  /// Kills the newest ssh, as a failing network would end it.
  void cutTheLink() const { ::kill(processOf("link.pid"), SIGKILL); }
  [[nodiscard]] bool isServerRunning() const {
    // A process that has ended but is not yet reaped has no program.
    return QFileInfo::exists(QStringLiteral("/proc/%1/exe").arg(processOf("server.pid")));
  }
  /// How much processor time the newest server has used, in ticks.
  [[nodiscard]] int serverTicks() const {
    if (!fileStatus(*this / "server.pid") || readFile(*this / "server.pid").empty() || !isServerRunning()) return 0;
    const QString status =
        asText(File::openToRead("/proc/" + std::to_string(processOf("server.pid")) + "/stat").readAll());
    return status.section(')', -1).section(' ', 12, 12).toInt();
  }

  void removeProgram() const { std::filesystem::remove(*this / "bin/tdscope-cli"); }
  /// A bundle of this build's own command line, which runs on this machine only.
  void makeBundle(const std::string& folder) const {
    const std::string script =
        "mkdir -p \"$1\"/bin \"$1\"/share/tdscope && cd \"$1\" && "
        "printf '#!/bin/sh\\nexec \"%s\" \"$@\"\\n' \"$2\" > bin/tdscope-cli && chmod +x bin/tdscope-cli && "
        "head -c 3000000 /dev/urandom > share/ballast && "
        "{ \"$2\" serve --identify; uname -sm; } > share/tdscope/bundle.txt && "
        "sha256sum bin/tdscope-cli share/ballast > share/tdscope/server.sha256";
    QCOMPARE(QProcess::execute("sh", {"-c", asText(script), "-", asText(folder), asText(program("tdscope-cli"))}), 0);
  }
  /// What the uploads have left in the far side's cache.
  [[nodiscard]] std::vector<std::string> installed() const {
    const std::string cache = *this / "home/.cache/tdscope/server";
    return fileStatus(cache) ? listFolder(cache) : std::vector<std::string>();
  }

 private:
  [[nodiscard]] pid_t processOf(const std::string& file) const {
    return static_cast<pid_t>(parseInteger(trim(readFile(*this / file)), file));
  }
};

/// One leaf "x" of float32 that is all a hole. What is derived from it takes long to read, and costs no disk.
inline void saveHollow(const std::string& path, std::int64_t byteSize) {
  const std::string shape = "[" + std::to_string(byteSize / 4) + "]";
  writeFile(path + "/meta.json",
            R"({"shape":)" + shape + R"(,"x":{"shape":)" + shape + R"(,"dtype":"torch.float32"}})");
  writeSparseFile(path + "/x.memmap", byteSize);
}

}  // namespace tdscope::test
