#pragma once
#include <filesystem>
#include <string>

#include "tests/support/fixtures.h"

namespace tdscope::test {

/// Makes all files at or below a path look as if they were last written an hour ago. A copy then does not wait to see
/// whether something still writes there, and their scans can be kept.
inline void backdate(const std::string& path) {
  namespace fs = std::filesystem;
  const auto then = fs::file_time_type::clock::now() - std::chrono::hours(1);
  fs::last_write_time(path, then);
  if (!fs::is_directory(path)) return;
  for (const auto& entry : fs::recursive_directory_iterator(path)) fs::last_write_time(entry, then);
}

/// Files' times go in ticks. This returns once a write gets a later one than any moment before the call.
inline void awaitNextFileTime() {
  const auto now = std::filesystem::file_time_type::clock::now();
  const Sandbox box;
  do {
    writeFile(box / "probe", "x");
  } while (std::filesystem::last_write_time(box / "probe") <= now);
}

}  // namespace tdscope::test
