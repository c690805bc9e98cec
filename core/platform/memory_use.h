#pragma once
#include <cstdint>
#include <optional>
#include <string>

// What the kernel says of the memory that is used and left. Its files are read under `systemRoot`, which is empty
// outside tests.
namespace tdscope::platform {

enum class MemoryUse : std::uint8_t {
  Private,       ///< Resident, with no file behind it.
  AddressSpace,  ///< What `ulimit -v` limits.
  Data,          ///< What `ulimit -d` limits.
  Locked,        ///< What `ulimit -l` limits.
};

/// By this process. 0 if the kernel does not tell.
[[nodiscard]] std::int64_t usedBytes(MemoryUse use);

/// What the machine can give without swapping, if the kernel tells.
[[nodiscard]] std::optional<std::int64_t> availableBytes(const std::string& systemRoot);

/// What the tightest of this process's control groups still allows, if any has a limit. Negative if it is past that.
[[nodiscard]] std::optional<std::int64_t> controlGroupRoomBytes(const std::string& systemRoot);

/// Whether this process has the privilege to ignore `ulimit -l`.
[[nodiscard]] bool mayLockWithoutLimit();

}  // namespace tdscope::platform
