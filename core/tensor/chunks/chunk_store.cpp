#include "core/tensor/chunks/chunk_store.h"

#include "core/base/memory.h"

namespace tdscope {

Tensor chunkOf(SourcePtr source, Layout layout, std::int64_t itemSize) {
  layout.axes.push_back({itemSize, 1, nullptr});
  return {std::move(source), DType::UInt8, std::move(layout)};
}

Tensor chunkOf(const Tensor& elements) {
  return chunkOf(elements.source(), elements.layout(), itemBytes(elements.dtype()));
}

std::optional<Tensor> filledChunk(std::string_view item, const Shape& shape) {
  if (item.find_first_not_of('\0') == std::string_view::npos) return std::nullopt;
  Layout everywhere;
  for (const std::int64_t size : shape) everywhere.axes.push_back({size, 0, nullptr});
  const Tensor one = Tensor::copyOf(std::as_bytes(std::span(item)), DType::UInt8, {std::ssize(item)});
  return chunkOf(one.source(), std::move(everywhere), std::ssize(item));
}

ChunkBuffer::ChunkBuffer(std::int64_t byteSize)
    : Source(byteSize),
      m_bytes(std::make_unique_for_overwrite<std::byte[]>(static_cast<std::size_t>(byteSize))) {  // NOLINT(*-c-arrays)
  if (byteSize >= 8 * kMiB) preferHugePages(m_bytes.get(), static_cast<std::size_t>(byteSize));
  reside(m_bytes.get(), Access::ReadOnly);
}

}  // namespace tdscope
