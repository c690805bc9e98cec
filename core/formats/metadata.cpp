#include "core/formats/metadata.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/tensor/reading/checksum.h"
#include "core/tensor/sources/source_views.h"

namespace tdscope {
namespace {

bool hasRows(const Json& json, const Shape& batchSize, std::size_t dimension) {
  if (dimension == batchSize.size()) return true;
  const auto* rows = json.as<Json::Array>();
  return rows != nullptr && std::ssize(*rows) == batchSize[dimension] &&
         std::ranges::all_of(*rows, [&](const Json& row) { return hasRows(row, batchSize, dimension + 1); });
}

}  // namespace

Shape shapeFromJson(const Json* json, std::string_view what) {
  if (json == nullptr) throw Error(ErrorKind::Format, fmt::format("the {} is missing", what));
  const auto malformed = [&] {
    constexpr std::size_t kLongestQuote = 80;
    return Error(ErrorKind::Format, fmt::format("the {} should be a list of 64-bit sizes, not {}", what,
                                                json->dump().substr(0, kLongestQuote)));
  };
  const auto* sizes = json->as<Json::Array>();
  if (sizes == nullptr) throw malformed();
  Shape shape;
  shape.reserve(sizes->size());
  for (const Json& item : *sizes) {
    const auto size = item.wholeNumber();
    if (!size) throw malformed();
    shape.push_back(*size);
  }
  (void)elementCount(shape);
  return shape;
}

void checkNesting(std::size_t depth) {
  if (depth > kMaxNesting)
    throw Error(ErrorKind::Refused, fmt::format("is nested deeper than the limit of {}", kMaxNesting));
}

TensorDict stackOfSoundMembers(std::vector<Node> members, std::int64_t stackDim, const std::string& file) {
  if (stackDim < 0) throw Error(ErrorKind::Format, "stack_dim is negative");
  const auto dimension = static_cast<std::size_t>(stackDim);
  const TensorDict* first = nullptr;
  Shape shared;
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (members[i].as<Damaged>() != nullptr) continue;
    const auto* dict = members[i].as<TensorDict>();
    if (dict != nullptr && first == nullptr) shared = (first = dict)->batchSize();
    if (dict == nullptr || dict->batchSize().size() != first->batchSize().size()) {
      members[i] = Damaged{
          fmt::format("{}: member {} is not a dict of as many batch dimensions as the stack's others", file, i)};
      continue;
    }
    shared = commonPrefix(shared, dict->batchSize());
  }
  if (first == nullptr || shared == first->batchSize()) return TensorDict::lazyStack(std::move(members), dimension);
  DictTraits traits{shared, first->device()};
  if (dimension <= shared.size()) {
    traits.batchSize.insert(traits.batchSize.nth(dimension), std::ssize(members));
    (void)elementCount(traits.batchSize);
    traits.stackDim = dimension;
  }
  TensorDict stack(std::move(traits));
  for (std::size_t i = 0; i < members.size(); ++i) stack.adopt(std::to_string(i), std::move(members[i]));
  return stack;
}

TensorDict withStackName(const TensorDict& stack, const std::string& name) {
  const auto* first = stack.entries().empty() ? nullptr : stack.entries().front().node.as<TensorDict>();
  if (first == nullptr || !stack.isStack() || (name.empty() && first->traits().names.empty())) return stack;
  DictTraits traits = stack.traits();
  traits.names = first->traits().names;
  traits.names.resize(traits.batchSize.size() - 1);
  traits.names.insert(traits.names.begin() + static_cast<std::ptrdiff_t>(*traits.stackDim), name);
  return stack.withTraits(std::move(traits));
}

Json repeatedOver(Json value, const Shape& batchSize) {
  if (batchSize.empty()) return value;
  Shape lists = batchSize;
  std::ranges::replace(lists, 0, 1);
  if (elementCount(lists) > Json::kMaxValues / std::ssize(value.dump()))
    throw Error(ErrorKind::Refused, "per-row data is past the limit of " + formatCount(Json::kMaxValues) + " values");
  for (std::size_t i = batchSize.size(); i-- > 0;) value = Json::Array(static_cast<std::size_t>(batchSize[i]), value);
  return value;
}

Json stackedRows(std::vector<Json> members, std::int64_t stackDim) {
  if (stackDim == 0 || members.empty()) return {std::move(members)};
  const auto* first = members.front().as<Json::Array>();
  std::vector<std::vector<Json>> rows(first != nullptr ? first->size() : 0);
  for (Json& member : members) {
    auto* items = member.as<Json::Array>();
    if (items == nullptr || items->size() != rows.size() || stackDim < 0)
      throw Error(ErrorKind::Format, "the members of a stack of non-tensor data do not fit its stack_dim");
    for (std::size_t row = 0; row < rows.size(); ++row) rows[row].push_back(std::move((*items)[row]));
  }
  Json::Array stacked;
  for (std::vector<Json>& row : rows) stacked.push_back(stackedRows(std::move(row), stackDim - 1));
  return stacked;
}

Node withRows(const Node& node, const Shape& batchSize) {
  const auto* value = node.as<Value>();
  if (value == nullptr) return node;
  Value rows = *value;
  rows.role = !batchSize.empty() && hasRows(*value->json, batchSize, 0) ? DataRole::PerRow : DataRole::Shared;
  return node.holding(rows);
}

std::vector<std::string> namesFromJson(const Json* names) {
  const auto* listed = names != nullptr ? names->as<Json::Array>() : nullptr;
  std::vector<std::string> found;
  for (std::size_t i = 0; listed != nullptr && i < listed->size(); ++i)
    found.push_back((*listed)[i].as<std::string>() != nullptr ? *(*listed)[i].as<std::string>() : "");
  return std::ranges::all_of(found, &std::string::empty) ? std::vector<std::string>() : found;
}

Opaque unreadTensorData(std::string description, std::string form, SourcePtr bytes) {
  return {.description = std::move(description),
          .holdsTensorData = true,
          .checksum = [text = std::move(form), stored = std::move(bytes)](const Job& job) {
            Checksum checksum;
            checksum.add(text);
            checksum.add(stored, job);
            return checksum.value();
          }};
}

Tensor tensorAt(const SourcePtr& source, std::int64_t byteOffset, DType dtype, const Shape& shape) {
  return {sliceSource(source, byteOffset, checkedByteSize(shape, itemBytes(dtype))), dtype, shape};
}

void setRoot(Dataset& dataset, Node node) {
  dataset.isNamedAfterFile = node.as<TensorDict>() == nullptr;
  if (dataset.isNamedAfterFile) {
    dataset.root.as<TensorDict>()->adopt(dataset.name.substr(0, dataset.name.rfind('.')), std::move(node));
  } else {
    dataset.root = std::move(node);
  }
}

}  // namespace tdscope
