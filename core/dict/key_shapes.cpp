#include "core/dict/key_shapes.h"

#include <map>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/dict/walk.h"

namespace tdscope {
namespace {

TensorDict groupFrom(const TensorDict& dict, char separator, int depth) {
  constexpr int kDeepestGroup = 32;
  const auto groupOf = [&](const std::string& name) -> std::optional<std::string> {
    const std::size_t dot = name.find(separator);
    if (dot == 0 || dot >= name.size() - 1 || depth >= kDeepestGroup || dict.child(name.substr(0, dot)) != nullptr)
      return std::nullopt;
    return name.substr(0, dot);
  };
  std::map<std::string, TensorDict> groups;
  for (const auto& [name, node] : dict.entries()) {
    if (const auto group = groupOf(name))
      groups.try_emplace(*group, DictTraits{dict.batchSize(), dict.device()})
          .first->second.adopt(name.substr(group->size() + 1), node);
  }
  TensorDict result(dict.traits());
  for (const auto& [name, node] : dict.entries()) {
    const auto* inner = node.as<TensorDict>();
    if (const auto group = groupOf(name)) {
      if (!result.placeOf(*group)) result.adopt(*group, groupFrom(groups.at(*group), separator, depth + 1));
    } else {
      result.adopt(name, inner != nullptr ? groupFrom(*inner, separator, depth + 1) : node);
    }
  }
  return result;
}

}  // namespace

TensorDict groupDottedNames(const TensorDict& dict, char separator) { return groupFrom(dict, separator, 0); }

TensorDict withDottedNames(const TensorDict& dict) {
  TensorDict flat;
  forEachNode(dict, {}, [&](const Key& key, const Node& node) {
    if (node.as<TensorDict>() != nullptr) return;
    const std::string name = join(key, ".");
    if (flat.placeOf(name))
      throw Error(ErrorKind::Refused, "joined by dots, this key is the same as another", {}, formatKey(key));
    flat.adopt(name, node);
  });
  return flat;
}

TensorDict withoutClasses(const TensorDict& dict) {
  DictTraits traits = dict.traits();
  traits.className.clear();
  TensorDict result(std::move(traits));
  for (auto [name, node] : dict.entries()) {
    if (const auto* inner = node.as<TensorDict>()) node = withoutClasses(*inner);
    if (auto* value = node.as<Value>(); value != nullptr && value->role == DataRole::ClassField)
      value->role = DataRole::Shared;
    // That pickle holds fields by name, which means nothing outside its class.
    if (auto* opaque = node.as<Opaque>(); opaque != nullptr && opaque->role == DataRole::ClassField)
      opaque->pickle = nullptr;
    result.adopt(std::move(name), std::move(node));
  }
  return result;
}

}  // namespace tdscope
