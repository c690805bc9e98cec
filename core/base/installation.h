#pragma once
#include <string>

namespace tdscope {

/// Where the rest of tdscope is. A program finds that from its own file; a module inside another program says so.
struct Installation {
  std::string programFolder;
  std::string libraryFolder;  ///< Of private copies of the libraries that are loaded on first use; empty if none.
};

[[nodiscard]] const Installation& installation();
/// Call before any other thread uses the core.
void setInstallation(Installation folders);

/// Where what the user keeps between runs goes, such as marks and benchmark results. Empty if there is no home.
[[nodiscard]] std::string stateFolder();
/// The same for what can be made again, such as kept scans.
[[nodiscard]] std::string cacheFolder();

}  // namespace tdscope
