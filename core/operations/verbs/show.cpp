#include <fmt/format.h>

#include "core/base/text.h"
#include "core/operations/listing.h"
#include "core/operations/questions.h"
#include "core/operations/text_table.h"
#include "core/vocabulary/requests/entries.h"
#include "core/vocabulary/requests/table.h"

namespace tdscope {

namespace {

/// `leaf` is the catalog of the selection.
Json valuesJson(const Snapshot& dataset, const Selection& selection, const Catalog& leaf) {
  const CatalogEntry& entry = leaf.entries[0];
  Json json;
  json.add("shape", entry.shape).add("dtype", entry.typeText());
  if (entry.kind == NodeKind::Jagged) json.add("shapes", leaf.detailsOf(0).content);
  json.add("values", dataset.ask(ValuesRequest{selection}));
  return json;
}

/// All of a short dimension, or both ends of a long one.
Ranges endsOf(std::int64_t length, std::int64_t most) {
  return length <= most ? Ranges{{0, length}} : Ranges{{0, most / 2}, {length - most / 4, length}};
}

std::string valuesTable(const Snapshot& dataset, const Subject& subject) {
  constexpr std::int64_t kMostRows = 40;
  constexpr std::int64_t kMostColumns = 12;
  const Ranges columnEnds = endsOf(subject.columnCount(), kMostColumns);
  std::vector<std::string> header{subject.rows.linked || !subject.rows.picked.empty() ? "ROW" : ""};
  for (const Range& columns : columnEnds) {
    if (columns.begin > 0) header.emplace_back("...");
    for (std::int64_t column = columns.begin; column < columns.end; ++column) {
      header.push_back(subject.shape.size() > 1 ? "[" + subject.columnLabel(column) + "]" : "VALUE");
    }
  }
  TextTable table(std::string(header.size(), 'r'), header);
  for (const Range& rows : endsOf(subject.rows.count, kMostRows)) {
    if (rows.begin > 0) table.addRow({"..."});
    std::vector<TablePage> pages;
    for (const Range& columns : columnEnds)
      pages.push_back(dataset.ask(TableRequest{subject.selection, rows, columns}));
    for (std::int64_t row = rows.begin; row < rows.end; ++row) {
      std::vector<std::string> cells{std::to_string(subject.rows.pickedRowAt(row).value_or(subject.rows.rowAt(row)))};
      for (const TablePage& page : pages) {
        if (page.columns.begin > 0) cells.emplace_back("...");
        for (std::int64_t column = page.columns.begin; column < page.columns.end; ++column)
          cells.push_back(page.at(row, column));
      }
      table.addRow(cells);
    }
  }
  return table.render();
}

class ShowOperation final : public Operation {
 public:
  ExitStatus run(const Target& target, FrontEnd& frontEnd, const Job& /*job*/) override {
    const Selection& selection = target.scope.selection;
    const Snapshot& dataset = target.dataset();
    const Catalog catalog =
        dataset.ask(CatalogRequest{selection, {.withContent = frontEnd.form() == FrontEnd::Form::Json}});
    const CatalogEntry& entry = catalog.entries[0];
    if (entry.kind == NodeKind::Damaged) throw Error(ErrorKind::Format, catalog.detailsOf(0).text);
    if (entry.isDict()) return presentListing(frontEnd, dataset, selection);
    const auto fields = [&] {
      return entry.dtype ? valuesJson(dataset, selection, catalog) : nodeJson(catalog, 0, selection.key);
    };
    const auto text = [&](Answer::Print print) {
      if (entry.dtype)
        print(fmt::format("{}  {} {}\n", formatKey(selection.key), entry.typeText(), catalog.shapeText(0)));
      const bool hasTable = entry.kind == NodeKind::Tensor && entry.isReadable();
      print(hasTable ? valuesTable(dataset, dataset.ask(DescribeRequest{selection}))
                     : printableLines(dataset.ask(TextRequest{selection})));
    };
    frontEnd.present({fields, {}, text});
    return ExitStatus::Done;
  }
};

}  // namespace

extern const OperationInfo kShowOperation{.name = "show",
                                          .summary = "Print the values of a leaf or a slice",
                                          .example = "show buffer next/reward --index 100:110",
                                          .make = makeOperation<ShowOperation>,
                                          .takes = Takes::Selection};

Reproduction reproduceValues(const Snapshot& dataset, const Selection& selection) {
  return reproduce(kShowOperation, ShowOperation(), {{dataset}, {selection}});
}

}  // namespace tdscope
