#pragma once
#include <atomic>
#include <cstddef>
#include <memory>
#include <set>
#include <string>

#include "core/base/file.h"
#include "core/tensor/sources/source.h"

namespace tdscope {

/// A file that is mapped, read-only, when something first reads it. Mappings come from one bounded pool: a lease keeps
/// its own alive, and the least recently used of the rest are unmapped.
class MappedFile : public std::enable_shared_from_this<MappedFile> {
 public:
  /// Opens nothing. `status` is the file as the dataset found it; leasing another file of that name is an error.
  /// One that cannot be mapped is read instead, and its sources say that they are streamed.
  MappedFile(std::string path, const FileStatus& status, bool canBeMapped = true);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  [[nodiscard]] const std::string& path() const { return m_path; }
  [[nodiscard]] const FileStatus& status() const { return m_status; }

  /// Turns false if mapping it fails.
  [[nodiscard]] bool canBeMapped() const { return m_canBeMapped; }
  /// True for a sparse file on tmpfs, where reading a hole through a mapping fills it. It may block, and throws Error.
  [[nodiscard]] bool hasHolesInMemory() const;
  void noteMappingFailed() const { m_canBeMapped = false; }
  /// Part of the file as a source. Throws Error if the file is too short for it.
  [[nodiscard]] SourcePtr region(std::int64_t byteOffset, std::int64_t byteSize) const;

 private:
  std::string m_path;
  FileStatus m_status;
  mutable std::atomic<bool> m_canBeMapped;
};

/// While one lives, it lists each MappedFile that this thread makes outside a folder.
class FilesOutside {
 public:
  explicit FilesOutside(std::string folder);
  FilesOutside(const FilesOutside&) = delete;
  FilesOutside& operator=(const FilesOutside&) = delete;
  ~FilesOutside();

  void note(const std::string& path);
  [[nodiscard]] std::vector<std::string> paths() const { return {m_paths.begin(), m_paths.end()}; }

 private:
  std::string m_prefix;
  std::set<std::string> m_paths;
  FilesOutside* m_outer;
};

/// All of a regular file, once it has been tried whether it can be mapped. Throws Error.
[[nodiscard]] SourcePtr mapWholeFile(const std::string& path, const FileStatus& status);

/// A private copy of the source's bytes, if it is part of a small file with no holes; else null. Mapping such a file
/// costs several times as much, and all cores wait for each other to do it. Blocks, and throws Error.
[[nodiscard]] SourcePtr copyOfSmallFile(const Source& source);

/// Takes out of the resident set all that Lease::doneWith() was told of, and not only the oldest.
void releaseFinishedPages();

/// How many mappings the pool keeps alive: a share of the limit on open files, since each holds descriptors.
[[nodiscard]] std::size_t mappingPoolCapacity();

}  // namespace tdscope
