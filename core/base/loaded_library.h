#pragma once
#include <string>

namespace tdscope {

/// A shared library loaded at run time, so that one binary serves machines with and without it. It is never unloaded:
/// drivers leave threads behind.
class LoadedLibrary {
 public:
  /// Throws Error, starting with `missing`, if the library cannot be loaded.
  LoadedLibrary(const std::string& name, const std::string& missing);

  [[nodiscard]] static bool isLoaded(const char* name);

  /// Throws Error if there is no such function or variable.
  template <typename Symbol>
  [[nodiscard]] Symbol* find(const char* name) const {
    return reinterpret_cast<Symbol*>(address(name));
  }

 private:
  [[nodiscard]] void* address(const char* name) const;

  std::string m_name;
  void* m_handle;
};

}  // namespace tdscope
