#include "core/query/subject.h"

#include <fmt/format.h>

#include "core/tensor/derived.h"

namespace tdscope {
namespace {

std::int64_t columnsOf(const Shape& shape) { return elementCount(withLeading(shape, 1, {})); }

RowAxis rowAxisOf(const Dataset& dataset, const Subject& subject) {
  const RowAxis unlinked{.count = subject.shape.empty() ? 1 : subject.shape.front()};
  const Selection& selection = subject.selection;
  const Node whole = resolve(dataset, {selection.key, "", selection.filledOnly});
  if (whole.as<Tensor>() == nullptr || !followsRows(dataset, selection.key)) return unlinked;
  const Index index = parseIndex(selection.index);
  const IndexItem first = completeIndex(index, whole.as<Tensor>()->rank()).front();
  const auto* slice = std::get_if<Slice>(&first);
  if (slice == nullptr || slice->step < 0 || gathersToFront(index)) return unlinked;
  const Layout picked = pickedPositions(first, whole.as<Tensor>()->size(0));
  return {true, picked.byteOffset, picked.axes[0].byteStride, unlinked.count};
}

}  // namespace

std::int64_t RowAxis::positionOf(std::int64_t row) const {
  return std::clamp<std::int64_t>(floorDiv(row - first + step / 2, step), 0, std::max<std::int64_t>(count - 1, 0));
}

std::int64_t Subject::columnCount() const { return columnsOf(shape); }

std::string Subject::columnLabel(std::int64_t column) const {
  return fmt::format("{}", fmt::join(unravel(column, withLeading(shape, 1, {})), ", "));
}

Subject describe(const Dataset& dataset, const Selection& selection) {
  const Node node = resolve(dataset, selection);
  Subject subject{selection, node.kind(), node.shape().value_or(Shape())};
  subject.totals = totalsOf(node);
  if (const Tensor* values = node.values()) {
    subject.shape = values->shape();
    subject.dtype = values->dtype();
    subject.readable = values->elementCount() > 0 && values->storage().kind != StorageKind::None;
    const std::size_t batchRank = dataset.root.at({selection.key.begin(), selection.key.end() - 1}).shape()->size();
    const std::size_t leafRank = dataset.root.at(selection.key).values()->rank();
    subject.featureRank = std::min(values->rank(), leafRank - std::min(batchRank, leafRank));
    subject.rows = rowAxisOf(dataset, subject);
  }
  return subject;
}

Tensor asMatrix(const Tensor& values) {
  return reshaped(values, {values.rank() == 0 ? 1 : values.size(0), columnsOf(values.shape())});
}

}  // namespace tdscope
