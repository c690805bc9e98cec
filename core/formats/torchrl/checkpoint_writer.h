#pragma once
#include <cstdint>
#include <string>

namespace tdscope {

/// Makes a folder with all of a TorchRL checkpoint but its storage, for a buffer that is empty or just full. Returns
/// where the storage goes. Throws Error.
[[nodiscard]] std::string startCheckpoint(const std::string& path, std::int64_t writtenRows);

}  // namespace tdscope
