#include "core/vocabulary/tensors/shape.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/typed_numbers.h"
#include "core/serial/archive.h"

namespace tdscope {

void refuseShape(const Shape& shape) {
  if (shape.size() > kMaxRank)
    throw Error(ErrorKind::Refused,
                fmt::format("a shape of {} dimensions is past the limit of {}", shape.size(), kMaxRank));
  if (std::ranges::any_of(shape, [](std::int64_t size) { return size < 0; }))
    throw Error(ErrorKind::Argument, fmt::format("shape {} has a negative size", formatShape(shape)));
  throw Error(ErrorKind::Refused, fmt::format("shape {} is past the limit of {} for one tensor", formatShape(shape),
                                              formatBytes(kMaxTensorBytes)));
}

std::int64_t saturatingAdd(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? std::numeric_limits<std::int64_t>::max() : sum;
}

bool startsWith(const Shape& shape, const Shape& prefix) {
  return shape.size() >= prefix.size() && std::equal(prefix.begin(), prefix.end(), shape.begin());
}

Shape leadingSizes(const Shape& shape, std::size_t count) { return {shape.begin(), shape.nth(count)}; }

Shape commonPrefix(const Shape& a, const Shape& b) { return {a.begin(), std::ranges::mismatch(a, b).in1}; }

Shape withLeading(const Shape& shape, std::size_t count, const Shape& leading) {
  Shape result = leading;
  for (std::size_t i = count; i < shape.size(); ++i) result.push_back(shape[i]);
  return result;
}

std::optional<std::int64_t> ravel(const Shape& index, const Shape& shape) {
  if (index.size() != shape.size()) return std::nullopt;
  std::int64_t position = 0;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (index[i] < 0 || index[i] >= shape[i]) return std::nullopt;
    position = position * shape[i] + index[i];
  }
  return position;
}

Shape unravel(std::int64_t position, const Shape& shape) {
  Shape index(shape.size());
  for (std::size_t i = shape.size(); i-- > 0 && position > 0;) {
    index[i] = position % shape[i];
    position /= shape[i];
  }
  return index;
}

std::string formatShape(const Shape& shape) {
  std::string text = "[";
  for (const std::int64_t size : shape) text.append(text.size() > 1 ? ", " : "").append(std::to_string(size));
  return text + "]";
}

std::string formatShape(const Shape& shape, std::size_t varyingRank) {
  std::string text = formatShape(shape);
  for (std::size_t i = 0; i < varyingRank; ++i) text.insert(text.size() - 1, ", *");
  return text;
}

Shape parseShape(std::string_view text) {
  text = trim(text);
  if ((text.starts_with('[') && text.ends_with(']')) || (text.starts_with('(') && text.ends_with(')'))) {
    text = trim(text.substr(1, text.size() - 2));
  }
  if (text.ends_with(',')) text.remove_suffix(1);
  Shape shape;
  if (text.empty()) return shape;
  for (const std::string_view part : split(text, ',')) {
    const std::string_view digits = trim(part);
    if (digits.size() > 1 && digits.front() == '0') {
      throw Error(ErrorKind::Argument, fmt::format("commas separate dimensions, so '{}' is ambiguous; write a large "
                                                   "size as 1000000 or 1_000_000",
                                                   text));
    }
    shape.push_back(parseTypedInteger(digits, "a size"));
  }
  (void)elementCount(shape);
  return shape;
}

bool isValidShape(const Shape& shape) {
  std::int64_t product = 1;
  for (const std::int64_t size : shape) {
    if (size < 0 || (size > 0 && __builtin_mul_overflow(product, size, &product))) return false;
  }
  return product <= kMaxTensorBytes;
}

void Encoding<Shape>::write(ArchiveWriter& writer, const Shape& shape) {
  writer.write(static_cast<std::uint8_t>(shape.size()));
  for (const std::int64_t size : shape) writer.write(size);
}

void Encoding<Shape>::read(ArchiveReader& reader, Shape& shape) {
  shape.resize(reader.readChoice(kMaxRank + 1));
  for (std::int64_t& size : shape) reader.readInto(size);
  if (!isValidShape(shape)) ArchiveReader::refuse("it has a shape that no tensor can have");
}

Shape largestBox(const Shape& corner, const Shape& shape, std::int64_t count) {
  Shape extent(shape.size(), 1);
  for (std::size_t i = shape.size(); i-- > 0;) {
    extent[i] = std::min(shape[i] - corner[i], count);
    if (extent[i] < shape[i]) break;
    count /= extent[i];
  }
  return extent;
}

}  // namespace tdscope
