#include "core/expression/evaluated.h"

#include "core/base/error.h"
#include "core/tensor/reading/load_scalar.h"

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
  const Tensor stored = isWhole() ? asWholeNumbers(*exact) : values;
  if (!ragged) return stored;
  if (batchRank != 1) throw Error(ErrorKind::Argument, "rows that differ in shape need one batch dimension here");
  return ragged->rows.withValues(stored);
}

EvaluatedReader::EvaluatedReader(const Evaluated& evaluated)
    : m_dtype(evaluated.isWhole() ? std::nullopt : std::optional(evaluated.values.dtype())),
      m_reader(m_dtype ? evaluated.values : wideItems(*evaluated.exact)) {}

std::vector<Scalar> EvaluatedReader::read(Range positions) {
  const std::byte* items = positions.empty() ? nullptr : m_reader.view(positions);
  std::vector<Scalar> values;
  for (std::int64_t i = 0; i < positions.size(); ++i)
    values.push_back(m_dtype ? loadScalar(*m_dtype, items + i * itemBytes(*m_dtype)) : scalarOf(loadWide(items, i)));
  return values;
}

}  // namespace tdscope
