#include "core/expression/evaluated.h"

#include "core/base/error.h"

namespace tdscope {

RowGroups Evaluated::groups() const {
  if (!ragged) return RowGroups::of(values.shape(), batchRank);
  return {ragged->batchSize, ceilDiv(values.elementCount(), std::max<std::int64_t>(ragged->rows.count(), 1)),
          ragged->rows.starts()};
}

Shape Evaluated::shapeOfRow(std::int64_t row) const {
  return ragged ? ragged->rows.shapeOf(row) : withLeading(values.shape(), batchRank, {});
}

Node Evaluated::asNode() const {
  if (!ragged) return values;
  if (batchRank != 1) throw Error(ErrorKind::Argument, "rows that differ in shape need one batch dimension here");
  return ragged->rows.withValues(values);
}

}  // namespace tdscope
