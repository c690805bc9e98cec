#include "core/base/installation.h"

#include <cstdlib>

#include "core/base/file.h"
#include "core/platform/process.h"

namespace tdscope {
namespace {

Installation& ownInstallation() {
  // Never destroyed, since a job may outlive main.
  static auto* folders = new Installation{parentPath(resolvedPath(platform::kOwnProgramLink))};
  return *folders;
}

}  // namespace

const Installation& installation() { return ownInstallation(); }

void setInstallation(Installation folders) { ownInstallation() = std::move(folders); }

std::string stateFolder() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  if (state != nullptr && *state != '\0') return std::string(state) + "/tdscope";
  return home != nullptr ? std::string(home) + "/.local/state/tdscope" : "";
}

}  // namespace tdscope
