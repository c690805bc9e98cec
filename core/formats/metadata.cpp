#include "core/formats/metadata.h"

#include <fmt/core.h>

namespace tdscope {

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
    const auto* size = item.as<std::int64_t>();
    if (size == nullptr) throw malformed();
    shape.push_back(*size);
  }
  (void)elementCount(shape);
  return shape;
}

void checkNesting(std::size_t depth) {
  if (depth > kMaxNesting)
    throw Error(ErrorKind::Refused, fmt::format("is nested deeper than the limit of {}", kMaxNesting));
}

}  // namespace tdscope
