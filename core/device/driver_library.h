#pragma once
#include <string>

namespace tdscope {

/// A shared library loaded at run time, so that one binary serves machines with and without it. It is never unloaded:
/// drivers leave threads behind.
class DriverLibrary {
 public:
  /// Throws Error, starting with `missing`, if the library cannot be loaded.
  DriverLibrary(const std::string& name, const std::string& missing);

  /// Throws Error if there is no such function.
  template <typename Function>
  [[nodiscard]] Function* find(const char* name) const {
    return reinterpret_cast<Function*>(address(name));
  }

 private:
  [[nodiscard]] void* address(const char* name) const;

  void* m_handle;
};

}  // namespace tdscope
