#include <fmt/core.h>

#include "app/cli/node_output.h"
#include "app/cli/target.h"
#include "app/cli/text_table.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/query/node_text.h"
#include "core/query/subject.h"
#include "core/query/table_query.h"
#include "core/tensor/load_scalar.h"
#include "core/tensor/region_reader.h"
#include "core/vocabulary/scalar.h"

namespace tdscope::cli {
namespace {

constexpr std::int64_t kMostJsonValues = 10'000'000;

Json nestedValues(const Tensor& tensor, std::size_t dimension, const std::byte*& next) {
  if (dimension == tensor.rank())
    return toJson(loadScalar(tensor.dtype(), std::exchange(next, next + itemBytes(tensor.dtype()))));
  Json::Array items;
  items.reserve(static_cast<std::size_t>(tensor.size(dimension)));
  for (std::int64_t i = 0; i < tensor.size(dimension); ++i) items.push_back(nestedValues(tensor, dimension + 1, next));
  return items;
}

Json valuesJson(const Node& node) {
  const Tensor& values = *node.values();
  Shape lists = values.shape();
  std::ranges::replace(lists, 0, 1);  // an empty tensor can still be a great many empty lists
  if (elementCount(lists) > kMostJsonValues) {
    throw Error(ErrorKind::Refused,
                fmt::format("shape {} is past the limit of {} values for JSON; narrow it with --index, or use export",
                            formatShape(values.shape()), formatCount(kMostJsonValues)));
  }
  const std::vector<std::byte> bytes = readAll(values);
  const std::byte* next = bytes.data();
  Json json;
  json.add("shape", node.shape().value_or(Shape())).add("dtype", dtypeName(values.dtype()));
  const auto* jagged = node.as<Jagged>();
  if (jagged == nullptr) return std::move(json.add("values", nestedValues(values, 0, next)));
  Json::Array components;
  for (std::int64_t i = 0; i < jagged->count(); ++i) components.push_back(nestedValues(jagged->component(i), 0, next));
  return std::move(json.add("shapes", shapesJson(*jagged)).add("values", std::move(components)));
}

/// All of a short dimension, or both ends of a long one.
Ranges endsOf(std::int64_t length, std::int64_t most) {
  return length <= most ? Ranges{{0, length}} : Ranges{{0, most / 2}, {length - most / 4, length}};
}

std::string valuesTable(const Dataset& dataset, const Subject& subject) {
  constexpr std::int64_t kMostRows = 40;
  constexpr std::int64_t kMostColumns = 12;
  const Ranges columnEnds = endsOf(subject.columnCount(), kMostColumns);
  std::vector<std::string> header{subject.rows.linked ? "ROW" : ""};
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
    for (const Range& columns : columnEnds) pages.push_back(queryTable(dataset, {subject.selection, rows, columns}));
    for (std::int64_t row = rows.begin; row < rows.end; ++row) {
      std::vector<std::string> cells{std::to_string(subject.rows.rowAt(row))};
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

class ShowCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    m_target.declarePath(arguments);
    m_target.declareKey(arguments);
  }

  ExitStatus run(Console& console) override {
    const OpenedTarget target = m_target.open(console);
    const Selection& selection = target.scope.selection;
    const Node node = resolve(*target.dataset, selection);
    if (const auto* damaged = node.as<Damaged>()) throw Error(ErrorKind::Format, damaged->error);
    if (node.as<TensorDict>() != nullptr) return printListing(console, *target.dataset, selection);
    if (console.wantsJson()) {
      console.printJson(node.values() != nullptr ? valuesJson(node) : nodeJson(selection.key, node));
      return ExitStatus::Done;
    }
    const Subject subject = describe(*target.dataset, selection);
    if (subject.dtype)
      console.print(fmt::format("{}  {} {}\n", formatKey(selection.key), dtypeName(*subject.dtype), shapeText(node)));
    console.print(subject.kind == NodeKind::Tensor && subject.readable ? valuesTable(*target.dataset, subject)
                                                                       : fullText(node));
    return ExitStatus::Done;
  }

 private:
  Target m_target;
};

}  // namespace

const CommandInfo kShowCommand{"show", "Print the values of a leaf or a slice",
                               "show buffer next/reward --index 100:110", makeCommand<ShowCommand>};

}  // namespace tdscope::cli
