#include "core/formats/npy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/formats/byte_cursor.h"
#include "core/formats/format.h"
#include "core/formats/metadata.h"
#include "core/tensor/source_views.h"

namespace tdscope {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr std::string_view kKindLetters = "buifc";  // in the order of DTypeClass

/// What follows a key in the header, which is a Python dict literal.
std::string_view headerField(std::string_view header, const std::string& name) {
  const std::size_t key = std::min(header.find("'" + name + "'"), header.find('"' + name + '"'));
  const std::size_t colon = header.find(':', key);
  if (colon == std::string_view::npos) throw Error(ErrorKind::Format, "the .npy header has no '" + name + "'");
  return trim(header.substr(colon + 1));
}

/// The header's text, and where the values start.
std::pair<std::string, std::int64_t> readNpyHeader(const SourcePtr& file) {
  constexpr std::int64_t kLongestPreamble = 12;
  const std::string start = readBytes(file, 0, std::min(file->byteSize(), kLongestPreamble));
  ByteCursor preamble(start, "the .npy header");
  if (preamble.take(kNpyMagic.size()) != kNpyMagic) throw Error(ErrorKind::Format, "is not a .npy file");
  const bool isFirstVersion = preamble.take(2).front() == 1;
  const std::int64_t length = isFirstVersion ? preamble.number<std::uint16_t>() : preamble.number<std::uint32_t>();
  if (length > kMiB) throw Error(ErrorKind::Refused, "the .npy header is past the limit of 1 MiB");
  const std::int64_t offset = std::ssize(start) - std::ssize(preamble.rest());
  return {readBytes(file, offset, length), offset + length};
}

}  // namespace

DType nearestNumpyType(DType dtype) {
  if (dtype == DType::Complex32) return DType::Complex64;
  return dtype == DType::BFloat16 || (isFloating(dtype) && itemBytes(dtype) == 1) ? DType::Float32 : dtype;
}

std::optional<DType> numpyType(std::string_view code) {
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  for (const DTypeInfo& type : allDTypes()) {
    if (nearestNumpyType(type.dtype) == type.dtype &&
        code == fmt::format("{}{}", kKindLetters[static_cast<std::size_t>(type.kind)], type.byteSize))
      return type.dtype;
  }
  return std::nullopt;
}

std::string npyHeader(DType dtype, const Shape& shape) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kPreambleBytes = 10;
  std::string text =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}", itemBytes(dtype) == 1 ? '|' : '<',
                  kKindLetters[static_cast<std::size_t>(info(dtype).kind)], itemBytes(dtype), fmt::join(shape, ", "),
                  shape.size() == 1 ? "," : "");
  text.append(kAlignment - 1 - (kPreambleBytes + text.size()) % kAlignment, ' ').push_back('\n');
  const std::string versionAndLength{1, 0, static_cast<char>(text.size() & 0xFFU),
                                     static_cast<char>(text.size() >> 8U)};
  return std::string(kNpyMagic) + versionAndLength + text;
}

Node readNpy(const SourcePtr& file) {
  const auto [header, dataOffset] = readNpyHeader(file);
  const std::string_view description = headerField(header, "descr");
  if (description.empty() || description.starts_with('['))
    return unreadTensorData("a NumPy array of records", {}, file);
  const std::string_view type = description.substr(1, description.find(description.front(), 1) - 1);
  const auto dtype = numpyType(type);
  if (!dtype) {
    Opaque unread = unreadTensorData(fmt::format("a NumPy array of dtype '{}'", type.substr(0, 40)), {}, file);
    unread.holdsTensorData = type.find_first_of("US") == std::string_view::npos;  // those are text
    return unread;
  }

  const std::string_view sizes = headerField(header, "shape");
  std::string shapeText(sizes.substr(0, sizes.find(')') + 1));
  if (shapeText.empty()) throw Error(ErrorKind::Format, "the shape in the .npy header is not a tuple");
  std::erase(shapeText, 'L');  // Python 2 marked its long integers
  Shape shape = parseShape(shapeText);
  const bool isFortran = headerField(header, "fortran_order").starts_with("True");
  if (isFortran) std::ranges::reverse(shape);
  const Tensor stored = tensorAt(file, dataOffset, *dtype, shape);
  Layout layout = stored.layout();
  if (isFortran) std::ranges::reverse(layout.axes);
  return Tensor(type.starts_with('>') ? byteSwapped(stored.source(), *dtype) : stored.source(), *dtype,
                std::move(layout));
}

const Format kNpyFormat{
    "npy file",
    [](const Candidate& candidate) { return candidate.head.starts_with(kNpyMagic); },
    [](const Candidate& candidate, Dataset& dataset, const Job& /*job*/) {
      setRoot(dataset, readOrDamaged(candidate.path, [&] { return readNpy(candidate.content); }));
    },
};

}  // namespace tdscope
