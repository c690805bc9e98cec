#include "core/operations/questions.h"
#include "core/operations/text_table.h"

namespace tdscope {

namespace {

std::string describeProblems(const Problems& problems) {
  TextTable table("lll", {"SEVERITY", "KEY", "PROBLEM"});
  for (const auto& [key, severity, message, index] : problems)
    table.addRow({std::string(severityWord(severity)), key.empty() ? "" : formatKey(key), message});
  return (problems.empty() ? "" : table.render()) + summariseProblems(problems) + ".\n";
}

class CheckOperation final : public Operation {
 public:
  ExitStatus run(const Target& target, FrontEnd& frontEnd, const Job& job) override {
    const Problems problems = target.dataset().ask(CheckRequest{}, job);
    frontEnd.present(
        {.table = tableOf(problems), .text = [&](Answer::Print print) { print(describeProblems(problems)); }});
    return isSound(problems) ? ExitStatus::Done : ExitStatus::Findings;
  }
};

}  // namespace

extern const OperationInfo kCheckOperation{.name = "check",
                                           .summary = "List what is wrong with a dataset",
                                           .example = "check buffer",
                                           .make = makeOperation<CheckOperation>,
                                           .activity = "Checking",
                                           .hasTable = true,
                                           .scans = true};

Table tableOf(const Problems& problems) {
  Table table("problems", problems.size());
  table.add("severity", [&](std::size_t i) { return severityWord(problems[i].severity); });
  table.add(
      "key", [&](std::size_t i) { return problems[i].key; }, Column::Form::Names);
  table.add("message", [&](std::size_t i) { return problems[i].message; });
  table
      .add(
          "index", [&](std::size_t i) { return problems[i].index; }, Column::Form::Indices)
      .isOptional = true;
  return table;
}

Reproduction reproduce(const Snapshot& dataset, const CheckRequest& /*request*/) {
  return reproduce(kCheckOperation, CheckOperation(), {{dataset}});
}

}  // namespace tdscope
