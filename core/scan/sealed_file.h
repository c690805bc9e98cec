#pragma once
#include <optional>
#include <string>
#include <string_view>

namespace tdscope {

// The cache's files. Each is one zstd frame with a checksum, and appears whole or not at all.

/// Makes the folders above it too, which only the user can enter. Throws Error.
void writeSealed(const std::string& path, std::string_view content);
/// Empty if it is missing, unreadable or damaged.
[[nodiscard]] std::optional<std::string> readSealed(const std::string& path);

/// As writeSealed() makes them. Throws Error.
void makePrivateFolders(const std::string& path);
/// Sixteen hexadecimal digits, which are the same in every build.
[[nodiscard]] std::string digestOf(std::string_view bytes);

}  // namespace tdscope
