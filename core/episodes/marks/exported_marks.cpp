#include "core/episodes/marks/exported_marks.h"

#include <fmt/format.h>

#include <cmath>

#include "core/base/text.h"
#include "core/episodes/marks/mark_matching.h"
#include "core/formats/metadata.h"

namespace tdscope {
namespace {

constexpr std::int64_t kExportVersion = 1;

/// Finds the episode of an item that has no identity, by what else it says.
class EpisodeLocator {
 public:
  explicit EpisodeLocator(const EpisodeSet& all)
      : m_all(all), m_joined(all.steps, all.joined), m_fragments(all.steps, all.fragments) {
    for (std::size_t place = 0; all.dataset.layout.groupNames && place < all.episodes.size(); ++place)
      m_byName.emplace(groupNameOf(all, all.episodes[place]), place);
  }

  std::optional<EpisodeIdentity> identityOf(const Json& item) {
    const auto start = startOf(item);
    for (const bool isFragment : {!m_all.joinsById, m_all.joinsById}) {
      const EpisodeList& list = isFragment ? m_all.fragments : m_all.joined;
      const auto place = start ? placeStartingAt(*start, m_all.steps, list) : std::nullopt;
      if (!place || !fits(item, list[*place])) continue;
      EpisodeIdentity identity = (isFragment ? m_fragments : m_joined).identify(*place);
      identity.isFragment = isFragment;
      return identity;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::optional<Shape> startOf(const Json& item) const {
    std::optional<std::int64_t> place = item.wholeNumber("episode");
    if (const auto* name = item.get<std::string>("name")) {
      const auto named = m_byName.find(*name);
      place = named != m_byName.end() ? static_cast<std::int64_t>(named->second) : -1;
    } else if (const Json* start = item.find("start")) {
      return item.wholeNumber("start") ? Shape{*item.wholeNumber("start")} : shapeFromJson(start, "start");
    }
    if (!place || *place < 0 || static_cast<std::size_t>(*place) >= m_all.episodes.size()) return std::nullopt;
    return m_all.steps.storedIndex(m_all.episodes[static_cast<std::size_t>(*place)].first());
  }

  static bool fits(const Json& item, const Episode& episode) {
    constexpr double kTolerance = 1e-6;
    const auto* total = item.get<double>("return");
    return item.wholeNumber("length").value_or(episode.length) == episode.length &&
           (total == nullptr || !std::isfinite(*total) ||
            std::abs(*total - episode.totalReturn) <= kTolerance * (1 + std::abs(*total)));
  }

  const EpisodeSet& m_all;
  EpisodeIdentifier m_joined;
  EpisodeIdentifier m_fragments;
  std::map<std::string, std::size_t> m_byName;
};

Decision decisionOfItem(const Json& item) {
  const Json* mark = item.find("mark");
  const Decision decision =
      mark != nullptr && mark->as<std::string>() != nullptr ? decisionNamed(*mark->as<std::string>()) : Decision::None;
  if (decision == Decision::None && mark != nullptr && !mark->isNull())
    throw Error(ErrorKind::Format, "a mark is \"keep\", \"drop\" or null, and not " + printableUpTo(mark->dump(), 40));
  return decision;
}

}  // namespace

Json exportedMarks(const EpisodeTable& table, const Job& job) {
  if (!table.review().warning().empty()) throw Error(ErrorKind::Format, table.review().warning());
  const EpisodeSet& all = table.all();
  const auto marks = table.review().marks();
  EpisodeIdentifier identifier(all.steps, all.episodes);
  Json::Array listed;
  for (const auto& [place, mark] : *marks) {
    job.checkpoint();
    const Episode episode = all.episodes[place];
    EpisodeIdentity identity = identifier.identify(place);
    identity.isFragment = all.joined.isJoined() && !all.joinsById;
    Json& item = listed.emplace_back(
        Json::Object{{"episode", static_cast<std::int64_t>(place)},
                     {"start", identity.start.size() == 1 ? Json(identity.start[0]) : Json(identity.start)},
                     {"length", episode.length},
                     {"return", episode.totalReturn},
                     {"mark", mark.decision == Decision::None ? Json() : decisionWord(mark.decision)},
                     {"note", mark.note}});
    if (const std::string name = groupNameOf(all, episode); !name.empty()) item.add("name", name);
    item.add("identity", toJson(identity));
  }
  return Json::Object{{"version", kExportVersion}, {"dataset", all.dataset.path}, {"episodes", std::move(listed)}};
}

ImportedMarks importExportedMarks(const EpisodeTable& table, const Json& exported, const Job& job) {
  if (exported.wholeNumber("version") > kExportVersion)
    throw Error(ErrorKind::Unsupported, "these marks are from a later tdscope");
  const auto* listed = exported.get<Json::Array>("episodes");
  if (listed == nullptr)
    throw Error(ErrorKind::Format, "these are no exported marks: they have no list of \"episodes\"");

  ImportedMarks imported;
  const auto leaveOut = [&](const Json& item) {
    const auto* name = item.get<std::string>("name");
    imported.unmatched.push_back(
        name != nullptr ? printableUpTo(*name, 60)
                        : fmt::format("episode {}", item.wholeNumber("episode").value_or(&item - listed->data())));
  };
  EpisodeLocator locator(table.all());
  Marks marks;
  std::vector<const Json*> items;
  for (const Json& item : *listed) {
    job.checkpoint();
    const Json* given = item.find("identity");
    const auto identity = given != nullptr ? identityFromJson(*given) : locator.identityOf(item);
    const Decision decision = decisionOfItem(item);
    if (!identity) {
      leaveOut(item);
      continue;
    }
    marks.push_back(
        {*identity, decision, item.get<std::string>("note") != nullptr ? *item.get<std::string>("note") : ""});
    items.push_back(&item);
  }
  for (const std::size_t mark : table.review().adopt(marks, job)) leaveOut(*items[mark]);
  imported.count = std::ssize(*listed) - std::ssize(imported.unmatched);
  imported.counts = table.counts();
  return imported;
}

}  // namespace tdscope
