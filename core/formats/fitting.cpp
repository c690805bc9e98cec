#include "core/formats/fitting.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/base/output_file.h"
#include "core/base/text.h"
#include "core/dict/stacked_views.h"
#include "core/formats/arrays/element_type.h"
#include "core/formats/arrays/plain_array.h"
#include "core/io/file_tree.h"
#include "core/tensor/sources/derived.h"
#include "core/tensor/transfer.h"

namespace tdscope {
namespace {

bool isAllUtf8(const Json& json) {
  if (const auto* text = json.as<std::string>()) return isUtf8(*text);
  if (const auto* items = json.as<Json::Array>()) return std::ranges::all_of(*items, isAllUtf8);
  const auto* members = json.as<Json::Object>();
  return members == nullptr || std::ranges::all_of(*members, [](const Json::Member& member) {
           return isUtf8(member.first) && isAllUtf8(member.second);
         });
}

TensorDict plainGroupAt(const TensorDict& dict, const Key& key, const GroupRules& rules, Losses& losses) {
  const bool isStackedDensely = dict.isStack() && stacksWhole(dict);
  if (dict.isStack()) {
    losses.push_back(
        {key, LossKind::Form,
         isStackedDensely ? "lazy stacks, which become dense" : "lazy stacks, whose members go by their numbers"});
  }
  DictTraits traits{
      .batchSize = dict.batchSize(), .names = dict.traits().names, .attributes = dict.traits().attributes};
  std::vector<Entry> entries;
  for (const auto& [name, node] : isStackedDensely ? dict.stackedViews() : dict.entries()) {
    const Key here = childKey(key, name);
    if (!rules.holdsName(name)) {
      losses.push_back({here, LossKind::Data, fmt::format("entries whose names {} cannot hold", rules.format)});
    } else if (const auto* inner = node.as<TensorDict>()) {
      entries.push_back({name, plainGroupAt(*inner, here, rules, losses)});
    } else if (const auto fitted = rules.fitEntry(node, here, losses)) {
      entries.push_back({name, node.holding(*fitted)});
    } else {
      losses.push_back(entryLeftOut(here, node, rules.format));
    }
  }
  for (const Entry& entry : entries) {
    while (!entry.node.fitsBatch(traits.batchSize)) traits.batchSize.pop_back();
  }
  if (traits.batchSize != dict.batchSize()) traits.names.clear();
  TensorDict group(std::move(traits));
  for (const auto& [name, node] : entries) group.adopt(name, node);
  return group;
}

}  // namespace

Loss entryLeftOut(const Key& key, const Node& node, std::string_view format) {
  if (const auto* damaged = node.as<Damaged>()) return {key, LossKind::Data, "damaged entries", damaged->error};
  if (const auto* opaque = node.as<Opaque>(); opaque != nullptr && !opaque->pickle)
    return {key, LossKind::Data, "entries that tdscope cannot read", opaque->description};
  const auto* tensor = node.as<Tensor>();
  return {key, LossKind::Data, fmt::format("entries that {} cannot hold", format),
          std::string(tensor != nullptr ? dtypeName(tensor->dtype()) : kindName(node.kind()))};
}

void noteLabels(const TensorDict& dict, Losses& losses) {
  forEachNode(dict, {}, [&](const Key& key, const Node& node) {
    const auto* inner = node.as<TensorDict>();
    if (inner == nullptr) return;
    if (inner->device().value_or("cpu") != "cpu" && (key.empty() || inner->device() != dict.device()))
      losses.push_back({key, LossKind::Form, "device labels", *inner->device()});
    if (!inner->traits().objectClass.empty())
      losses.push_back({key, LossKind::Form, "classes", inner->traits().objectClass});
  });
}

void noteTensorclasses(const TensorDict& dict, Losses& losses) {
  forEachNode(dict, {}, [&](const Key& key, const Node& node) {
    const auto* inner = node.as<TensorDict>();
    if (inner != nullptr && !inner->traits().className.empty())
      losses.push_back({key, LossKind::Form, "tensorclasses", inner->traits().className});
  });
}

void noteBatchSize(const TensorDict& dict, Losses& losses) {
  if (!dict.traits().names.empty()) losses.push_back({{}, LossKind::Form, "dimension names"});
  if (dict.batchSize().empty()) return;
  std::optional<Shape> shared;
  for (const Leaf& leaf : leavesOf(dict))
    shared = commonPrefix(shared.value_or(leaf.values.shape()), leaf.values.shape());
  if (shared != dict.batchSize()) losses.push_back({{}, LossKind::Form, "batch sizes", formatShape(dict.batchSize())});
}

void noteBytesInText(const TensorDict& dict, Losses& losses) {
  forEachNode(dict, {}, [&](const Key& key, const Node& node) {
    if ((node.as<Value>() != nullptr && !isAllUtf8(*node.as<Value>()->json)) ||
        (node.attributes() && !isAllUtf8(*node.attributes())))
      losses.push_back({key, LossKind::Data, "bytes of text that are not UTF-8"});
  });
}

Tensor inNumpyType(const Tensor& values, const Key& key, Losses& losses) {
  const DType dtype = nearestNumpyType(values.dtype());
  if (dtype != values.dtype()) {
    losses.push_back({key, LossKind::Form, "dtypes that NumPy lacks, which are widened",
                      fmt::format("{} to {}", dtypeName(values.dtype()), dtypeName(dtype))});
  }
  return castLazily(values, dtype);
}

std::optional<Node> asPlainArray(const Node& node, const Key& key, Losses& losses) {
  if (const auto* tensor = node.as<Tensor>()) return inNumpyType(*tensor, key, losses);
  const auto* value = node.as<Value>();
  if (value == nullptr) return std::nullopt;
  if (const auto array = PlainArray::of(*value->json)) return array->numbers ? Node(*array->numbers) : node;
  losses.push_back({key, LossKind::Form, "the types of plain data, which becomes JSON text"});
  if (!isAllUtf8(*value->json)) losses.push_back({key, LossKind::Data, "bytes of text that are not UTF-8"});
  const auto* rows = value->role == DataRole::PerRow ? value->json->as<Json::Array>() : nullptr;
  if (rows == nullptr) return Value(value->json->dump(Json::NonFinite::AsPython));
  Json::Array texts;
  for (const Json& row : *rows) texts.emplace_back(row.dump(Json::NonFinite::AsPython));
  return Value(std::move(texts), DataRole::PerRow);
}

TensorDict asPlainGroups(const TensorDict& dict, const GroupRules& rules, Losses& losses) {
  noteLabels(dict, losses);
  noteTensorclasses(dict, losses);
  return plainGroupAt(dict, {}, rules, losses);
}

Tensor tensorOfText(std::string_view text) {
  return Tensor::copyOf(std::as_bytes(std::span(text)), DType::UInt8, {std::ssize(text)});
}

Tensor tensorOfJson(const Json& json) { return tensorOfText(json.dump(Json::NonFinite::AsPython)); }

void writeCompanions(const std::vector<Companion>& companions, const std::string& path, const Job& job) {
  for (const Companion& companion : companions) {
    const std::string target = joinPath(path, companion.path);
    std::error_code failure;
    std::filesystem::create_directories(parentPath(target), failure);
    if (failure) throw systemError(failure.value(), "be created", parentPath(target));
    writeNewFile(target, [&](const File& file) {
      file.resize(companion.bytes.byteSize());
      copyToFile(companion.bytes, file, 0, job.part(0, 1));
    });
  }
}

}  // namespace tdscope
