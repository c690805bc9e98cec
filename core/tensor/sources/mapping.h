#pragma once

#include <boost/iostreams/device/mapped_file.hpp>

#include <atomic>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/tensor/sources/fault_guard.h"

namespace tdscope {

/// Opens the file that `identity` was taken of. Throws Error if it has been deleted or replaced.
[[nodiscard]] File openUnchanged(const std::string& path, const FileIdentity& identity);

/// Throws the same Error, or one that says that it no longer has `byteSize` bytes.
void checkUnchanged(const std::string& path, const FileIdentity& identity, std::int64_t byteSize);

/// Fills `out` from a file that is open. Throws the second of those.
void readInFull(const File& file, std::int64_t byteOffset, std::span<std::byte> out);

/// For a mapping whose FaultGuard has tripped, though its file seems whole.
[[nodiscard]] Error lossOfPages(const std::string& path);

/// One whole file, mapped read-only and guarded against losing its pages. If it cannot be mapped, it is only open. Safe
/// on any thread.
class Mapping {
 public:
  /// Throws Error.
  Mapping(const std::string& path, const FileStatus& expected, bool tryMapping);

  [[nodiscard]] const File& file() const { return m_file; }
  /// Null if it is not mapped.
  [[nodiscard]] const std::byte* bytes() const { return reinterpret_cast<const std::byte*>(m_memory.data()); }
  [[nodiscard]] bool hasLostPages() const { return m_guard.tripped(); }

  /// Throws Error, saying what happened, unless the first `byteSize` bytes are still those of the file at its path.
  void verify(std::int64_t byteSize) const;
  /// Through the descriptor, and so with no page mapped. Throws Error.
  void read(std::int64_t byteOffset, std::span<std::byte> out) const;
  /// Takes pages out of our resident set. They stay in the page cache.
  void release(Range bytes);

 private:
  File m_file;  // Boost hides its own descriptor, and holes and sizes need one
  boost::iostreams::mapped_file_source m_memory;
  FaultGuard m_guard;
  std::atomic<std::int64_t> m_releasedBytes{0};
};

}  // namespace tdscope
