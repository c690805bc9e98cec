#include "core/formats/arrays/plain_array.h"

#include <boost/locale/encoding_utf.hpp>

#include <algorithm>
#include <limits>

#include "core/base/text.h"
#include "core/formats/arrays/element_type.h"
#include "core/tensor/sources/derived.h"
#include "core/tensor/sources/generated.h"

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
  constexpr std::int64_t kLargestExact = std::int64_t{1} << std::numeric_limits<double>::digits;
  const auto integersAreWithin = [&](std::int64_t low, std::int64_t high) {
    return std::ranges::all_of(items, [&](const Json* item) {
      const auto* whole = item->as<std::int64_t>();
      return whole == nullptr || (*whole >= low && *whole <= high);
    });
  };
  if (allAre(std::string())) {
    for (const Json* item : items) {
      if (item->as<std::string>()->find('\0') != std::string::npos) return std::nullopt;
      array.texts.push_back(item->as<std::string>()->c_str());
    }
  } else if (allAre(true)) {
    array.numbers = tensorOfPlainItems<std::uint8_t>(items, DType::Bool, array.shape,
                                                     [](const Json& item) { return *item.as<bool>(); });
  } else if (allAre(std::int64_t{})) {
    array.numbers = tensorOfPlainItems<std::int64_t>(items, DType::Int64, array.shape,
                                                     [](const Json& item) { return *item.as<std::int64_t>(); });
  } else if (allAre(std::int64_t{}, std::uint64_t{}) &&
             integersAreWithin(0, std::numeric_limits<std::int64_t>::max())) {
    array.numbers = tensorOfPlainItems<std::uint64_t>(items, DType::UInt64, array.shape, [](const Json& item) {
      return item.as<std::uint64_t>() != nullptr ? *item.as<std::uint64_t>()
                                                 : static_cast<std::uint64_t>(*item.as<std::int64_t>());
    });
  } else if (allAre(std::int64_t{}, 0.0) && integersAreWithin(-kLargestExact, kLargestExact)) {
    array.numbers = tensorOfPlainItems<double>(items, DType::Float64, array.shape, [](const Json& item) {
      return item.as<double>() != nullptr ? *item.as<double>() : static_cast<double>(*item.as<std::int64_t>());
    });
  } else {
    return std::nullopt;
  }
  return array;
}

NumpyArray NumpyArray::of(const Node& node) {
  if (const auto* tensor = node.as<Tensor>()) return {numpyCode(tensor->dtype()), tensor->shape(), *tensor};
  const std::shared_ptr<const Json> owner = node.as<Value>()->json;
  const auto array = std::make_shared<const PlainArray>(PlainArray::of(*owner).value());
  const bool isText = std::ranges::all_of(array->texts, [](const char* text) { return isUtf8(text); });
  std::int64_t width = 1;
  for (const std::string_view text : array->texts)
    width = std::max(width, isText ? countCharacters(text) : std::ssize(text));
  const Tensor characters =
      generated(isText ? DType::UInt32 : DType::UInt8, {std::ssize(array->texts), width},
                [owner, array, isText](Range rows, std::span<std::byte> out) {
                  for (std::int64_t row = rows.begin; row < rows.end; ++row) {
                    const std::string_view text = array->texts[static_cast<std::size_t>(row)];
                    const std::u32string wide = isText ? boost::locale::conv::utf_to_utf<char32_t>(text.data()) : U"";
                    std::ranges::copy(isText ? std::as_bytes(std::span(wide)) : std::as_bytes(std::span(text)),
                                      out.begin() + (row - rows.begin) * (std::ssize(out) / rows.size()));
                  }
                });
  return {(isText ? "<U" : "|S") + std::to_string(width), array->shape,
          reshaped(characters, withLeading({width}, 0, array->shape))};
}

}  // namespace tdscope
