#pragma once
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/base/job.h"
#include "core/base/memory.h"
#include "core/base/range.h"
#include "core/platform/file_status.h"

namespace tdscope {

/// By then the kernel has written back a file's dirty pages, so that a write through a mapping moves its time again.
inline constexpr std::chrono::nanoseconds kSettlingTime = std::chrono::minutes(2);

/// Follows links. Empty if nothing is there; throws Error for any other failure.
[[nodiscard]] std::optional<FileStatus> fileStatus(const std::string& path);

/// An owned descriptor. Every failure is an Error that names the file.
class File {
 public:
  /// Refuses anything but a regular file, without blocking on a FIFO.
  [[nodiscard]] static File openToRead(const std::string& path);
  [[nodiscard]] static File openFolder(const std::string& path);
  /// Makes a new file; one that exists is an error. Output goes through writeNewFile() instead, which hears of a
  /// write that fails late.
  [[nodiscard]] static File create(const std::string& path);
  /// The same, without walking the folder's path again.
  [[nodiscard]] static File createIn(const File& folder, const std::string& name);

  /// To read and write. The first is of a regular file that exists; the others have no name, and go when closed.
  [[nodiscard]] static File openToChange(const std::string& path);
  [[nodiscard]] static File createUnnamed(const std::string& folder);
  [[nodiscard]] static File createInMemory();
  [[nodiscard]] static File createInPrivateMemory();

  /// This file again, as platform::openToWriteUncached() opens it; empty where that cannot be done.
  [[nodiscard]] std::optional<File> uncached() const;

  /// Makes an empty file unless it exists, and waits until no other thread or process holds it like this.
  [[nodiscard]] static File locked(const std::string& path, const Job& job);

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  [[nodiscard]] int descriptor() const { return m_descriptor; }
  [[nodiscard]] const std::string& path() const { return m_path; }
  [[nodiscard]] FileStatus status() const;
  /// As fileStatus(), for a path below this folder, without walking the folder's own path again.
  [[nodiscard]] std::optional<FileStatus> statusOf(const std::string& relativePath) const;
  /// True on tmpfs, where the file is its pages.
  [[nodiscard]] bool livesInMemory() const;
  /// False where the file system offers no shared mappings, as with FUSE's direct I/O.
  [[nodiscard]] bool canBeMapped() const;
  /// The parts of `bytes` that are not holes.
  [[nodiscard]] Ranges dataRanges(Range bytes) const;

  /// Reads to the end, whatever size the file claims: the kernel's own files claim none.
  [[nodiscard]] std::string readAll() const;
  /// Fills `out`, and returns false if the file ends first. Safe from several threads at once.
  [[nodiscard]] bool readAt(std::int64_t byteOffset, std::span<std::byte> out) const;
  /// Safe from several threads at once.
  void writeAt(std::int64_t byteOffset, std::span<const std::byte> bytes) const;
  void writeAt(std::int64_t byteOffset, std::string_view text) const;
  /// Any growth is a hole.
  void resize(std::int64_t byteSize) const;
  /// Grows the file and takes the disk space now.
  void reserve(std::int64_t byteSize) const;
  /// A network file system may report a failed write only now. The destructor would ignore that.
  void close();

 private:
  /// `descriptor` is minus errno if the file did not open.
  File(int descriptor, std::string path, std::string_view action);

  int m_descriptor;
  std::string m_path;
};

/// Absolute, with no `.`, `..` or trailing slash, and with the links that exist resolved.
[[nodiscard]] std::string resolvedPath(const std::string& path);
/// What follows the last slash, and what precedes it, of a resolved path.
[[nodiscard]] std::string fileName(const std::string& path);
[[nodiscard]] std::string parentPath(const std::string& path);
/// With its dot and in lower case; empty if there is none.
[[nodiscard]] std::string fileExtension(const std::string& path);
/// The name without that extension.
[[nodiscard]] std::string fileStem(const std::string& path);
/// True for what could be the name of an entry of a folder, and so leads nowhere else.
[[nodiscard]] bool isEntryName(std::string_view name);

/// The names in a folder, sorted.
[[nodiscard]] std::vector<std::string> listFolder(const std::string& path);
void makeFolder(const std::string& path);

/// With a leading `~` or `~user` replaced by that home folder, as a shell does at the start of a word.
[[nodiscard]] std::string withHomeExpanded(const std::string& path);
/// What can be written on the file system that holds, or would hold, `path`. Not every file system tells.
[[nodiscard]] Headroom diskHeadroom(const std::string& path);

}  // namespace tdscope
