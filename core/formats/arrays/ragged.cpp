#include "core/formats/arrays/ragged.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/file_tree.h"
#include "core/tensor/reading/region_reader.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {

std::vector<std::int64_t> readIntegers(const Tensor& table) {
  const Tensor wide = castLazily(table, DType::Int64);
  if (wide.byteSize() > kMaxMetadataBytes)
    throw Error(ErrorKind::Refused, "a jagged leaf's offsets are past the limit of " + formatBytes(kMaxMetadataBytes));
  std::vector<std::int64_t> numbers(static_cast<std::size_t>(wide.elementCount()));
  RegionReader reader(wide);
  reader.copy({0, std::ssize(numbers)}, reinterpret_cast<std::byte*>(numbers.data()));
  reader.verify();
  return numbers;
}

Jagged cutByOffsets(const Tensor& values, const Tensor& offsets, const std::optional<Tensor>& lengths,
                    std::int64_t raggedDim) {
  const std::vector<std::int64_t> starts = readIntegers(offsets);
  const std::vector<std::int64_t> counts = lengths ? readIntegers(*lengths) : std::vector<std::int64_t>();
  if (raggedDim < 1 || std::cmp_greater(raggedDim, values.rank()))
    throw Error(ErrorKind::Format, "a jagged leaf's ragged dimension is not one of its own");
  Index index(static_cast<std::size_t>(raggedDim), Slice{});
  const std::int64_t size = values.size(index.size() - 1);
  std::vector<Tensor> components;
  for (std::size_t i = 0; i + 1 < starts.size(); ++i) {
    const std::int64_t end = i < counts.size() ? saturatingAdd(starts[i], counts[i]) : starts[i + 1];
    if (starts[i] < 0 || end < starts[i] || end > size)
      throw Error(ErrorKind::Format, "a jagged leaf's offsets lie outside its values");
    index.back() = Slice{starts[i], end};
    components.push_back(values[index]);
  }
  return Jagged::of(components, values.dtype(), values.rank());
}

}  // namespace tdscope
