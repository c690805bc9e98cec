#include "core/formats/link_guard.h"

#include "core/base/text.h"
#include "core/formats/metadata.h"

namespace tdscope {

Node LinkGuard::visit(const FileIdentity& identity, FunctionRef<Node()> read) {
  checkRepeated();
  checkNesting(m_depth);
  const auto [place, isNew] = m_seen.try_emplace(identity);
  std::optional<Node>& seen = place->second;
  if (!isNew) {
    if (!seen) throw Error(ErrorKind::Format, "is a link back to what holds it");
    countRepeated(*seen, m_depth);
    return *seen;
  }
  ++m_depth;
  try {
    seen = read();
  } catch (const Error&) {
    --m_depth;
    m_seen.erase(place);
    throw;
  }
  --m_depth;
  checkRepeated();
  return *seen;
}

Node LinkGuard::visit(const FileTree& tree, const std::string& folder, FunctionRef<Node()> read) {
  try {
    const auto status = tree.status(folder);
    if (!status || status->type != FileType::Folder)
      throw Error(ErrorKind::Format, status ? "is not a folder" : "the folder is missing");
    return visit(status->identity, read);
  } catch (const Error& error) {
    throw error.inFile(tree.describe(folder));
  }
}

void LinkGuard::countRepeated(const Node& node, std::size_t depth) {
  ++m_repeated;
  checkRepeated();
  const auto* dict = node.as<TensorDict>();
  if (dict == nullptr) return;
  checkNesting(depth);
  for (const Entry& entry : dict->entries()) countRepeated(entry.node, depth + 1);
}

void LinkGuard::checkRepeated() const {
  constexpr std::int64_t kMostRepeated = 1'000'000;
  if (m_repeated > kMostRepeated)
    throw Error(ErrorKind::Refused, "its links repeat entries past the limit of " + formatCount(kMostRepeated));
}

}  // namespace tdscope
