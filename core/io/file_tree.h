#pragma once
#include <atomic>
#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "core/base/file.h"
#include "core/serial/json.h"
#include "core/tensor/sources/source.h"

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
  /// The same for a regular file whose status is known, which spares asking for it again.
  [[nodiscard]] virtual SourcePtr openFound(const std::string& path, const FileStatus& /*found*/) const {
    return open(path);
  }
  /// A whole metadata file, read now. Throws Error, also past kMaxMetadataBytes.
  [[nodiscard]] virtual std::string read(const std::string& path) const;

  /// For a path at which nothing is: whether something may have been, as behind a broken link. open() then says so.
  [[nodiscard]] virtual bool mayHaveLost(const std::string& path) const = 0;

  [[nodiscard]] bool has(const std::string& path, FileType type = FileType::Regular) const;
  /// Throws Error, naming the file, unless it holds a JSON object. One that another program is rewriting is read again.
  [[nodiscard]] virtual Json readObject(const std::string& path) const;

 protected:
  void checkMetadataSize(const std::string& path, std::int64_t byteSize) const;
  /// Called when a file with this content makes no sense. Returns true, maybe after a pause, if it is worth another
  /// look.
  [[nodiscard]] virtual bool awaitRewrite(const std::string& /*path*/, const std::string& /*content*/) const {
    return false;
  }
};

class DiskTree final : public FileTree {
 public:
  explicit DiskTree(std::string top);

  [[nodiscard]] std::string describe(const std::string& path) const override;
  [[nodiscard]] std::optional<FileStatus> status(const std::string& path) const override;
  [[nodiscard]] std::vector<std::string> list(const std::string& folder) const override;
  [[nodiscard]] SourcePtr open(const std::string& path) const override;
  [[nodiscard]] SourcePtr openFound(const std::string& path, const FileStatus& found) const override;
  [[nodiscard]] std::string read(const std::string& path) const override;
  [[nodiscard]] bool mayHaveLost(const std::string& path) const override;

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] bool awaitRewrite(const std::string& path, const std::string& content) const override;
  [[nodiscard]] FileStatus regularFile(const std::string& path) const;
  [[nodiscard]] bool canMap(const std::string& path, const FileStatus& status) const;

  std::string m_top;
  std::optional<File> m_folder;  // where it opens; it spares a walk down its path for each file
  mutable std::atomic<Clock::time_point> m_endOfPatience;      // for all rewritten files together; set at the first
  mutable std::atomic<std::uint64_t> m_mappableDevice{~0ULL};  // where a file was last found to map, and not to
  mutable std::atomic<std::uint64_t> m_unmappableDevice{~0ULL};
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
