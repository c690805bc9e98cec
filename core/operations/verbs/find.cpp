#include "core/base/text.h"
#include "core/operations/questions.h"
#include "core/operations/writing.h"

namespace tdscope {

namespace {

constexpr std::int64_t kUsualLimit = 100;

class FindOperation final : public Operation {
 public:
  FindOperation() = default;
  explicit FindOperation(const FindRequest& request) : m_request(request), m_limit(request.limit) {}

  void declare(Options& options) override {
    options.add("EXPR", m_request.expression, "Such as isnan(next/reward), or norm(action) > 1 and not next/done")
        .positional();
    options.add("limit", m_limit, "List at most this many rows. The command line lists 100, or with --save all")
        .within(0, kMostFoundRows)
        .inPythonByDefault(1'000'000);
    options.add("show", m_request.shown, "Add a column: a key or an expression; may be repeated");
    options.add("save", m_destination, "Save the listed rows in the format that this name has, as for convert")
        .notInPython();
    declareAllowLoss(options, m_allowsLoss).notInPython();
    declareDownload(options, m_downloads).notInPython();
  }

  ExitStatus run(const Target& target, FrontEnd& frontEnd, const Job& job) override {
    const Snapshot& dataset = target.dataset();
    m_request.limit = m_limit.value_or(m_destination ? kMostFoundRows : kUsualLimit);
    const FoundRows found = dataset.ask(m_request, job);
    Caveats saved;
    std::string address;
    if (m_destination) {
      const SavePlace place(dataset, *m_destination, m_downloads);
      saved = place.write(frontEnd.job("Saving"), [&](const std::string& path, const Job& own) {
        return dataset.ask(SaveFoundRequest{found, path, m_limit.has_value(), m_allowsLoss, m_request.expression}, own);
      });
      address = place.address();
    }
    const ExitStatus status = tellCaveats(frontEnd, saved);
    const Table table = tableOf(found, m_request.shown);
    frontEnd.present({[&] { return fieldsOf(found, table, saved); }, table,
                      [&](Answer::Print print) { describe(found, table, address, print); }});
    return status;
  }

 private:
  [[nodiscard]] Json fieldsOf(const FoundRows& found, const Table& table, const Caveats& saved) const {
    Json json = withCaveats(Json::Object{{"count", found.count}}, saved);
    if (m_request.shown.empty()) return json;
    Json::Array shown;
    for (std::size_t i = 0; i < table.rowCount(); ++i) shown.push_back(*table.object(i).find("shown"));
    json.add("shown", std::move(shown));
    return json;
  }

  void describe(const FoundRows& found, const Table& table, const std::string& savedTo, Answer::Print print) const {
    if (!m_request.shown.empty()) print(renderSheet(table.sheet()));
    for (std::size_t i = 0; m_request.shown.empty() && !m_destination && i < found.positions.size(); ++i) {
      const Shape row = unravel(found.positions[i], found.batchSize);
      print((row.size() == 1 ? std::to_string(row[0]) : formatShape(row)) + "\n");
    }
    const std::int64_t listed = std::ssize(found.positions);
    const std::string more = listed < found.count ? "; --limit lists more" : "";
    print(formatCount(found.count) + " of " + formatCount(elementCount(found.batchSize), "row", "rows") +
          (m_destination ? "; " + formatCount(listed) + " saved to " + printable(savedTo) : more) + "\n");
  }

  FindRequest m_request;
  std::optional<std::int64_t> m_limit;
  std::optional<std::string> m_destination;
  bool m_allowsLoss = false;
  bool m_downloads = false;
};

}  // namespace

extern const OperationInfo kFindOperation{.name = "find",
                                          .summary = "List the filled rows where an expression is true",
                                          .example = "find buffer 'isnan(next/reward)'",
                                          .make = makeOperation<FindOperation>,
                                          .activity = "Searching",
                                          .hasTable = true,
                                          .scans = true};

Table tableOf(const FoundRows& found, const std::vector<std::string>& shown) {
  Table table("rows", found.positions.size());
  table.add(
      "row", [&](std::size_t i) { return unravel(found.positions[i], found.batchSize); }, Column::Form::Indices);
  table.addGroup("shown", shown, [&](std::size_t i, std::size_t column) {
    return found.cells.empty() ? Json() : itemAt(found.cells[i], column);
  });
  table.listOnlyFirstColumn();
  return table;
}

Reproduction reproduce(const Snapshot& dataset, const FindRequest& request) {
  return reproduce(kFindOperation, FindOperation(request), {{dataset}});
}

}  // namespace tdscope
