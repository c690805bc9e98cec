#pragma once
#include <map>
#include <set>

#include "core/base/job.h"
#include "core/dict/walk.h"
#include "core/io/file_tree.h"
#include "core/io/zip/zip_directory.h"

namespace tdscope {

inline constexpr std::string_view kZipSignature = "PK\x03\x04";

/// An archive's members as folders and files. If they all lie in one folder, that is the top. Whatever an operating
/// system adds when it zips (__MACOSX, .DS_Store) is left out.
class ZipTree final : public FileTree {
 public:
  /// Reads the directory. `label` names the archive in messages. Throws Error.
  ZipTree(SourcePtr archive, std::string label);

  /// True if the archive is cut short, and its members were found without a directory.
  [[nodiscard]] bool isRecovered() const { return m_recovered; }
  /// The folder inside the archive that is the top, with its slash; empty if there is none.
  [[nodiscard]] const std::string& top() const { return m_top; }
  /// Every file's path, in the archive's order.
  [[nodiscard]] const std::vector<std::string>& paths() const { return m_paths; }

  [[nodiscard]] std::string describe(const std::string& path) const override;
  [[nodiscard]] std::optional<FileStatus> status(const std::string& path) const override;
  [[nodiscard]] std::vector<std::string> list(const std::string& folder) const override;
  [[nodiscard]] SourcePtr open(const std::string& path) const override;
  [[nodiscard]] bool mayHaveLost(const std::string& /*path*/) const override { return m_recovered; }

  // A compressed member's CRC is checked whenever it is read to its end. These read stored ones whole, and throw Error
  // unless they have theirs.

  void checkCrc(const std::string& path, const Job& job) const;
  /// Those that hold any of these leaves, and the metadata. A member whose CRC was never worked out for its values
  /// passes: torch.save can leave it out, and a .tdz that is filled through a mapping keeps that of its zeros.
  void checkCrcsUnder(const std::vector<Leaf>& leaves, const Job& job) const;

 private:
  [[nodiscard]] bool hasItsCrc(const std::string& path, const Job& job) const;

  SourcePtr m_archive;
  std::string m_label;
  std::string m_top;
  bool m_recovered = false;
  std::vector<std::string> m_paths;
  std::map<std::string, ZipMember> m_files;
};

}  // namespace tdscope
