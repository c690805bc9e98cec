#include "core/remote/ssh/start_server.h"

#include <fmt/format.h>

#include "core/base/range.h"
#include "core/base/text.h"
#include "core/cluster/build_name.h"
#include "core/remote/connections.h"
#include "core/remote/ssh/bundle.h"

namespace tdscope {
namespace {

// The user's login shell may be any, so it only starts `sh`, which reads these from its input. Each is one group in
// braces: sh reads all of that before it runs any, and nothing more is sent until the script has answered. Neither
// holds any text of the user's. Under srun, every task of a job gets the script, and only the first may answer.
// Of the uploaded programs, the four that were used last stay for 30 days: other machines may run other versions.

constexpr std::string_view kFindProgram = R"sh({{
[ "${{SLURM_PROCID:-0}}" = 0 ] || exit 0
build={build}
home=${{XDG_CACHE_HOME:-$HOME/.cache}}/tdscope/server/$build-$(uname -m)
matches() {{ [ "$("$1" serve --identify 2>/dev/null </dev/null)" = "$build" ]; }}
tidy() (
  touch -c "$home" && cd "${{home%/*}}" || exit
  ls -t | tail -n +5 | while read -r old; do rm -rf "./$old"; done
  find . -mindepth 1 -maxdepth 1 -mtime +30 -exec rm -rf {{}} +
) 2>/dev/null </dev/null
other=
for program in "$home/bin/tdscope-cli" "$(command -v tdscope-cli)" "$HOME/.local/bin/tdscope-cli"; do
  [ -x "$program" ] || continue
  matches "$program" && {{ tidy; exec "$program" serve; }}
  other=${{other:-$("$program" serve --identify 2>/dev/null </dev/null)}}
done
printf '\n{mark}absent\t%s\t%s\t%s\n' "$(uname -sm)" "$other" "$home"
}}
)sh";

// The folder gets its name only once all of it has been checked. The script always ends the shell, which must never
// take the rest of the archive for commands.
constexpr std::string_view kInstallProgram = R"sh({{
(
  mkdir -p "${{home%/*}}" && partial=$(mktemp -d "${{home%/*}}/.partial-XXXXXX") || exit
  trap 'rm -rf "$partial"' EXIT
  trap 'exit 1' HUP INT PIPE TERM
  cd "$partial" && mkdir new && echo '{mark}ready' && head -c {bytes} >new.tar.gz || exit
  cd new && tar -xzof ../new.tar.gz && sha256sum -c {checksums} >/dev/null || exit
  bin/tdscope-cli serve --identify >/dev/null </dev/null || exit
  matches "$home/bin/tdscope-cli" || {{ cd .. && rm -rf "$home" && mv -T new "$home"; }} || matches "$home/bin/tdscope-cli"
) && {{ tidy; exec "$home/bin/tdscope-cli" serve; }}
exit 1
}}
)sh";

/// The fields of the next line that is addressed to us.
std::vector<std::string> readReport(SshProcess& ssh, const Job& job) {
  constexpr int kMostSkippedLines = 2000;
  for (int skipped = 0; skipped < kMostSkippedLines; ++skipped) {
    const std::string line = ssh.readLine(job);
    if (!line.starts_with(kReportMark)) continue;
    std::vector<std::string> fields;
    for (const std::string_view field : split(std::string_view(line).substr(kReportMark.size()), '\t'))
      fields.push_back(printable(field));
    fields.resize(4);
    return fields;
  }
  throw Error(ErrorKind::Format, "sends much text, but does not start tdscope-cli");
}

/// Throws Error, saying why there is none that would run there.
Bundle bundleFor(const std::string& system, const std::string& lack) {
  const std::optional<Bundle> bundle = Bundle::find();
  if (!bundle) {
    throw Error(ErrorKind::Unavailable,
                lack +
                    ", and there is no portable bundle here to upload. scripts/portable makes one; "
                    "TDSCOPE_BUNDLE names one that is elsewhere");
  }
  if (bundle->system != system) {
    throw Error(ErrorKind::Unsupported,
                fmt::format("{}. It runs {}, and the portable bundle is for {}; build tdscope-cli there, and put it on "
                            "the PATH",
                            lack, system, bundle->system));
  }
  if (bundle->build != buildName()) {
    throw Error(ErrorKind::Unavailable, fmt::format("{}, and the portable bundle in {} is of version {}; make it again "
                                                    "with scripts/portable",
                                                    lack, bundle->folder, bundle->build));
  }
  return *bundle;
}

/// `absence` is the report that there is no program: the system, another version that is there, and the cache folder.
void installServer(SshProcess& ssh, const std::vector<std::string>& absence, const Host& host, const LoginHelp& help,
                   const Job& job) {
  const std::string lack = absence[2].empty()
                               ? fmt::format("has no tdscope-cli (this is version {})", buildName())
                               : fmt::format("has tdscope-cli {}, but this is version {}", absence[2], buildName());
  const Bundle bundle = bundleFor(absence[1], lack);
  const Prompt offer{
      Prompt::Kind::Install,
      fmt::format("{} {}.\nUpload the portable one into {}?\nIt needs no root, and changes nothing else.", host.label(),
                  lack, absence[3])};
  if (!help.ask || !help.ask(host, offer, job))
    throw Error(ErrorKind::Unavailable, lack + "; --install-remote uploads it into " + absence[3]);

  const std::string packed = bundle.packForServer(job);
  if (help.tell) help.tell(fmt::format("uploading {} to {}", formatBytes(std::ssize(packed)), host.label()));
  ssh.write(fmt::format(kInstallProgram, fmt::arg("mark", kReportMark), fmt::arg("bytes", packed.size()),
                        fmt::arg("checksums", Bundle::kChecksums)),
            job);
  if (readReport(ssh, job)[0] != "ready") throw Error(ErrorKind::Format, "does not take the upload");
  constexpr std::size_t kUploadStep = 256 * kKiB;
  for (std::size_t at = 0; at < packed.size(); at += kUploadStep) {
    const std::string_view part = std::string_view(packed).substr(at, kUploadStep);
    ssh.write(part, job);
    job.advance(std::ssize(part), std::ssize(packed));
  }
}

}  // namespace

std::unique_ptr<SshProcess> startServer(const Remote& remote, const LoginHelp& help, const Job& job) {
  const Route& route = remote.route;
  const std::string command = route.remoteProgram.empty() ? "sh" : route.remoteProgram + " serve";
  auto ssh = std::make_unique<SshProcess>(remote, route.prefix.empty() ? command : route.prefix + " " + command, help);
  bool isInstalling = false;
  try {
    if (route.remoteProgram.empty())
      ssh->write(fmt::format(kFindProgram, fmt::arg("build", buildName()), fmt::arg("mark", kReportMark)), job);
    std::vector<std::string> report = readReport(*ssh, job);
    if (report[0] == "absent" && route.remoteProgram.empty()) {
      isInstalling = true;
      installServer(*ssh, report, remote.host, help, job);
      report = readReport(*ssh, job);
    }
    if (report[0] != "serving") throw Error(ErrorKind::Format, "does not start tdscope-cli");
    if (report[1] != buildName()) {
      throw Error(
          ErrorKind::Unsupported,
          fmt::format("runs tdscope-cli {}, but this is version {}; the two must be the same", report[1], buildName()));
    }
  } catch (const Error& error) {
    if (!isInstalling || error.kind() != ErrorKind::Disconnected) throw error.inFile(remote.host.label());
    throw Error(ErrorKind::Io, "the upload failed, and nothing was installed: " + ssh->lastWords(),
                remote.host.label());
  }
  return ssh;
}

}  // namespace tdscope
