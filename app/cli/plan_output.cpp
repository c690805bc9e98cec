#include "app/cli/plan_output.h"

#include <fmt/format.h>

#include "app/answers/results.h"
#include "app/answers/text_table.h"
#include "app/cli/writing.h"
#include "core/base/text.h"

namespace tdscope::cli {
namespace {

std::string change(std::string_view before, std::string_view after) {
  return before == after ? std::string(after) : fmt::format("{} -> {}", before, after);
}

std::string planText(const Plan& plan) {
  const std::vector<std::size_t> places = plan.preview.leaves();
  TextTable table("llllrl", {"KEY", "SHAPE", "DTYPE", "STORAGE", "TAKES", "WHY"});
  for (std::size_t i = 0; i < plan.leaves.size(); ++i) {
    const LeafVerdict& leaf = plan.leaves[i];
    table.addRow({formatKey(leaf.key), plan.preview.shapeText(places.at(i)),
                  change(dtypeName(leaf.before.dtype), dtypeName(leaf.after.dtype)),
                  change(storageWord(leaf.before.storage),
                         storageWord(leaf.observed ? leaf.observed->storage : leaf.after.storage)),
                  formatBytes(leaf.allocatedBytes), leaf.reason});
  }
  return table.render() + "\n";
}

}  // namespace

ExitStatus printPlan(Console& console, const Plan& plan, const Remote* host) {
  if (console.wantsJson()) {
    console.printJson(planJson(plan));
  } else {
    console.print(planText(plan) + printable(plan.summary()) +
                  (host != nullptr ? " That is on " + host->host.label() + "." : "") + "\n");
    if (!plan.equivalents.python.empty()) console.print("In Python: " + printable(plan.equivalents.python) + "\n");
    for (const std::string& difference : plan.equivalents.differences)
      console.print("  " + printable(difference) + "\n");
  }
  Caveats caveats = plan.caveats;
  if (plan.stopsAtLoss()) std::erase_if(caveats.losses, [](const Loss& loss) { return loss.kind == LossKind::Data; });
  const ExitStatus status = tellCaveats(console, caveats);
  if (plan.refusal) console.tell(*plan.refusal);
  if (plan.stopsAtLoss()) console.tellOfLoss(refusalToLose(plan.caveats.losses));
  return plan.refusal || plan.stopsAtLoss() ? ExitStatus::Failed : status;
}

ExitStatus printOutcome(Console& console, const ServicePtr& service, const ActionReport& outcome) {
  const Snapshot result(service, outcome.result);
  const std::vector<std::string> contradictions = outcome.plan.contradictions();
  if (console.wantsJson()) {
    console.printJson(outcomeJson(result, outcome));
  } else {
    const std::string whose = result.isRemote() ? "On " + service->remote()->host.label() + ": " : "";
    console.print(planText(outcome.plan) + whose + outcome.summary() + "\n" +
                  (result.isTemporary ? "" : "Written to " + printable(result.address()) + "\n"));
  }
  const ExitStatus status = tellCaveats(console, outcome.plan.caveats);
  for (const std::string& contradiction : contradictions) console.tell("error: " + contradiction);
  return contradictions.empty() ? status : ExitStatus::Findings;
}

}  // namespace tdscope::cli
