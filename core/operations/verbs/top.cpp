#include "core/operations/questions.h"

namespace tdscope {

namespace {

class TopOperation final : public Operation {
 public:
  explicit TopOperation(TopRequest request = {}) : m_request(std::move(request)) {}

  void declare(Options& options) override {
    options.add("EXPR", m_request.expression, "Such as norm(action), or exp(log_probs - old_log_probs)").positional();
    options.add("k", m_request.count, "How many rows");
    options.add("lowest", m_request.lowest, "The lowest, and not the highest");
    options.add("show", m_request.shown, "Add a column: a key or an expression; may be repeated");
  }

  ExitStatus run(const Target& target, FrontEnd& frontEnd, const Job& job) override {
    const Ranking ranking = target.dataset().ask(m_request, job);
    frontEnd.present({.table = tableOf(ranking, m_request.shown)});
    return ExitStatus::Done;
  }

 private:
  TopRequest m_request;
};

}  // namespace

extern const OperationInfo kTopOperation{.name = "top",
                                         .summary = "List the rows where an expression is highest",
                                         .example = "top buffer 'norm(action)' -k 5 --show next/reward",
                                         .make = makeOperation<TopOperation>,
                                         .activity = "Ranking",
                                         .hasTable = true,
                                         .scans = true};

Table tableOf(const Ranking& ranking, const std::vector<std::string>& shown) {
  const std::vector<RankedRow>& rows = ranking.rows;
  Table table("top", rows.size());
  table.add(
      "row", [&](std::size_t i) { return rows[i].row; }, Column::Form::Indices);
  table.add(
      "element", [&](std::size_t i) { return rows[i].element; }, Column::Form::Indices);
  table.add("value", [&](std::size_t i) { return toJson(rows[i].value); });
  table.addGroup("shown", shown, [&](std::size_t i, std::size_t column) { return itemAt(rows[i].cells, column); });
  return table;
}

Reproduction reproduce(const Snapshot& dataset, const TopRequest& request) {
  return reproduce(kTopOperation, TopOperation(request), {{dataset}});
}

}  // namespace tdscope
