#include "core/formats/plain_array.h"

#include <algorithm>

#include "core/tensor/derived.h"

namespace tdscope {
namespace {

bool collectPlainItems(const Json& json, std::span<const std::int64_t> sizes, std::vector<const Json*>& items) {
  const auto* list = json.as<Json::Array>();
  if (sizes.empty()) {
    items.push_back(&json);
    return list == nullptr;
  }
  return list != nullptr && std::ssize(*list) == sizes[0] &&
         std::ranges::all_of(*list, [&](const Json& item) { return collectPlainItems(item, sizes.subspan(1), items); });
}

template <typename Number, typename Take>
Tensor tensorOfPlainItems(const std::vector<const Json*>& items, DType dtype, const Shape& shape, const Take& take) {
  std::vector<Number> numbers;
  numbers.reserve(items.size());
  for (const Json* item : items) numbers.push_back(take(*item));
  return Tensor::copyOf(std::as_bytes(std::span(numbers)), dtype, shape);
}

}  // namespace

std::optional<PlainArray> PlainArray::of(const Json& json) {
  PlainArray array;
  for (const auto* list = json.as<Json::Array>(); list != nullptr;) {
    array.shape.push_back(std::ssize(*list));
    list = list->empty() ? nullptr : list->front().as<Json::Array>();
  }
  std::vector<const Json*> items;
  constexpr std::size_t kMostDimensions = 32;
  if (array.shape.size() > kMostDimensions || !collectPlainItems(json, {array.shape.data(), array.shape.size()}, items))
    return std::nullopt;
  const auto allAre = [&]<typename... Kinds>(Kinds... /*examples*/) {
    return std::ranges::all_of(items, [](const Json* item) { return (... || (item->as<Kinds>() != nullptr)); });
  };
  if (allAre(std::string())) {
    for (const Json* item : items) array.texts.push_back(item->as<std::string>()->c_str());
  } else if (allAre(true)) {
    array.numbers = tensorOfPlainItems<std::uint8_t>(items, DType::Bool, array.shape,
                                                     [](const Json& item) { return *item.as<bool>(); });
  } else if (allAre(std::int64_t{})) {
    array.numbers = tensorOfPlainItems<std::int64_t>(items, DType::Int64, array.shape,
                                                     [](const Json& item) { return *item.as<std::int64_t>(); });
  } else if (allAre(std::int64_t{}, 0.0)) {
    array.numbers = tensorOfPlainItems<double>(items, DType::Float64, array.shape, [](const Json& item) {
      return item.as<double>() != nullptr ? *item.as<double>() : static_cast<double>(*item.as<std::int64_t>());
    });
  } else {
    return std::nullopt;
  }
  return array;
}

}  // namespace tdscope
