#include "core/remote/ssh/bundle.h"

#include <cstdlib>

#include "core/base/child_process.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/installation.h"
#include "core/base/text.h"

namespace tdscope {
namespace {

/// Its first line is the build's name, and its second the system. Later lines are ignored.
constexpr const char* kBundleLabel = "/share/tdscope/bundle.txt";

Bundle readBundle(const std::string& folder) {
  const std::string label = File::openToRead(folder + kBundleLabel).readAll();
  const std::vector<std::string_view> lines = split(label, '\n');
  if (lines.size() < 2) throw Error(ErrorKind::Format, "should name a build and a system", folder + kBundleLabel);
  return {folder, std::string(trim(lines[0])), std::string(trim(lines[1]))};
}

}  // namespace

std::optional<Bundle> Bundle::find() {
  if (const char* chosen = std::getenv("TDSCOPE_BUNDLE"); chosen != nullptr && *chosen != '\0')
    return readBundle(resolvedPath(chosen));
  const std::string own = parentPath(installation().programFolder);
  for (const std::string& folder : {own, parentPath(own) + "/portable/tdscope-cli"}) {
    if (fileStatus(folder + kBundleLabel)) return readBundle(folder);
  }
  return std::nullopt;
}

std::string Bundle::packForServer(const Job& job) const {
  constexpr std::size_t kNameColumn = 66;  // after 64 digits and two spaces
  std::vector<std::string> command{"tar", "-czf", "-", "-C", folder, "--", kChecksums};
  const std::string checksums = File::openToRead(folder + "/" + kChecksums).readAll();
  for (const std::string_view line : split(checksums, '\n')) {
    if (line.size() > kNameColumn) command.emplace_back(line.substr(kNameColumn));
  }
  std::string packed;
  const std::string failure = runChild(command, {}, job, [&](std::string_view bytes) { packed += bytes; });
  if (!failure.empty()) throw Error(ErrorKind::Io, "cannot be packed: tar " + failure, folder);
  return packed;
}

}  // namespace tdscope
