#include "app/answers/results.h"

#include <map>

#include "app/answers/listing.h"
#include "core/vocabulary/requests/entries.h"

namespace tdscope {
namespace {

Json statisticsJson(const Statistics& stats) {
  Json json = Json::Object{{"count", stats.count}, {"nan", stats.nan}, {"inf", stats.inf}, {"zeros", stats.zeros}};
  if (!stats.finite) return json.add("min", {}).add("max", {}).add("mean", {}).add("std", {}).add("norm", {});
  return json.add("min", toJson(stats.finite->min))
      .add("max", toJson(stats.finite->max))
      .add("mean", stats.finite->mean)
      .add("std", stats.finite->std)
      .add("norm", stats.norm());
}

Json profileJson(const Profile& profile, const ProfileOptions& options) {
  Json json = statisticsJson(profile.statistics);
  if (!options.quantiles.empty())
    json.add("quantiles",
             profile.quantiles.empty() ? Json(Json::Array(options.quantiles.size())) : Json(profile.quantiles));
  return json;
}

Json layerJson(const SeriesLayer& layer) {
  const auto listOf = [&](auto item) {
    Json::Array items;
    for (const SeriesCell& cell : layer.cells) items.push_back(item(cell));
    return items;
  };
  const auto magnitudes = [&](auto member) {
    return listOf([&](const SeriesCell& cell) { return cell.magnitudes ? Json(*cell.magnitudes.*member) : Json(); });
  };
  Json json = Json::Object{
      {"key", layer.key},
      {"norm", magnitudes(&Magnitudes::norm)},
      {"change", listOf([](const SeriesCell& cell) { return cell.change ? Json(*cell.change) : Json(); })},
      {"drift", listOf([](const SeriesCell& cell) { return cell.drift ? Json(*cell.drift) : Json(); })},
      {"max_abs", magnitudes(&Magnitudes::largest)},
      {"nan", magnitudes(&Magnitudes::nan)},
      {"inf", magnitudes(&Magnitudes::inf)},
      {"problem", listOf([](const SeriesCell& cell) { return cell.problem.empty() ? Json() : Json(cell.problem); })}};
  if (!layer.parameter.empty()) json.add("parameter", layer.parameter).add("parameter_guessed", layer.isGuessed);
  return json;
}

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

Json actionJson(const Plan& plan, const Catalog& result) {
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
  json.add("available_bytes", plan.room.isKnown() ? Json(plan.room.bytes) : Json());
  addCaveats(json, plan.caveats);
  json.add("python", plan.equivalents.python).add("python_differences", plan.equivalents.differences);
  return json;
}

}  // namespace

std::vector<std::size_t> entriesByPlace(const Catalog& catalog) {
  std::vector<std::size_t> entryOf;
  for (std::size_t place = 0; place < catalog.entries.size(); ++place) {
    if (!catalog.entries[place].isDict()) entryOf.push_back(place);
  }
  return entryOf;
}

ScansByEntry scansByEntry(const Catalog& catalog, std::vector<ScannedLeaf> scanned) {
  const std::vector<std::size_t> entryOf = entriesByPlace(catalog);
  ScansByEntry results(catalog.entries.size());
  for (ScannedLeaf& leaf : scanned) results[entryOf.at(leaf.place)] = std::move(leaf);
  return results;
}

Json scanJson(const Catalog& catalog, const Key& top, const ScansByEntry& scans) {
  Json::Array nodes;
  for (std::size_t place = 0; place < catalog.entries.size(); ++place) {
    const std::optional<ScannedLeaf>& scanned = scans[place];
    if (scanned && !scanned->error.empty()) {
      nodes.push_back(damagedJson(joinKeys(top, catalog.keyOf(place)), scanned->error));
      continue;
    }
    nodes.push_back(nodeJson(catalog, place, top));
    if (scanned) nodes.back().add("stats", statisticsJson(scanned->distribution.statistics));
  }
  return std::move(Json().add("nodes", std::move(nodes)));
}

Json profilesJson(const Catalog& catalog, const Key& top, const std::vector<LeafProfile>& profiles,
                  const ProfileOptions& options) {
  Json::Array nodes;
  for (std::size_t place = 0; place < catalog.entries.size(); ++place) nodes.push_back(nodeJson(catalog, place, top));
  const std::vector<std::size_t> entryOf = entriesByPlace(catalog);
  for (const LeafProfile& leaf : profiles) {
    Json& node = nodes[entryOf.at(leaf.place)];
    if (!leaf.error.empty()) {
      node = damagedJson(joinKeys(top, catalog.keyOf(entryOf[leaf.place])), leaf.error);
    } else if (!leaf.skipped.empty()) {
      node.add("skipped", leaf.skipped);
    } else {
      Json::Array channels;
      for (const Profile& channel : leaf.channels) channels.push_back(profileJson(channel, options));
      node.add("stats", profileJson(leaf.whole, options));
      if (options.axis) node.add("channels", std::move(channels));
    }
  }
  return std::move(Json().add("nodes", std::move(nodes)));
}

Json shownJson(const std::vector<std::string>& shown, const ShownCells& cells) {
  Json::Object members;
  for (std::size_t i = 0; i < std::min(shown.size(), cells.size()); ++i) members.emplace_back(shown[i], cells[i]);
  return members;
}

Json rankedRowJson(const RankedRow& ranked, const std::vector<std::string>& shown) {
  Json json = Json::Object{{"row", ranked.row}, {"value", toJson(ranked.value)}, {"element", ranked.element}};
  return shown.empty() ? json : json.add("shown", shownJson(shown, ranked.cells));
}

Json seriesJson(const Series& series, const std::vector<Snapshot>& checkpoints) {
  Json::Array steps;
  for (const auto& [place, name, step] : series.steps)
    steps.emplace_back(
        Json::Object{{"path", checkpoints.at(place).address()}, {"name", name}, {"step", step ? Json(*step) : Json()}});
  Json::Array layers;
  for (const SeriesLayer& layer : series.layers) layers.push_back(layerJson(layer));
  return std::move(Json().add("checkpoints", std::move(steps)).add("series", std::move(layers)));
}

Json problemsJson(const Problems& problems) {
  Json::Array listed;
  for (const auto& [key, severity, message, index] : problems) {
    Json& item =
        listed.emplace_back(Json::Object{{"key", key}, {"severity", severityWord(severity)}, {"message", message}});
    if (index) item.add("index", *index);
  }
  return Json::Object{{"problems", listed}};
}

std::vector<std::string> describeNotCompared(const Snapshot& before, const Snapshot& after) {
  std::vector<std::string> lines;
  for (const Snapshot* side : {&before, &after}) {
    for (const std::string& line : side->unreadContent) lines.push_back(side->name + ": " + line);
  }
  return lines;
}

Json differencesJson(const std::vector<Difference>& differences, const std::vector<std::string>& notCompared) {
  Json::Array listed;
  for (const auto& [key, change, detail, count, largest, first, relative] : differences) {
    Json& item = listed.emplace_back(Json::Object{{"key", key}, {"what", changeWord(change)}});
    if (!detail.empty()) item.add("detail", detail);
    if (change == Change::Values) item.add("count", count).add("max_abs", largest).add("first", first);
    if (relative) item.add("relative", *relative);
  }
  return Json::Object{{"differences", listed}, {"not_compared", notCompared}};
}

Json episodesSummaryJson(const FoundEpisodes& found) {
  return Json::Object{{"length", elementCount(found.batchSize)},
                      {"capacity", found.capacity},
                      {"length_estimated", found.rows.isEstimated},
                      {"order_estimated", found.rows.order != RingOrder::Known},
                      {"layout", found.layout}};
}

Json episodeJson(const FoundEpisodes& found, const EpisodeSummary& episode, std::span<const double> agentReturns) {
  const Shape start = unravel(episode.start, found.batchSize);
  Json json = Json::Object{{"start", start.size() == 1 ? Json(start[0]) : Json(start)},
                           {"length", episode.length},
                           {"return", episode.totalReturn},
                           {"complete", isFlagged(episode.ending)},
                           {"ending", endingWord(episode.ending)},
                           {"may_lack_start", episode.mayLackStart},
                           {"episode", episode.number}};
  if (!episode.name.empty()) json.add("name", episode.name);
  if (episode.decision != Decision::None) json.add("mark", decisionWord(episode.decision));
  if (!episode.note.empty()) json.add("note", episode.note);
  Json columns;
  for (std::size_t i = 0; i < std::min(episode.cells.size(), found.columnNames.size()); ++i)
    columns.add(found.columnNames[i], episode.cells[i]);
  if (!columns.isNull()) json.add("columns", std::move(columns));
  if (!agentReturns.empty()) json.add("agent_returns", Json::Array(agentReturns.begin(), agentReturns.end()));
  return json;
}

Json& addCaveats(Json& json, const Caveats& caveats) {
  Json::Array losses;
  for (const auto& [key, kind, reason, detail] : caveats.losses) {
    losses.emplace_back(Json::Object{
        {"key", key}, {"kind", kind == LossKind::Data ? "data" : "form"}, {"reason", reason}, {"detail", detail}});
  }
  return json.add("warnings", caveats.sentences()).add("losses", std::move(losses));
}

Json planJson(const Plan& plan) {
  Json json = actionJson(plan, plan.preview);
  if (plan.refusal || plan.stopsAtLoss())
    json.add("error", plan.refusal.value_or(refusalToLose(plan.caveats.losses).what()));
  return json;
}

Json outcomeJson(const Snapshot& result, const ActionReport& outcome) {
  Json json =
      actionJson(outcome.plan, result.ask(CatalogRequest{.selection = {.rows = kWholeCapacity},
                                                         .options = {.withStackedViews = false, .withContent = true}}));
  json.add("private_bytes_change", outcome.privateByteChange).add("contradictions", outcome.plan.contradictions());
  if (!result.isTemporary) json.add("path", result.address());
  return json;
}

Json preparedJson(const Prepared& prepared) {
  return Json::Object{{"leaves", prepared.leaves},
                      {"bytes", prepared.bytes},
                      {"episodes", prepared.episodes ? Json(*prepared.episodes) : Json()},
                      {"errors", prepared.errors}};
}

}  // namespace tdscope
