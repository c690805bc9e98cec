#include "core/actions/copy_losses.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/dict/walk.h"
#include "core/formats/stray_files.h"

namespace tdscope {
namespace {

bool isInScope(const Dataset& source, const Scope& scope, const Key& key) {
  const auto overlaps = [&](const Key& taken) { return isWithin(key, taken) || isWithin(taken, key); };
  if (source.root.find(key) == nullptr) return true;  // its entry was regrouped, and may be anywhere
  if (scope.keys.empty()) return overlaps(scope.selection.key);
  return std::ranges::any_of(scope.keys,
                             [&](const Key& chosen) { return overlaps(joinKeys(scope.selection.key, chosen)); });
}

bool isAllUtf8(const Json& json) {
  if (const auto* text = json.as<std::string>()) return isUtf8(*text);
  if (const auto* items = json.as<Json::Array>()) return std::ranges::all_of(*items, isAllUtf8);
  const auto* members = json.as<Json::Object>();
  return members == nullptr || std::ranges::all_of(*members, [](const Json::Member& member) {
           return isUtf8(member.first) && isAllUtf8(member.second);
         });
}

std::vector<std::string> lossesToSafetensors(const TensorDict& dict) {
  std::vector<Unshown> lost;
  forEachNode(dict, {}, [&](const Key& key, const Node& node) {
    const auto* inner = node.as<TensorDict>();
    if (!key.empty() && node.attributes()) lost.push_back({key, "attributes other than the root's"});
    if (inner == nullptr) return;
    if (!inner->traits().names.empty()) lost.push_back({key, "dimension names"});
    if (key.size() == 1) lost.push_back({key, "nesting, since safetensors joins keys by dots"});
    if (!key.empty() && inner->entries().empty()) lost.push_back({key, "empty dicts"});
    if (inner->isStack()) lost.push_back({key, "lazy stacks, whose members go by their numbers"});
    if (!inner->batchSize().empty() && (key.empty() || inner->batchSize() != dict.batchSize()))
      lost.push_back({key, "batch sizes", formatShape(inner->batchSize())});
  });
  if (const Attributes& attributes = dict.traits().attributes) {
    for (const auto& [name, value] : *attributes->as<Json::Object>()) {
      if (value.as<std::string>() == nullptr) lost.push_back({{}, "the types of attributes, which become text", name});
    }
  }
  return sentencesOfLosses(lost);
}

}  // namespace

std::vector<std::string> sentencesOfLosses(const std::vector<Unshown>& lost) {
  std::vector<std::string> sentences = describeUnshown(lost);
  for (std::string& sentence : sentences) sentence = "The copy does not keep " + sentence + ".";
  return sentences;
}

std::vector<std::string> lossesFromSource(const Dataset& source, const Scope& scope) {
  const Selection& selection = scope.selection;
  std::vector<Unshown> lost = source.unshown;
  std::erase_if(lost, [&](const Unshown& each) { return !isInScope(source, scope, each.key); });
  if (selection.key.empty() && scope.keys.empty()) {
    const StrayFiles strays = findStrayFiles(source);
    for (const auto& paths : {strays.leaves, strays.others}) {
      for (const std::string& path : paths)
        lost.push_back({{}, "files that the metadata does not list", path.substr(source.memmapPath.size() + 1)});
    }
  }
  std::vector<std::string> sentences = sentencesOfLosses(lost);
  const RowChoice choice = rowChoiceOf(source, selection);
  RowModel used = source.rows;
  if (!choice.oldestFirst) used.order = RingOrder::Known;
  std::ranges::copy(describeGuesses(used, choice), std::back_inserter(sentences));
  if (!choice.filledOnly && !filledIndex(source, {selection.key, "", RowChoice()}).empty() &&
      !extract(source, scope).rows.filledRows)
    sentences.emplace_back("A slice records no filled length, so any unfilled rows in it will pass for data.");
  return sentences;
}

std::vector<std::string> lossesToFormat(const TensorDict& dict, Container container) {
  std::vector<Unshown> lost;
  forEachNode(dict, {}, [&](const Key& key, const Node& node) {
    const auto* inner = node.as<TensorDict>();
    const auto* value = node.as<Value>();
    if (inner != nullptr && inner->device().value_or("cpu") != "cpu" &&
        (key.empty() || inner->device() != dict.device()))
      lost.push_back({key, "device labels", *inner->device()});
    if (inner != nullptr && !inner->traits().objectClass.empty())
      lost.push_back({key, "classes", inner->traits().objectClass});
    if (value != nullptr && container != Container::Safetensors && !isAllUtf8(*value->json))
      lost.push_back({key, "bytes of text that are not UTF-8, which are replaced"});
  });
  std::vector<std::string> sentences = sentencesOfLosses(lost);
  if (container == Container::Safetensors) {
    std::ranges::copy(lossesToSafetensors(dict), std::back_inserter(sentences));
    std::ranges::copy(lossesOfClasses(dict), std::back_inserter(sentences));
  } else if (container == Container::Folder) {
    try {
      std::ranges::copy(lossesOfNames(layOutMemmap(dict)), std::back_inserter(sentences));
    } catch (const Error&) {
      return sentences;  // the copy is refused, and says why
    }
  }
  return sentences;
}

std::vector<std::string> lossesOfNames(const MemmapLayout& layout) {
  std::vector<std::string> keys;
  for (const Key& key : layout.encodedKeys) keys.push_back(formatKey(key));
  if (keys.empty()) return {};
  return {fmt::format(
      "tensordict 0.12 will silently leave out {}, whose file names have to be encoded; load the folder with 0.14.",
      joinSome(keys))};
}

std::vector<std::string> lossesOfClasses(const TensorDict& dict) {
  std::vector<Unshown> lost;
  forEachNode(dict, {}, [&](const Key& key, const Node& node) {
    const auto* inner = node.as<TensorDict>();
    if (inner != nullptr && !inner->traits().className.empty())
      lost.push_back({key, "tensorclasses", inner->traits().className});
  });
  return sentencesOfLosses(lost);
}

}  // namespace tdscope
