#include "core/formats/memmap/saved_index.h"

#include "core/base/error.h"
#include "core/base/text.h"

namespace tdscope {
namespace {

/// "slice" of `["slice", {...}]`; empty for what has no such tag.
std::string tagOf(const Json& json) {
  const auto* parts = json.as<Json::Array>();
  return parts != nullptr && parts->size() > 1 && parts->front().as<std::string>() != nullptr
             ? *parts->front().as<std::string>()
             : "";
}

IndexItem savedItem(const Json& json) {
  const auto unknown = [&] {
    return Error(ErrorKind::Format, "is a view by an index that cannot be read: " + printableUpTo(json.dump(), 80));
  };
  if (json.isNull()) return NewAxis{};
  if (const auto* position = json.as<std::int64_t>()) return *position;
  const std::string tag = tagOf(json);
  const Json& content = tag.empty() ? json : (*json.as<Json::Array>())[1];
  if (tag == "slice" || tag == "range")
    return Slice{content.wholeNumber("start"), content.wholeNumber("stop"), content.wholeNumber("step").value_or(1)};
  if (const auto* position = content.as<std::int64_t>()) return *position;
  const auto* items = content.as<Json::Array>();
  if (items == nullptr) throw unknown();
  IndexList positions;
  for (const Json& item : *items) {
    if (const auto* position = item.as<std::int64_t>()) {
      positions.push_back(*position);
    } else if (item.as<bool>() == nullptr) {
      throw unknown();
    } else if (*item.as<bool>()) {
      positions.push_back(&item - items->data());
    }
  }
  return positions;
}

}  // namespace

Index savedIndex(const Json& json) {
  if (json.as<Json::Array>() == nullptr || !tagOf(json).empty()) return {savedItem(json)};
  Index index;
  for (const Json& item : *json.as<Json::Array>()) index.push_back(savedItem(item));
  return index;
}

}  // namespace tdscope
