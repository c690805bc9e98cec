#pragma once
#include <string>
#include <vector>

namespace tdscope::test {

/// Parts the names and contents of a folder's files. A chunk or a pickle may hold any one byte.
inline constexpr std::string_view kBetweenFiles = "|#|";

[[nodiscard]] std::vector<std::string> zarrSeeds();
[[nodiscard]] std::vector<std::string> checkpointFolderSeeds();
/// The first two bytes choose the codecs.
[[nodiscard]] std::vector<std::string> codecSeeds();
[[nodiscard]] std::vector<std::string> objectSeeds();
[[nodiscard]] std::vector<std::string> containerSeeds();

}  // namespace tdscope::test
