#pragma once
#include <optional>
#include <string>
#include <vector>

#include "core/base/file.h"
#include "core/base/json.h"
#include "core/tensor/source.h"

namespace tdscope {

inline constexpr std::int64_t kMaxMetadataBytes = 256 * kMiB;

/// Folders and files, on disk or in an archive. Paths are relative, and "" is the top. Safe on any thread.
class FileTree {
 public:
  virtual ~FileTree() = default;

  /// How messages name a path.
  [[nodiscard]] virtual std::string describe(const std::string& path) const = 0;
  /// Empty if nothing is there.
  [[nodiscard]] virtual std::optional<FileStatus> status(const std::string& path) const = 0;
  /// The names in a folder, sorted.
  [[nodiscard]] virtual std::vector<std::string> list(const std::string& folder) const = 0;
  /// A whole file, not yet read. Throws Error if it is missing or no regular file.
  [[nodiscard]] virtual SourcePtr open(const std::string& path) const = 0;
  /// A whole metadata file, read now. Throws Error, also past kMaxMetadataBytes.
  [[nodiscard]] virtual std::string read(const std::string& path) const;

  [[nodiscard]] bool has(const std::string& path, FileType type = FileType::Regular) const;
  /// Throws Error, naming the file, unless it holds a JSON object.
  [[nodiscard]] Json readObject(const std::string& path) const;

 protected:
  void checkMetadataSize(const std::string& path, std::int64_t byteSize) const;
};

class DiskTree final : public FileTree {
 public:
  explicit DiskTree(std::string top);

  [[nodiscard]] std::string describe(const std::string& path) const override;
  [[nodiscard]] std::optional<FileStatus> status(const std::string& path) const override;
  [[nodiscard]] std::vector<std::string> list(const std::string& folder) const override;
  [[nodiscard]] SourcePtr open(const std::string& path) const override;
  [[nodiscard]] std::string read(const std::string& path) const override;

 private:
  [[nodiscard]] FileStatus regularFile(const std::string& path) const;

  std::string m_top;
  std::optional<File> m_folder;  // where it opens; it spares a walk down its path for each file
};

[[nodiscard]] inline std::string joinPath(const std::string& folder, const std::string& name) {
  std::string path;
  path.reserve(folder.size() + 1 + name.size());
  path.append(folder).append(folder.empty() || name.empty() ? "" : "/").append(name);
  return path;
}

/// Throws Error, naming `file`, if `content` is the start of a Git LFS pointer.
void rejectLfsPointer(std::string_view content, const std::string& file);

}  // namespace tdscope
