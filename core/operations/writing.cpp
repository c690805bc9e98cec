#include "core/operations/writing.h"

#include <fmt/format.h>

#include <map>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/operations/listing.h"
#include "core/operations/text_table.h"
#include "core/vocabulary/requests/entries.h"

namespace tdscope {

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

Json nodesJson(const Plan& plan, const Catalog& result) {
  std::map<Key, const LeafVerdict*> verdicts;
  for (const LeafVerdict& leaf : plan.leaves) verdicts.emplace(leaf.key, &leaf);
  Json::Array nodes;
  for (std::size_t place = 0; place < result.entries.size(); ++place) {
    Json node = nodeJson(result, place, {});
    const auto verdict = verdicts.find(result.keyOf(place));
    nodes.push_back(verdict == verdicts.end() ? std::move(node) : verdictJson(std::move(node), *verdict->second));
  }
  return nodes;
}

Json actionJson(const Plan& plan, Json nodes) {
  Json json;
  json.add("nodes", std::move(nodes)).add("allocated_bytes", plan.allocatedBytes).add("allocated_in", plan.place);
  json.add("available_bytes", plan.room.isKnown() ? Json(plan.room.bytes) : Json());
  json.add("python", plan.equivalents.python).add("python_differences", plan.equivalents.differences);
  return withCaveats(std::move(json), plan.caveats);
}

Json planJson(const Plan& plan) {
  Json json = actionJson(plan, nodesJson(plan, plan.preview));
  if (plan.refusal || plan.stopsAtLoss())
    json.add("error", plan.refusal.value_or(refusalToLose(plan.caveats.losses).what()));
  return json;
}

Catalog catalogOfResult(const Snapshot& result) {
  return result.ask(CatalogRequest{.selection = {.rows = kWholeCapacity},
                                   .options = {.withStackedViews = false, .withContent = true}});
}

Json outcomeJson(const Snapshot& result, const ActionReport& outcome, Json nodes) {
  Json json = actionJson(outcome.plan, std::move(nodes));
  json.add("private_bytes_change", outcome.privateByteChange).add("contradictions", outcome.plan.contradictions());
  if (!result.isTemporary) json.add("path", result.address());
  return json;
}

std::string describeChange(std::string_view before, std::string_view after) {
  return before == after ? std::string(after) : fmt::format("{} -> {}", before, after);
}

std::string planText(const Plan& plan) {
  const std::vector<std::size_t> places = plan.preview.leaves();
  TextTable table("llllrl", {"KEY", "SHAPE", "DTYPE", "STORAGE", "EXTRA SPACE", "WHY"});
  for (std::size_t i = 0; i < plan.leaves.size(); ++i) {
    const LeafVerdict& leaf = plan.leaves[i];
    table.addRow({formatKey(leaf.key), plan.preview.shapeText(places.at(i)),
                  describeChange(dtypeName(leaf.before.dtype), dtypeName(leaf.after.dtype)),
                  describeChange(storageWord(leaf.before.storage),
                                 storageWord(leaf.observed ? leaf.observed->storage : leaf.after.storage)),
                  formatBytes(leaf.allocatedBytes), leaf.reason});
  }
  return table.render() + "\n";
}

}  // namespace

Option& declareAllowLoss(Options& options, bool& target) {
  return options.add("allow-loss", target, "Go on even if data is lost, which is then reported as a finding");
}

Option& declareFloatsOnly(Options& options, std::optional<bool>& target) {
  return options.add("floats-only", target, "Cast only floating-point leaves; the default for a floating-point dtype")
      .orOpposite("Cast integers and booleans too");
}

Option& declareDownload(Options& options, bool& target) {
  return options.add("download", target, "Save on this machine, and not on the one that has the dataset");
}

void declareDryRun(Options& options, bool& target, std::string_view what) {
  options.add("dry-run", target, fmt::format("Show the plan, and {} nothing", what));
}

SavePlace::SavePlace(const Snapshot& source, const std::string& typed, bool downloads)
    : m_source(source), m_isDownload(downloads && source.isRemote()) {
  if (m_isDownload) {
    m_path = withHomeExpanded(typed);
  } else {
    m_path = destinationOn(*source.service(), source.isRemote() ? typed : withHomeExpanded(typed));
  }
}

ExitStatus tellCaveats(FrontEnd& frontEnd, const Caveats& caveats) {
  frontEnd.tellAll(FrontEnd::Message::Warning, caveats.sentences());
  return losesData(caveats.losses) ? ExitStatus::Findings : ExitStatus::Done;
}

Json withCaveats(Json json, const Caveats& caveats) {
  Json::Array losses;
  for (const auto& [key, kind, reason, detail] : caveats.losses) {
    losses.emplace_back(Json::Object{
        {"key", key}, {"kind", kind == LossKind::Data ? "data" : "form"}, {"reason", reason}, {"detail", detail}});
  }
  json.add("warnings", caveats.sentences()).add("losses", std::move(losses));
  return json;
}

ExitStatus presentPlan(FrontEnd& frontEnd, const Plan& plan, const Remote* host) {
  const auto text = [&](Answer::Print print) {
    print(planText(plan) + printable(plan.summary()) +
          (host != nullptr ? " That is on " + host->host.label() + "." : "") + "\n");
    if (!plan.equivalents.python.empty()) print("In Python: " + printable(plan.equivalents.python) + "\n");
    for (const std::string& difference : plan.equivalents.differences) print("  " + printable(difference) + "\n");
  };
  frontEnd.present({[&] { return planJson(plan); }, {}, text});
  Caveats caveats = plan.caveats;
  // The refusal lists them again, but Python only returns that.
  if (plan.stopsAtLoss() && frontEnd.form() != FrontEnd::Form::Python)
    std::erase_if(caveats.losses, [](const Loss& loss) { return loss.kind == LossKind::Data; });
  const ExitStatus status = tellCaveats(frontEnd, caveats);
  if (plan.refusal) frontEnd.tell(FrontEnd::Message::Progress, *plan.refusal);
  if (plan.stopsAtLoss()) frontEnd.tellError(refusalToLose(plan.caveats.losses));
  return plan.refusal || plan.stopsAtLoss() ? ExitStatus::Failed : status;
}

ExitStatus presentOutcome(FrontEnd& frontEnd, const ServicePtr& service, ActionReport report,
                          const std::string& lastLine) {
  const auto kept = std::make_shared<const ActionReport>(std::move(report));
  const ActionReport& outcome = *kept;
  const Snapshot result(service, outcome.result);
  const auto text = [&](Answer::Print print) {
    const std::string whose = result.isRemote() ? "On " + service->remote()->host.label() + ": " : "";
    print(planText(outcome.plan) + whose + outcome.summary() + "\n" +
          (result.isTemporary ? "" : "Written to " + printable(result.address()) + "\n") + lastLine);
  };
  const auto nodes = [kept, result] { return nodesJson(kept->plan, catalogOfResult(result)); };
  const bool areNodesLater = frontEnd.form() == FrontEnd::Form::Python && service->isInThisProcess();
  Answer answer{[&] { return outcomeJson(result, outcome, areNodesLater ? Json() : nodes()); }, {}, text, result};
  if (areNodesLater) answer.laterNodes = nodes;
  frontEnd.present(answer);
  const ExitStatus status = tellCaveats(frontEnd, outcome.plan.caveats);
  const std::vector<std::string> contradictions = outcome.plan.contradictions();
  for (const std::string& contradiction : contradictions)
    frontEnd.tell(FrontEnd::Message::Omission, "error: " + contradiction);
  return contradictions.empty() ? status : ExitStatus::Findings;
}

}  // namespace tdscope
