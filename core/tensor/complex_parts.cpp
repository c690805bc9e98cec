#include "core/tensor/complex_parts.h"

#include <cmath>

#include "core/tensor/convert.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {
namespace {

void toPhases(DType from, const std::byte* in, DType /*to*/, std::byte* out, std::int64_t count) {
  std::vector<double> parts(static_cast<std::size_t>(2 * count));
  toReals(partType(from), in, parts.data(), 2 * count);
  for (std::size_t i = 0; i < parts.size(); i += 2)
    reinterpret_cast<double*>(out)[i / 2] = std::atan2(parts[i + 1], parts[i]);
}

}  // namespace

Tensor partOf(const Tensor& tensor, ComplexPart part) {
  if (!isComplex(tensor.dtype()) || part == ComplexPart::Magnitude) return tensor;
  if (part == ComplexPart::Phase) return convertLazily(tensor, DType::Float64, toPhases, "the phase, found when read");
  const DType real = partType(tensor.dtype());
  Layout layout = tensor.layout();
  if (part == ComplexPart::Imaginary) layout.byteOffset += itemBytes(real);
  return {tensor.source(), real, std::move(layout)};
}

}  // namespace tdscope
