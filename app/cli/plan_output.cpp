#include "app/cli/plan_output.h"

#include <fmt/format.h>

#include <map>

#include "app/cli/node_output.h"
#include "app/cli/text_table.h"
#include "core/base/text.h"

namespace tdscope::cli {
namespace {

/// `json` is the leaf's item of `nodes`.
Json verdictJson(Json json, const LeafVerdict& leaf) {
  std::erase_if(*json.as<Json::Object>(),
                [](const Json::Member& member) { return member.first == "mapped" || member.first == "reason"; });
  json.add("device", leaf.after.device).add("mapped", leaf.isMapped()).add("reason", leaf.reason);
  json.add("storage", storageWord(leaf.after.storage)).add("allocated_bytes", leaf.allocatedBytes);
  json.add("before", Json::Object{{"device", leaf.before.device},
                                  {"dtype", dtypeName(leaf.before.dtype)},
                                  {"storage", storageWord(leaf.before.storage)}});
  if (leaf.observed) json.add("observed", storageWord(leaf.observed->storage)).add("evidence", leaf.observed->evidence);
  return json;
}

Json planJson(const Plan& plan, const Catalog& result) {
  std::map<Key, const LeafVerdict*> verdicts;
  for (const LeafVerdict& leaf : plan.leaves) verdicts.emplace(leaf.key, &leaf);
  Json::Array nodes;
  for (std::size_t place = 0; place < result.entries.size(); ++place) {
    const Json node = nodeJson(result, place, {});
    const auto verdict = verdicts.find(result.keyOf(place));
    nodes.push_back(verdict == verdicts.end() ? node : verdictJson(node, *verdict->second));
  }
  Json json;
  json.add("nodes", std::move(nodes)).add("allocated_bytes", plan.allocatedBytes).add("allocated_in", plan.place);
  json.add("available_bytes", plan.room.isKnown() ? Json(plan.room.bytes) : Json()).add("warnings", plan.warnings);
  json.add("python", plan.equivalents.python).add("python_differences", plan.equivalents.differences);
  return json;
}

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

ExitStatus tellWarnings(Console& console, const Plan& plan) {
  console.tellWarnings(plan.warnings);
  return plan.leavesSomethingOut ? ExitStatus::Findings : ExitStatus::Done;
}

}  // namespace

ExitStatus printPlan(Console& console, const Plan& plan, const Remote* host) {
  if (console.wantsJson()) {
    Json json = planJson(plan, plan.preview);
    if (plan.refusal) json.add("error", *plan.refusal);
    console.printJson(json);
  } else {
    console.print(planText(plan) + printable(plan.summary()) +
                  (host != nullptr ? " That is on " + host->host.label() + "." : "") + "\n");
    if (!plan.equivalents.python.empty()) console.print("In Python: " + printable(plan.equivalents.python) + "\n");
    for (const std::string& difference : plan.equivalents.differences)
      console.print("  " + printable(difference) + "\n");
  }
  const ExitStatus status = tellWarnings(console, plan);
  if (plan.refusal) console.tell(*plan.refusal);
  return plan.refusal ? ExitStatus::Failed : status;
}

ExitStatus printOutcome(Console& console, const ServicePtr& service, const ActionReport& outcome) {
  const Snapshot result(service, outcome.result);
  const std::vector<std::string> contradictions = outcome.plan.contradictions();
  if (console.wantsJson()) {
    Json json =
        planJson(outcome.plan, result.ask(CatalogRequest{.options = {.withStackedViews = false, .withContent = true}}));
    json.add("private_bytes_change", outcome.privateByteChange).add("contradictions", contradictions);
    if (!result.isTemporary) json.add("path", result.address());
    console.printJson(json);
  } else {
    const std::string whose = result.isRemote() ? "On " + service->remote()->host.label() + ": " : "";
    console.print(planText(outcome.plan) + whose + outcome.summary() + "\n" +
                  (result.isTemporary ? "" : "Written to " + printable(result.address()) + "\n"));
  }
  const ExitStatus status = tellWarnings(console, outcome.plan);
  for (const std::string& contradiction : contradictions) console.tell("error: " + contradiction);
  return contradictions.empty() && !outcome.sourceChanged ? status : ExitStatus::Findings;
}

}  // namespace tdscope::cli
