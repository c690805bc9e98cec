#pragma once
#include <cstdint>
#include <memory>
#include <vector>

#include "core/tensor/tensor.h"

namespace tdscope {

/// Tensors of one dtype and rank but different shapes, stored in a row. A cheap value.
class Jagged {
 public:
  /// `sizes` lists each component's shape, `componentRank` numbers at a time. `values` is one dimension, and may be
  /// longer than needed. Throws Error if it is too short or a shape is absurd.
  Jagged(const Tensor& values, std::size_t componentRank, std::vector<std::int64_t> sizes);
  /// Of the given components, with no copy.
  [[nodiscard]] static Jagged of(const std::vector<Tensor>& components, DType dtype, std::size_t componentRank);

  [[nodiscard]] std::int64_t count() const { return std::ssize(m_parts->starts) - 1; }
  [[nodiscard]] std::size_t componentRank() const { return m_parts->rank; }
  [[nodiscard]] const std::vector<std::int64_t>& sizes() const { return m_parts->sizes; }
  /// Where each component starts in values(), and where the last one ends.
  [[nodiscard]] std::shared_ptr<const std::vector<std::int64_t>> starts() const { return {m_parts, &m_parts->starts}; }
  [[nodiscard]] Shape shapeOf(std::int64_t component) const;
  [[nodiscard]] Tensor component(std::int64_t component) const;
  /// Those that follow one another, as a view.
  [[nodiscard]] Jagged components(Range run) const;
  /// All components in a row.
  [[nodiscard]] const Tensor& values() const { return m_values; }
  /// The same shapes over other values of the same count.
  [[nodiscard]] Jagged withValues(Tensor values) const;

 private:
  struct Parts {
    std::size_t rank = 0;
    std::vector<std::int64_t> sizes;
    std::vector<std::int64_t> starts;
  };
  Tensor m_values;
  std::shared_ptr<const Parts> m_parts;
};

}  // namespace tdscope
