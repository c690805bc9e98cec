#include "core/query/table_query.h"

#include "core/query/subject.h"
#include "core/tensor/region_reader.h"
#include "core/tensor/scalar.h"

namespace tdscope {

TablePage queryTable(const Dataset& dataset, const TableRequest& request) {
  const Tensor matrix = asMatrix(resolveValues(dataset, request.selection));
  TablePage page{request.rows.clippedTo({0, matrix.size(0)}), request.columns.clippedTo({0, matrix.size(1)})};
  const std::vector<std::byte> bytes =
      readAll(matrix[{Slice{page.rows.begin, page.rows.end}, Slice{page.columns.begin, page.columns.end}}]);
  for (std::size_t at = 0; at < bytes.size(); at += static_cast<std::size_t>(itemBytes(matrix.dtype()))) {
    page.cells.push_back(formatScalar(loadScalar(matrix.dtype(), &bytes[at])));
  }
  return page;
}

}  // namespace tdscope
