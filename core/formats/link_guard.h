#pragma once

#include <map>
#include <optional>

#include "core/dict/tensor_dict.h"
#include "core/io/file_tree.h"

namespace tdscope {

/// Keeps a walk through folders or groups finite and quick, whatever links they hold. Each is read once.
class LinkGuard {
 public:
  /// What `read` gives, or gave before. Throws Error, with no file, for a link back to what is still being read, and
  /// past the limit on nesting. Once links repeat too many entries, every visit that is under way throws.
  [[nodiscard]] Node visit(const FileIdentity& identity, FunctionRef<Node()> read);
  /// The same for a folder, which errors name. It must exist.
  [[nodiscard]] Node visit(const FileTree& tree, const std::string& folder, FunctionRef<Node()> read);

 private:
  void countRepeated(const Node& node, std::size_t depth);
  void checkRepeated() const;

  std::map<FileIdentity, std::optional<Node>> m_seen;  // empty while it is being read
  std::size_t m_depth = 0;
  std::int64_t m_repeated = 0;
};

}  // namespace tdscope
