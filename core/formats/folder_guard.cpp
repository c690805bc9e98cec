#include "core/formats/folder_guard.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/formats/metadata.h"

namespace tdscope {

void FolderGuard::enter(const FileTree& tree, const std::string& folder, Ancestors& ancestors) {
  constexpr std::int64_t kMaxFolders = 1'000'000;
  const auto failure = [&](const std::string& cause) { return Error(ErrorKind::Format, cause, tree.describe(folder)); };
  const auto status = tree.status(folder);
  if (!status || status->type != FileType::Folder) throw failure(status ? "is not a folder" : "the folder is missing");
  if (std::ranges::find(ancestors, status->identity) != ancestors.end())
    throw failure("is a link back to a folder that holds it");
  if (++m_entered > kMaxFolders)
    throw failure("the dataset is past the limit of " + formatCount(kMaxFolders) + " folders");
  checkNesting(ancestors.size());
  ancestors.push_back(status->identity);
}

}  // namespace tdscope
