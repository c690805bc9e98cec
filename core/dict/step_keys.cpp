#include "core/dict/step_keys.h"

#include "core/base/text.h"
#include "core/dict/walk.h"

namespace tdscope {

std::vector<Key> eachKeyOf(const Node& dict, std::string_view keys) {
  std::vector<Key> found;
  for (const std::string_view text : split(keys, ' ')) {
    if (!text.empty() && dict.find(parseKey(text)) != nullptr) found.push_back(parseKey(text));
  }
  return found;
}

Key firstKeyOf(const Node& dict, std::string_view keys) {
  const std::vector<Key> found = eachKeyOf(dict, keys);
  return found.empty() ? Key() : found.front();
}

std::optional<std::int64_t> stepsInGroup(const Node& group) {
  for (const Key& key : eachKeyOf(group, "rewards reward rew next/reward next/done actions action act")) {
    const std::vector<Leaf> leaves = leavesOf(group.at(key));
    if (!leaves.empty() && leaves[0].values.rank() > 0) return leaves[0].values.size(0);
  }
  return std::nullopt;
}

std::optional<std::string_view> beforeNumber(std::string_view name) {
  const std::size_t length = name.find_last_not_of("0123456789") + 1;  // npos wraps to 0
  return length < name.size() ? std::optional(name.substr(0, length)) : std::nullopt;
}

}  // namespace tdscope
