#include <fmt/format.h>

#include <array>
#include <future>

#include "core/base/text.h"
#include "core/operations/listing.h"
#include "core/operations/questions.h"
#include "core/operations/text_table.h"
#include "core/vocabulary/requests/entries.h"
#include "core/vocabulary/requests/summaries.h"
#include "core/vocabulary/results/statistics_text.h"

namespace tdscope {

namespace {

struct Statistic {
  const char* name;
  Json (*of)(const Statistics& stats);
};

constexpr std::array kStatistics{
    Statistic{"count", [](const Statistics& all) { return Json(all.count); }},
    Statistic{"nan", [](const Statistics& all) { return Json(all.nan); }},
    Statistic{"inf", [](const Statistics& all) { return Json(all.inf); }},
    Statistic{"zeros", [](const Statistics& all) { return Json(all.zeros); }},
    Statistic{"min", [](const Statistics& all) { return all.finite ? toJson(all.finite->min) : Json(); }},
    Statistic{"max", [](const Statistics& all) { return all.finite ? toJson(all.finite->max) : Json(); }},
    Statistic{"mean", [](const Statistics& all) { return all.finite ? Json(all.finite->mean) : Json(); }},
    Statistic{"std", [](const Statistics& all) { return all.finite ? Json(all.finite->std) : Json(); }},
    Statistic{"norm", [](const Statistics& all) { return all.finite ? Json(all.norm()) : Json(); }},
};

/// The profiles of the leaves under a selection, beside the catalog of all its entries.
class ProfiledTree {
 public:
  ProfiledTree(const Snapshot& dataset, const ProfileRequest& request, bool withContent, const Job& job)
      : m_request(request) {
    // Across a link, the small question travels while the scan runs.
    auto listing = std::async(dataset.isRemote() ? std::launch::async : std::launch::deferred, [&] {
      return dataset.ask(CatalogRequest{request.selection, {.withContent = withContent}});
    });
    std::vector<LeafProfile> leaves;
    if (request.options.isPlain()) {  // which the caches may answer
      for (ScannedLeaf& leaf : dataset.ask(LeafScanRequest{request.selection, true}, job))
        leaves.push_back(
            {.place = leaf.place, .whole = {leaf.distribution.statistics}, .error = std::move(leaf.error)});
    } else {
      leaves = dataset.ask(request, job);
    }
    m_catalog = listing.get();
    std::vector<std::size_t> entryOf;
    for (std::size_t entry = 0; entry < m_catalog.entries.size(); ++entry) {
      if (!m_catalog.entries[entry].isDict()) entryOf.push_back(entry);
    }
    m_leaves.resize(m_catalog.entries.size());
    for (LeafProfile& leaf : leaves) m_leaves[entryOf.at(leaf.place)] = std::move(leaf);
  }

  /// False if any entry is damaged. `areErrorsShown` if the answer makes those plain by itself.
  bool tellOfGaps(FrontEnd& frontEnd, bool areErrorsShown) const {
    // Python raises the error of a lone leaf.
    const auto kind = m_catalog.entries[0].isDict() ? FrontEnd::Message::Omission : FrontEnd::Message::Progress;
    bool isWhole = true;
    for (std::size_t entry = 0; entry < m_leaves.size(); ++entry) {
      isWhole = isWhole && errorAt(entry).empty();
      if (!errorAt(entry).empty() && !areErrorsShown) frontEnd.tell(kind, "not scanned: " + errorAt(entry));
      if (m_leaves[entry] && !m_leaves[entry]->skipped.empty())
        frontEnd.tell(kind, "skipped " + formatKey(keyAt(entry)) + ": " + m_leaves[entry]->skipped);
    }
    return isWhole;
  }

  /// `hasColumns` gives the channels as one list for each statistic, which is far less to make.
  [[nodiscard]] Json json(bool hasColumns) const {
    Json::Array nodes;
    for (std::size_t entry = 0; entry < m_leaves.size(); ++entry) {
      const auto& leaf = m_leaves[entry];
      const bool hasFailed = leaf && !leaf->error.empty();
      Json& node = nodes.emplace_back(hasFailed ? damagedJson(keyAt(entry), leaf->error)
                                                : nodeJson(m_catalog, entry, m_request.selection.key));
      if (leaf && !leaf->skipped.empty()) node.add("skipped", leaf->skipped);
      if (!isProfiled(entry)) continue;
      node.add("stats", jsonOf(leaf->whole));
      if (m_request.options.axis) node.add("channels", hasColumns ? columnsOf(leaf->channels) : rowsOf(leaf->channels));
    }
    return std::move(Json().add("nodes", std::move(nodes)));
  }

  /// With a row for each leaf, and then one for each of its channels.
  [[nodiscard]] Table table() const {
    struct Row {
      std::size_t entry;
      Json channel;
      const Profile* profile;
    };
    const auto rows = std::make_shared<std::vector<Row>>();
    for (std::size_t entry = 0; entry < m_leaves.size(); ++entry) {
      if (!isProfiled(entry)) continue;
      rows->push_back({entry, "all", &m_leaves[entry]->whole});
      std::int64_t number = 0;
      for (const Profile& channel : m_leaves[entry]->channels) rows->push_back({entry, number++, &channel});
    }
    Table all({}, rows->size());
    all.add("key", [this, rows](std::size_t i) { return formatKey(keyAt((*rows)[i].entry)); });
    all.add("channel", [rows](std::size_t i) { return (*rows)[i].channel; });
    addProfileColumns(
        all, [rows](std::size_t i) { return (*rows)[i].profile; }, m_request.options.quantiles);
    return all;
  }

  /// With a row for each leaf, whether it could be read or not.
  [[nodiscard]] std::string overview() const {
    TextTable all("llrrrrrrrr", {"KEY", "DTYPE", "COUNT", "MIN", "MAX", "MEAN", "STD", "ZEROS", "NAN", "INF"});
    all.addInParallel(m_leaves.size(), [&](std::size_t entry, TextTable& text) {
      const std::string key = formatKey(keyAt(entry));
      if (!errorAt(entry).empty()) {
        text.addRow({key, "damaged", errorAt(entry)});
      } else if (m_leaves[entry]) {
        const Statistics& stats = m_leaves[entry]->whole.statistics;
        std::vector<std::string> row{key, std::string(m_catalog.entries[entry].typeText()), formatCount(stats.count)};
        std::ranges::copy(finiteTexts(stats, 6, "-"), std::back_inserter(row));
        row.insert(row.end(), {formatCount(stats.zeros), formatCount(stats.nan), formatCount(stats.inf)});
        text.addRow(row);
      } else if (m_catalog.detailsOf(entry).holdsTensorData) {
        text.addRow({key, "opaque", m_catalog.detailsOf(entry).text});
      }
    });
    return all.render();
  }

 private:
  [[nodiscard]] Key keyAt(std::size_t entry) const { return joinKeys(m_request.selection.key, m_catalog.keyOf(entry)); }
  /// A leaf that fails while it is read is damaged too.
  [[nodiscard]] std::string errorAt(std::size_t entry) const {
    if (m_catalog.entries[entry].kind == NodeKind::Damaged) return m_catalog.detailsOf(entry).text;
    return m_leaves[entry] ? m_leaves[entry]->error : "";
  }
  [[nodiscard]] bool isProfiled(std::size_t entry) const {
    return m_leaves[entry] && m_leaves[entry]->error.empty() && m_leaves[entry]->skipped.empty();
  }

  [[nodiscard]] Json jsonOf(const Profile& profile) const {
    Json json;
    for (const auto& [name, of] : kStatistics) json.add(name, of(profile.statistics));
    if (!m_request.options.quantiles.empty()) json.add("quantiles", quantilesOf(profile));
    return json;
  }
  [[nodiscard]] Json quantilesOf(const Profile& profile) const {
    return profile.quantiles.empty() ? Json(Json::Array(m_request.options.quantiles.size())) : Json(profile.quantiles);
  }
  [[nodiscard]] Json rowsOf(const std::vector<Profile>& channels) const {
    return listOf(channels, [&](const Profile& channel) { return jsonOf(channel); });
  }
  [[nodiscard]] Json columnsOf(const std::vector<Profile>& channels) const {
    Json columns;
    for (const Statistic& each : kStatistics)
      columns.add(each.name, listOf(channels, [&](const Profile& channel) { return each.of(channel.statistics); }));
    if (!m_request.options.quantiles.empty())
      columns.add("quantiles", listOf(channels, [&](const Profile& channel) { return quantilesOf(channel); }));
    return columns;
  }
  [[nodiscard]] static Json listOf(const std::vector<Profile>& channels, FunctionRef<Json(const Profile&)> itemOf) {
    Json::Array items;
    items.reserve(channels.size());
    for (const Profile& channel : channels) items.push_back(itemOf(channel));
    return items;
  }

  ProfileRequest m_request;
  Catalog m_catalog;
  std::vector<std::optional<LeafProfile>> m_leaves;  // for each entry
};

class StatsOperation final : public Operation {
 public:
  explicit StatsOperation(ProfileOptions options = {}) : m_options(std::move(options)) {}

  void declare(Options& options) override {
    options.add("axis", m_options.axis, "Also for each position along this axis; -1 is the last");
    options.add("quantiles", m_options.quantiles, "Also these exact quantiles, such as 0.01,0.5,0.99 or 1%,99%");
    options.add("mask", m_options.mask, "Count only the values where this expression is true");
  }

  ExitStatus run(const Target& target, FrontEnd& frontEnd, const Job& job) override {
    const FrontEnd::Form form = frontEnd.form();
    const ProfiledTree tree(target.dataset(), {target.scope.selection, m_options}, form == FrontEnd::Form::Json, job);
    const bool hasOverview = m_options.isPlain() && (form == FrontEnd::Form::Text || form == FrontEnd::Form::Json);
    const bool isWhole = tree.tellOfGaps(frontEnd, hasOverview);
    Answer answer{[&] { return tree.json(form == FrontEnd::Form::Python); }};
    if (form != FrontEnd::Form::Python) answer.table = tree.table();
    if (hasOverview) answer.text = [&](Answer::Print print) { print(tree.overview()); };
    frontEnd.present(answer);
    return isWhole ? ExitStatus::Done : ExitStatus::Findings;
  }

 private:
  ProfileOptions m_options;
};

}  // namespace

extern const OperationInfo kStatsOperation{
    .name = "stats",
    .summary = "Count, min, max, mean, spread, zeros, NaN and infinity of each leaf",
    .example = "stats buffer",
    .make = makeOperation<StatsOperation>,
    .activity = "Scanning",
    .takes = Takes::Selection,
    .hasTable = true,
    .scans = true};

void addProfileColumns(Table& table, const std::function<const Profile*(std::size_t)>& profileAt,
                       const std::vector<double>& quantiles) {
  for (const Statistic& statistic : kStatistics) {
    table.add(statistic.name, [profileAt, &statistic](std::size_t row) {
      return profileAt(row) != nullptr ? statistic.of(profileAt(row)->statistics) : Json();
    });
  }
  for (std::size_t i = 0; i < quantiles.size(); ++i) {
    table.add(fmt::format("q{}", quantiles[i]), [profileAt, i](std::size_t row) {
      return profileAt(row) != nullptr && i < profileAt(row)->quantiles.size() ? Json(profileAt(row)->quantiles[i])
                                                                               : Json();
    });
  }
}

Reproduction reproduce(const Snapshot& dataset, const ProfileRequest& request) {
  return reproduce(kStatsOperation, StatsOperation(request.options), {{dataset}, {request.selection}});
}

}  // namespace tdscope
