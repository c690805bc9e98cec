#include "core/dict/jagged.h"

#include <fmt/format.h>

#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {

Jagged::Jagged(const Tensor& values, std::size_t componentRank, std::vector<std::int64_t> sizes) : m_values(values) {
  if (componentRank == 0) throw Error(ErrorKind::Format, "the components of a jagged leaf need a dimension");
  auto parts = std::make_shared<Parts>(Parts{componentRank, std::move(sizes), {0}});
  m_parts = parts;
  const auto components = static_cast<std::int64_t>(parts->sizes.size() / componentRank);
  for (std::int64_t i = 0; i < components; ++i) {
    parts->starts.push_back(saturatingAdd(parts->starts.back(), elementCount(shapeOf(i))));
  }
  if (parts->starts.back() > values.elementCount()) {
    throw Error(ErrorKind::Format,
                fmt::format("is too short: it has {} values, but the components' shapes need {}",
                            formatCount(values.elementCount()), formatCount(parts->starts.back())),
                values.storage().file);
  }
  m_values = values[{Slice{0, parts->starts.back()}}];
}

Jagged Jagged::of(const std::vector<Tensor>& components, DType dtype, std::size_t componentRank) {
  std::vector<std::int64_t> sizes;
  for (const Tensor& component : components) {
    for (const Axis& axis : component.layout().axes) sizes.push_back(axis.size);
  }
  // Components that follow one another in one source stay a plain view of it.
  bool inARow = !components.empty();
  std::int64_t count = 0;
  for (const Tensor& component : components) {
    const Tensor& first = components.front();
    const std::int64_t expectedOffset = first.layout().byteOffset + count * itemBytes(dtype);
    const bool follows = component.isContiguous() && component.bounds().begin == expectedOffset;
    inARow = inARow && component.source() == first.source() && (follows || component.elementCount() == 0);
    count += component.elementCount();
  }
  if (!inARow) return {concatenated(components, dtype), componentRank, std::move(sizes)};
  const Layout row = Layout::contiguous({count}, itemBytes(dtype), components.front().layout().byteOffset);
  return {Tensor(components.front().source(), dtype, row), componentRank, std::move(sizes)};
}

Shape Jagged::shapeOf(std::int64_t component) const {
  const auto rank = static_cast<std::int64_t>(m_parts->rank);
  const auto first = m_parts->sizes.begin() + component * rank;
  return {first, first + rank};
}

Tensor Jagged::component(std::int64_t component) const {
  const auto at = static_cast<std::size_t>(component);
  return reshaped(m_values[{Slice{m_parts->starts[at], m_parts->starts[at + 1]}}], shapeOf(component));
}

Jagged Jagged::components(Range run) const {
  const auto rank = static_cast<std::int64_t>(m_parts->rank);
  const auto starts = m_parts->starts.begin();
  Parts parts{m_parts->rank,
              {m_parts->sizes.begin() + run.begin * rank, m_parts->sizes.begin() + run.end * rank},
              {starts + run.begin, starts + run.end + 1}};
  for (std::int64_t& start : parts.starts) start -= starts[run.begin];
  Jagged result = withValues(m_values[{Slice{starts[run.begin], starts[run.end]}}]);
  result.m_parts = std::make_shared<const Parts>(std::move(parts));
  return result;
}

Jagged Jagged::withValues(Tensor values) const {
  Jagged result = *this;
  result.m_values = std::move(values);
  return result;
}

}  // namespace tdscope
