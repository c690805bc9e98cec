#include "core/base/installation.h"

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

}  // namespace tdscope
