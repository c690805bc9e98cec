#include "core/formats/npy_header.h"

#include <fmt/format.h>

namespace tdscope {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr std::string_view kKindLetters = "buifc";  // in the order of DTypeClass

}  // namespace

DType nearestNumpyType(DType dtype) {
  if (dtype == DType::Complex32) return DType::Complex64;
  return dtype == DType::BFloat16 || (isFloating(dtype) && itemBytes(dtype) == 1) ? DType::Float32 : dtype;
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

}  // namespace tdscope
