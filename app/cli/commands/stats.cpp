#include <fmt/format.h>

#include <future>
#include <variant>

#include "app/answers/results.h"
#include "app/answers/text_table.h"
#include "app/cli/sheet_output.h"
#include "app/cli/target.h"
#include "core/base/text.h"
#include "core/vocabulary/requests/summaries.h"
#include "core/vocabulary/results/statistics_text.h"

namespace tdscope::cli {
namespace {

std::vector<std::string> statisticsRow(const Key& key, const CatalogEntry& entry, const Statistics& stats) {
  std::vector<std::string> row{formatKey(key), std::string(entry.typeText()), formatCount(stats.count)};
  std::ranges::copy(finiteTexts(stats, 6, "-"), std::back_inserter(row));
  row.insert(row.end(), {formatCount(stats.zeros), formatCount(stats.nan), formatCount(stats.inf)});
  return row;
}

/// With a row for each leaf, and then one for each of its channels.
ExitStatus printProfiles(Console& console, const Snapshot& dataset, const ProfileRequest& request) {
  const ProfileOptions& options = request.options;
  const std::vector<LeafProfile> leaves = dataset.ask(request, console.job("Scanning"));
  const Catalog catalog = dataset.ask(CatalogRequest{request.selection, {.withContent = console.wantsJson()}});
  const auto keyAt = [&](std::size_t entry) {
    return formatKey(joinKeys(request.selection.key, catalog.keyOf(entry)));
  };
  ExitStatus status = ExitStatus::Done;
  const auto complain = [&](const std::string& error) {
    console.tell(error);
    status = ExitStatus::Findings;
  };
  for (std::size_t entry = 0; entry < catalog.entries.size(); ++entry) {
    if (catalog.entries[entry].kind == NodeKind::Damaged) complain(catalog.detailsOf(entry).text);
  }
  Sheet sheet{withProfileTitles({"key", "channel"}, options.quantiles)};
  const std::vector<std::size_t> entryOf = entriesByPlace(catalog);
  for (const LeafProfile& leaf : leaves) {
    const std::string key = keyAt(entryOf.at(leaf.place));
    if (!leaf.error.empty()) complain(leaf.error);
    if (!leaf.skipped.empty()) console.tell("skipped " + key + ": " + leaf.skipped);
    if (!leaf.error.empty() || !leaf.skipped.empty() || console.wantsJson()) continue;
    sheet.rows.push_back(withProfileCells({key, "all"}, leaf.whole));
    for (std::size_t i = 0; i < leaf.channels.size(); ++i)
      sheet.rows.push_back(withProfileCells({key, static_cast<std::int64_t>(i)}, leaf.channels[i]));
  }
  if (console.wantsJson()) {
    console.printJson(profilesJson(catalog, request.selection.key, leaves, options));
    return status;
  }
  printSheet(console, sheet);

  return status;
}

class StatsCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    m_target.declarePath(arguments);
    m_target.declareKey(arguments);
    arguments.optional("--axis", m_axis, "Also for each position along this axis; -1 is the last");
    arguments.optional("--quantiles", m_quantiles, "Also these exact quantiles, such as 0.01,0.5,0.99");
    arguments.optional("--mask", m_mask, "Count only the values where this expression is true");
  }

  ExitStatus run(Console& console, Machines& machines) override {
    const ProfileOptions options{m_axis ? std::optional(parseInteger(*m_axis, "--axis")) : std::nullopt,
                                 parseQuantiles(m_quantiles.value_or("")), m_mask.value_or("")};
    const OpenedTarget target = m_target.open(console, machines);
    const Snapshot& dataset = target.dataset;
    const Selection& selection = target.scope.selection;
    if (!options.isPlain() || console.wantsCsv()) return printProfiles(console, dataset, {selection, options});
    // Across a link, the small question travels while the scan runs.
    const std::launch when = dataset.isRemote() ? std::launch::async : std::launch::deferred;
    auto listing = std::async(when, [&] {
      return dataset.ask(CatalogRequest{selection, {.withContent = console.wantsJson()}});
    });

    std::vector<ScannedLeaf> leaves = dataset.ask(LeafScanRequest{selection, true}, console.job("Scanning"));
    const Catalog catalog = listing.get();
    const auto results = scansByEntry(catalog, std::move(leaves));

    TextTable table("llrrrrrrrr", {"KEY", "DTYPE", "COUNT", "MIN", "MAX", "MEAN", "STD", "ZEROS", "NAN", "INF"});
    ExitStatus status = ExitStatus::Done;
    for (std::size_t place = 0; place < catalog.entries.size(); ++place) {
      const CatalogEntry& entry = catalog.entries[place];
      const EntryDetails& details = catalog.detailsOf(place);
      const Key key = joinKeys(selection.key, catalog.keyOf(place));
      const std::optional<ScannedLeaf>& scanned = results[place];
      // A leaf that fails while it is read is damaged too.
      if (entry.kind == NodeKind::Damaged || (scanned && !scanned->error.empty())) {
        const std::string& error = scanned ? scanned->error : details.text;
        status = ExitStatus::Findings;
        table.addRow({formatKey(key), "damaged", error});
        continue;
      }
      if (details.holdsTensorData) table.addRow({formatKey(key), "opaque", details.text});
      if (!scanned) continue;
      table.addRow(statisticsRow(key, entry, scanned->distribution.statistics));
    }
    if (console.wantsJson()) {
      console.printJson(scanJson(catalog, selection.key, results));
    } else {
      console.print(table.render());
    }

    return status;
  }

 private:
  Target m_target;
  std::optional<std::string> m_axis;
  std::optional<std::string> m_quantiles;
  std::optional<std::string> m_mask;
};

}  // namespace

const CommandInfo kStatsCommand{"stats",        "Count, min, max, mean, spread, zeros, NaN and infinity of each leaf",
                                "stats buffer", makeCommand<StatsCommand>,
                                true,           true};

}  // namespace tdscope::cli
