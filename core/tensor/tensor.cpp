#include "core/tensor/tensor.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/tensor/sources/memory_source.h"

namespace tdscope {

Tensor::Tensor(SourcePtr source, DType dtype, Layout layout)
    : m_source(std::move(source)), m_dtype(dtype), m_layout(std::move(layout)) {
  (void)checkedByteSize(shape(), itemBytes(dtype));
  if (const Range bytes = bounds(); bytes.begin < 0 || bytes.end > m_source->byteSize()) {
    throw Error(
        ErrorKind::Format,
        fmt::format("is too short: it has {} bytes, but {} of shape {} needs {}", formatCount(m_source->byteSize()),
                    dtypeName(dtype), formatShape(shape()), formatCount(bytes.end)),
        storage().file);
  }
}

Tensor::Tensor(SourcePtr source, DType dtype, const Shape& shape)
    : Tensor(std::move(source), dtype, Layout::contiguous(shape, itemBytes(dtype))) {}

Tensor::Tensor(const Tensor& parent, Layout layout)
    : m_source(parent.m_source), m_dtype(parent.m_dtype), m_layout(std::move(layout)) {}

Tensor Tensor::meta(DType dtype, const Shape& shape) {
  const Storage storage{.kind = StorageKind::None, .device = "meta", .note = "shape and dtype only"};
  return {absentSource(checkedByteSize(shape, itemBytes(dtype)), storage), dtype, shape};
}

Tensor Tensor::copyOf(std::span<const std::byte> bytes, DType dtype, const Shape& shape) {
  auto memory = std::make_shared<MemorySource>(std::ssize(bytes),
                                               Storage{.kind = StorageKind::Private, .note = "made in memory"});
  std::copy(bytes.begin(), bytes.end(), memory->bytes().begin());
  return {std::move(memory), dtype, shape};
}

Tensor Tensor::operator[](const Index& index) const {
  Tensor view = withLayout(applyIndex(m_layout, index));
  (void)checkedByteSize(view.shape(), itemBytes(m_dtype));  // None and lists can make it larger
  return view;
}

Tensor Tensor::withLayout(Layout layout) const { return {*this, std::move(layout)}; }

}  // namespace tdscope
