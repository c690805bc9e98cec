#include "core/base/loaded_library.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include "core/base/error.h"

namespace tdscope {

LoadedLibrary::LoadedLibrary(const std::string& name, const std::string& missing)
    : m_name(name), m_handle(::dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (m_handle == nullptr) throw Error(ErrorKind::Unavailable, fmt::format("{} ({} cannot be loaded)", missing, name));
}

bool LoadedLibrary::isLoaded(const char* name) { return ::dlopen(name, RTLD_LAZY | RTLD_NOLOAD) != nullptr; }

void* LoadedLibrary::address(const char* name) const {
  void* found = ::dlsym(m_handle, name);
  if (found == nullptr) throw Error(ErrorKind::Unavailable, fmt::format("{} is too old: it has no {}", m_name, name));
  return found;
}

}  // namespace tdscope
