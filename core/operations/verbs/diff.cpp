#include "core/operations/questions.h"
#include "core/operations/text_table.h"

namespace tdscope {

namespace {

std::string describeDifferences(const std::vector<Difference>& differences) {
  TextTable table("llrl", {"KEY", "WHAT", "RELATIVE", "HOW"});
  for (const Difference& difference : differences) {
    table.addRow({formatKey(difference.key), std::string(changeWord(difference.change)),
                  difference.relative ? formatBriefly(*difference.relative, 3) : "", describeDifference(difference)});
  }
  return differences.empty() ? "No differences.\n" : table.render();
}

class DiffOperation final : public Operation {
 public:
  explicit DiffOperation(Tolerance tolerance = {}) : m_tolerance(tolerance) {}

  void declare(Options& options) override {
    options.add("atol", m_tolerance.absolute, "Values are the same if |a - b| <= atol + rtol * |b|");
    options.add("rtol", m_tolerance.relative, "The relative tolerance in that");
  }

  ExitStatus run(const Target& target, FrontEnd& frontEnd, const Job& job) override {
    const Snapshot& before = target.dataset();
    const std::vector<Difference> differences =
        before.ask(DiffRequest{target.datasets.at(1).handleBeside(before), m_tolerance}, job).list;
    std::vector<std::string> notCompared;
    for (const Snapshot& side : target.datasets) {
      for (const std::string& line : side.unreadContent)
        frontEnd.tell(FrontEnd::Message::Omission,
                      "not compared: " + notCompared.emplace_back(side.name + ": " + line));
    }
    frontEnd.present({[&] {
                        return Json::Object{{"not_compared", notCompared}};
                      },
                      tableOf(differences), [&](Answer::Print print) { print(describeDifferences(differences)); }});
    return differences.empty() ? ExitStatus::Done : ExitStatus::Findings;
  }

 private:
  Tolerance m_tolerance;
};

}  // namespace

extern const OperationInfo kDiffOperation{.name = "diff",
                                          .summary = "Compare the keys and values of two datasets",
                                          .example = "diff old new.tdz --rtol 1e-3",
                                          .make = makeOperation<DiffOperation>,
                                          .activity = "Comparing",
                                          .takes = Takes::Two,
                                          .hasTable = true,
                                          .scans = true};

Table tableOf(const std::vector<Difference>& differences) {
  const auto ofValues = [&](auto member) {
    return [&differences, member](std::size_t i) {
      return differences[i].change == Change::Values ? Json(differences[i].*member) : Json();
    };
  };
  Table table("differences", differences.size());
  table.add(
      "key", [&](std::size_t i) { return differences[i].key; }, Column::Form::Names);
  table.add("what", [&](std::size_t i) { return changeWord(differences[i].change); });
  table.add("detail", [&](std::size_t i) { return unlessEmpty(differences[i].detail); }).isOptional = true;
  table.add("relative", [&](std::size_t i) { return differences[i].relative; }).isOptional = true;
  table.add("count", ofValues(&Difference::count)).isOptional = true;
  table.add("max_abs", ofValues(&Difference::largest)).isOptional = true;
  table.add("first", ofValues(&Difference::first), Column::Form::Indices).isOptional = true;
  return table;
}

Reproduction reproduceDiff(const Snapshot& before, const Snapshot& after, Tolerance tolerance) {
  return reproduce(kDiffOperation, DiffOperation(tolerance), {{before, after}});
}

}  // namespace tdscope
