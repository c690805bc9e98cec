#include "core/episodes/layouts/timeline.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/formats/metadata.h"
#include "core/tensor/reading/region_reader.h"
#include "core/tensor/sources/derived.h"
#include "core/tensor/sources/generated.h"

namespace tdscope {
namespace {

/// A string, or a list of them such as the names of the joints.
bool isTextBesideSteps(const Json& json) {
  const auto* items = json.as<Json::Array>();
  return (items != nullptr && !items->empty() ? items->front() : json).as<std::string>() != nullptr;
}

/// Returns whether any entry has a value for each step.
bool gatherInto(TensorDict& steps, const TensorDict& from, const Key& at, std::vector<Key>& leftovers) {
  const Shape& batchSize = steps.batchSize();
  bool hasSteps = false;
  for (const auto& [name, stored] : from.isStack() ? from.stackedViews() : from.entries()) {
    Node node = withRows(stored, batchSize);
    const auto* value = node.as<Value>();
    bool isPerStep = startsWithRows(node, batchSize) && node.fitsBatch(batchSize);
    if (const auto* inner = node.as<TensorDict>(); inner != nullptr && !inner->isStack()) {
      TensorDict part(DictTraits{.batchSize = batchSize, .attributes = node.attributes()});
      std::vector<Key> left;
      isPerStep = gatherInto(part, *inner, childKey(at, name), left);
      if (isPerStep) leftovers.insert(leftovers.end(), left.begin(), left.end());
      node = part;
    }
    hasSteps = hasSteps || isPerStep;
    if (isPerStep || node.as<Damaged>() != nullptr || (value != nullptr && isTextBesideSteps(*value->json))) {
      steps.adopt(name, std::move(node));
    } else {
      leftovers.push_back(childKey(at, name));
    }
  }
  return hasSteps;
}

}  // namespace

std::vector<std::int64_t> integersOf(const Tensor& list) {
  constexpr std::int64_t kLongestList = 100'000'000;
  if (list.elementCount() > kLongestList)
    throw Error(ErrorKind::Refused, "is past the limit of " + formatCount(kLongestList) + " episodes");
  std::vector<std::int64_t> integers(static_cast<std::size_t>(list.elementCount()));
  std::ranges::copy(readAll(castLazily(list, DType::Int64)), std::as_writable_bytes(std::span(integers)).begin());
  return integers;
}

Tensor listOfIntegers(const std::vector<std::int64_t>& integers) {
  return Tensor::copyOf(std::as_bytes(std::span(integers)), DType::Int64, {std::ssize(integers)});
}

std::optional<std::int64_t> countIn(const Node& dict, const std::string& name) {
  const Node* entry = dict.find({name});
  const Json* json = dict.attributes() ? dict.attributes()->find(name) : nullptr;
  if (const auto* value = entry != nullptr ? entry->as<Value>() : nullptr) json = value->json.get();
  if (json != nullptr) return json->as<bool>() != nullptr ? std::int64_t{*json->as<bool>()} : json->wholeNumber();
  const auto* tensor = entry != nullptr ? entry->as<Tensor>() : nullptr;
  return tensor != nullptr && tensor->elementCount() == 1 ? std::optional(integersOf(*tensor)[0]) : std::nullopt;
}

Timeline gatherSteps(const Node& root, const Key& home, const Shape& batchSize) {
  const TensorDict& from = *root.at(home).as<TensorDict>();
  DictTraits traits{.batchSize = batchSize,
                    .attributes = joinedAttributes(root.attributes(), from.traits().attributes)};
  if (from.batchSize() == batchSize) traits.names = from.traits().names;
  Timeline timeline{.steps = TensorDict(std::move(traits)), .home = home};
  gatherInto(timeline.steps, from, home, timeline.leftovers);
  Key above;
  for (const std::string& onTheWay : home) {
    for (const Entry& entry : root.at(above).as<TensorDict>()->entries()) {
      if (entry.name != onTheWay) timeline.leftovers.push_back(childKey(above, entry.name));
    }
    above.push_back(onTheWay);
  }
  return timeline;
}

Tensor runNumbers(std::vector<std::int64_t> ends) {
  return integersByRun(std::move(ends), [](std::size_t run, std::int64_t) { return static_cast<std::int64_t>(run); });
}

void addRunNumbers(Timeline& timeline, std::vector<std::int64_t> ends, std::string name) {
  while (timeline.steps.child(name) != nullptr) name += '_';
  timeline.steps.adopt(name, runNumbers(std::move(ends)));
  timeline.madeId = {name};
}

}  // namespace tdscope
