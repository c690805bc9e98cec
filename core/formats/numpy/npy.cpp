#include "core/formats/numpy/npy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/formats/arrays/elements.h"
#include "core/formats/format.h"
#include "core/formats/metadata.h"
#include "core/formats/pickle/pickle_files.h"
#include "core/io/byte_cursor.h"
#include "core/tensor/sources/source_views.h"

namespace tdscope {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// Takes a quoted Python string from the front. Escapes other than of a quote stay as they are written.
std::string takeQuoted(std::string_view& text) {
  std::string content;
  std::size_t at = 1;
  for (; at < text.size() && text[at] != text[0]; ++at) {
    if (text[at] == '\\' && at + 1 < text.size() && (text[at + 1] == text[0] || text[at + 1] == '\\')) ++at;
    content += text[at];
  }
  text.remove_prefix(std::min(at + 1, text.size()));
  return content;
}

/// The header is a Python literal, which differs from JSON only in its spelling.
Json parseNpyHeader(std::string_view text) {
  std::string json;
  while (!text.empty()) {
    const char next = text.front();
    if (next == '\'' || next == '"') {
      json += Json(takeQuoted(text)).dump();
      continue;
    }
    text.remove_prefix(1);
    if ((next == ')' || next == ']' || next == '}') && json.ends_with(',')) json.pop_back();
    switch (next) {
      case '(': json += '['; break;
      case ')': json += ']'; break;
      case 'T': json += 't'; break;
      case 'F': json += 'f'; break;
      case 'L':  // Python 2 marked its long integers
      case ' ':
      case '\0': break;
      default: json += next;
    }
  }
  try {
    return Json::parse(json);
  } catch (const Error&) {
    throw Error(ErrorKind::Format, "the .npy header is not a Python dict of plain values");
  }
}

/// The header, and where the values start.
std::pair<Json, std::int64_t> readNpyHeader(const SourcePtr& file) {
  constexpr std::int64_t kLongestPreamble = 12;
  const std::string start = readBytes(file, 0, std::min(file->byteSize(), kLongestPreamble));
  ByteCursor preamble(start, "the .npy header");
  if (preamble.take(kNpyMagic.size()) != kNpyMagic) throw Error(ErrorKind::Format, "is not a .npy file");
  const bool isFirstVersion = preamble.take(2).front() == 1;
  const std::int64_t length = isFirstVersion ? preamble.number<std::uint16_t>() : preamble.number<std::uint32_t>();
  if (length > kMiB) throw Error(ErrorKind::Refused, "the .npy header is past the limit of 1 MiB");
  const std::int64_t offset = std::ssize(start) - std::ssize(preamble.rest());
  return {parseNpyHeader(readBytes(file, offset, length)), offset + length};
}

Node readNpy(const Candidate& file, Dataset& dataset, const Job& job) {
  const auto [header, dataOffset] = readNpyHeader(file.content);
  for (const char* name : {"descr", "shape", "fortran_order"}) {
    if (header.find(name) == nullptr) throw Error(ErrorKind::Format, fmt::format("the .npy header has no '{}'", name));
  }
  const ElementType type = ElementType::ofNumpyDescription(*header.find("descr"));
  const SourcePtr data = sliceSource(file.content, dataOffset, file.content->byteSize() - dataOffset);
  if (type.holdsObjects()) return readPickles(file.withContent(data), dataset, job);
  const auto* isFortran = header.get<bool>("fortran_order");
  return nodeOfArray(data, shapeFromJson(header.find("shape")), isFortran != nullptr && *isFortran, type);
}

}  // namespace

std::string npyHeader(std::string_view code, const Shape& shape) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kPreambleBytes = 10;
  std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", code,
                                 fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  text.append(kAlignment - 1 - (kPreambleBytes + text.size()) % kAlignment, ' ').push_back('\n');
  const std::string versionAndLength{1, 0, static_cast<char>(text.size() & 0xFFU),
                                     static_cast<char>(text.size() >> 8U)};
  return std::string(kNpyMagic) + versionAndLength + text;
}

const Format kNpyFormat{
    "npy file",
    [](const Candidate& candidate) { return candidate.head.starts_with(kNpyMagic); },
    [](const Candidate& candidate, Dataset& dataset, const Job& job) {
      setRoot(dataset, readOrDamaged(candidate.path, [&] { return readNpy(candidate, dataset, job); }));
    },
};

}  // namespace tdscope
