#pragma once
#include <cstdint>
#include <span>

#include "core/base/function_ref.h"
#include "core/tensor/sources/source.h"
#include "core/vocabulary/tensors/dtype.h"
#include "core/vocabulary/tensors/index.h"
#include "core/vocabulary/tensors/layout.h"

namespace tdscope {

/// A view of a source: a cheap value, whose copies show the same bytes. Nothing here reads a value or touches a disk.
class Tensor {
 public:
  /// Throws Error if the layout reaches outside the source.
  Tensor(SourcePtr source, DType dtype, Layout layout);
  /// C order, from the start of the source.
  Tensor(SourcePtr source, DType dtype, const Shape& shape);

  /// A shape and a dtype, with no values.
  [[nodiscard]] static Tensor meta(DType dtype, const Shape& shape);
  /// A private copy of C-order bytes.
  [[nodiscard]] static Tensor copyOf(std::span<const std::byte> bytes, DType dtype, const Shape& shape);

  [[nodiscard]] DType dtype() const { return m_dtype; }
  [[nodiscard]] Shape shape() const { return m_layout.shape(); }
  [[nodiscard]] std::size_t rank() const { return m_layout.axes.size(); }
  [[nodiscard]] std::int64_t size(std::size_t dimension) const { return m_layout.axes.at(dimension).size; }
  [[nodiscard]] bool startsWith(const Shape& sizes) const {
    return rank() >= sizes.size() && std::equal(sizes.begin(), sizes.end(), m_layout.axes.begin(),
                                                [](std::int64_t size, const Axis& axis) { return size == axis.size; });
  }
  [[nodiscard]] std::int64_t elementCount() const { return m_layout.elementCount(); }
  [[nodiscard]] std::int64_t byteSize() const { return elementCount() * itemBytes(m_dtype); }
  [[nodiscard]] bool isContiguous() const { return m_layout.isContiguous(itemBytes(m_dtype)); }
  [[nodiscard]] const Layout& layout() const { return m_layout; }
  /// The bytes of the source that the view spans.
  [[nodiscard]] Range bounds() const { return m_layout.bounds(itemBytes(m_dtype)); }
  [[nodiscard]] const SourcePtr& source() const { return m_source; }
  [[nodiscard]] Storage storage() const { return m_source->storage(); }
  [[nodiscard]] bool isMapped() const { return storage().kind == StorageKind::Mapped; }

  /// NumPy indexing, as a view of the same source. Throws Error.
  [[nodiscard]] Tensor operator[](const Index& index) const;
  /// Another view of the same source. The layout is not checked, so it must reach no further than this one's.
  [[nodiscard]] Tensor withLayout(Layout layout) const;

 private:
  Tensor(const Tensor& parent, Layout layout);

  SourcePtr m_source;
  DType m_dtype;
  Layout m_layout;
};

}  // namespace tdscope
