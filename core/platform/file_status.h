#pragma once
#include <chrono>
#include <compare>
#include <cstdint>

namespace tdscope {

enum class FileType : std::uint8_t { Regular, Folder, Special };

struct FileIdentity {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  /// A new file often gets the inode of one just deleted. 0 where the file system does not record it.
  std::uint64_t birthNanoseconds = 0;
  auto operator<=>(const FileIdentity&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

struct FileStatus {
  FileType type = FileType::Special;
  FileIdentity identity;
  std::int64_t byteSize = 0;
  std::int64_t allocatedBytes = 0;
  bool hasName = true;                   ///< False for an open file that has been deleted or replaced.
  std::int64_t modifiedNanoseconds = 0;  ///< Since 1970, by the clock of whichever machine holds the file.
  std::int64_t changedNanoseconds = 0;   ///< The same for any change at all. No program can set it.

  /// Negative if that clock is ahead of ours.
  [[nodiscard]] std::chrono::nanoseconds age() const {
    return std::chrono::system_clock::now().time_since_epoch() -
           std::chrono::nanoseconds(modifiedNanoseconds > 0 ? modifiedNanoseconds : 0);
  }
};

}  // namespace tdscope
