#pragma once
#include <filesystem>
#include <string>

namespace tdscope::test {

/// As if nothing had written there for an hour, so that a copy does not wait to see whether something still does.
inline void ageFiles(const std::string& folder) {
  const auto then = std::filesystem::file_time_type::clock::now() - std::chrono::hours(1);
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
    std::filesystem::last_write_time(entry.path(), then);
}

}  // namespace tdscope::test
