#include "core/views/table_query.h"

#include <limits>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/dict/node_text.h"
#include "core/expression/row_groups.h"
#include "core/tensor/reading/load_scalar.h"
#include "core/tensor/reading/region_reader.h"
#include "core/views/subject.h"
#include "core/vocabulary/tensors/scalar.h"

namespace tdscope {
namespace {

constexpr double kNoNumber = std::numeric_limits<double>::quiet_NaN();

void appendNumbers(TablePage& page, DType dtype, const std::vector<std::byte>& bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += static_cast<std::size_t>(itemBytes(dtype))) {
    const Scalar value = loadScalar(dtype, &bytes[at]);
    page.cells.push_back(formatScalar(value));
    page.reals.push_back(toDouble(value));
  }
}

/// `appendRow` adds the cells that a row has among the page's columns.
template <typename AppendRow>
TablePage raggedPage(const TableRequest& request, std::int64_t rowCount, const AppendRow& appendRow) {
  TablePage page{request.rows.clippedTo({0, rowCount}), request.columns.clippedTo({0, request.columns.end})};
  for (std::int64_t row = page.rows.begin; row < page.rows.end; ++row) {
    appendRow(page, row);
    page.cells.resize(page.placeOf(row + 1, page.columns.begin));
    page.reals.resize(page.cells.size(), kNoNumber);
  }
  return page;
}

void appendItems(TablePage& page, const Json& row) {
  const auto* list = row.as<Json::Array>();
  const Range columns = page.columns.clippedTo({0, list != nullptr ? std::ssize(*list) : 1});
  for (std::int64_t column = columns.begin; column < columns.end; ++column)
    page.cells.push_back(oneLineText(list != nullptr ? (*list)[static_cast<std::size_t>(column)] : row));
}

}  // namespace

Sheet querySheet(const Dataset& dataset, const SheetRequest& request, const Job& job) {
  const Subject subject = describeWithPictures(dataset, request.selection);
  const RowAxis& rows = subject.tableRows;
  const std::int64_t width = subject.tableColumns;
  if (rows.count > kMostSheetCells / std::max<std::int64_t>(width, 1))
    throw Error(ErrorKind::Refused, "a table of more than " + formatCount(kMostSheetCells) +
                                        " cells cannot be taken whole; take a slice, or use Export values");
  Sheet sheet{{"row"}};
  std::vector<std::int64_t> picked;
  for (Range run : rows.picked) {
    while (!run.empty()) picked.push_back(run.begin++);
  }
  for (std::int64_t column = 0; column < width; ++column) sheet.titles.push_back(subject.columnTitle(column));
  const Node node = resolve(dataset, request.selection);
  std::optional<RegionReader> reader;
  if (node.values() != nullptr && width > 0) reader.emplace(*node.values());
  const RowGroups groups{{rows.count}, width, node.as<Jagged>() != nullptr ? node.as<Jagged>()->starts() : nullptr};
  for (std::int64_t row = 0; width > 0 && row < rows.count; ++row) {
    job.checkpoint();
    Sheet::Row& cells =
        sheet.rows.emplace_back(1, picked.empty() ? rows.rowAt(row) : picked[static_cast<std::size_t>(row)]);
    if (!reader) {
      const Json& item = node.as<Value>()->json->as<Json::Array>()->at(static_cast<std::size_t>(row));
      const auto* list = item.as<Json::Array>();
      if (list != nullptr) {
        cells.insert(cells.end(), list->begin(), list->end());
      } else {
        cells.push_back(item);
      }
      continue;
    }
    const DType dtype = node.values()->dtype();
    const Range positions = groups.positionsOf(row);
    const std::byte* bytes = positions.empty() ? nullptr : reader->view(positions);
    for (std::int64_t i = 0; i < positions.size(); ++i)
      cells.push_back(toJson(loadScalar(dtype, bytes + i * itemBytes(dtype))));
  }
  if (reader) reader->verify();
  return sheet;
}

TablePage queryTable(const Dataset& dataset, const TableRequest& request) {
  const Node node = resolve(dataset, request.selection);
  if (const auto* jagged = node.as<Jagged>()) {
    return raggedPage(request, jagged->count(), [&](TablePage& page, std::int64_t row) {
      const Tensor component = jagged->component(row);
      const Range held = page.columns.clippedTo({0, component.elementCount()});
      if (!held.empty()) appendNumbers(page, component.dtype(), readRegion(component, held));
    });
  }
  if (const auto* value = node.as<Value>(); value != nullptr && value->json->as<Json::Array>() != nullptr) {
    const Json::Array& rows = *value->json->as<Json::Array>();
    return raggedPage(request, std::ssize(rows), [&](TablePage& page, std::int64_t row) {
      appendItems(page, rows[static_cast<std::size_t>(row)]);
    });
  }
  const Tensor matrix = asMatrix(resolveValues(dataset, request.selection));
  TablePage page{request.rows.clippedTo({0, matrix.size(0)}), request.columns.clippedTo({0, matrix.size(1)})};
  appendNumbers(page, matrix.dtype(),
                readAll(matrix[{Slice{page.rows.begin, page.rows.end}, Slice{page.columns.begin, page.columns.end}}]));
  return page;
}

}  // namespace tdscope
