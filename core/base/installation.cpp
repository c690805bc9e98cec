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

std::string userFolder(const char* setting, const char* belowHome) {
  const char* chosen = std::getenv(setting);
  const char* home = std::getenv("HOME");
  if (chosen != nullptr && *chosen != '\0') return std::string(chosen) + "/tdscope";
  return home != nullptr ? std::string(home) + belowHome + "/tdscope" : "";
}

}  // namespace

const Installation& installation() { return ownInstallation(); }

void setInstallation(Installation folders) { ownInstallation() = std::move(folders); }

std::string stateFolder() { return userFolder("XDG_STATE_HOME", "/.local/state"); }

std::string cacheFolder() { return userFolder("XDG_CACHE_HOME", "/.cache"); }

}  // namespace tdscope
