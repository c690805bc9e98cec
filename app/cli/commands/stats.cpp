#include <fmt/format.h>

#include <future>
#include <variant>

#include "app/answers/results.h"
#include "app/answers/text_table.h"
#include "app/cli/target.h"
#include "core/base/text.h"
#include "core/vocabulary/requests/summaries.h"
#include "core/vocabulary/statistics_text.h"

namespace tdscope::cli {
namespace {

std::vector<std::string> statisticsRow(const Key& key, const CatalogEntry& entry, const Statistics& stats) {
  std::vector<std::string> row{formatKey(key), std::string(entry.typeText()), formatCount(stats.count)};
  std::ranges::copy(finiteTexts(stats, 6, "-"), std::back_inserter(row));
  row.insert(row.end(), {formatCount(stats.zeros), formatCount(stats.nan), formatCount(stats.inf)});
  return row;
}

bool countsUnfilledRows(const Snapshot& dataset, const Selection& selection) {
  if (selection.filledOnly || !hasUnfilledRows(dataset.rows, dataset.batchSize)) return false;
  return dataset.ask(DescribeRequest{{selection.key}}).tableRows.linked;
}

class StatsCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    m_target.declarePath(arguments);
    m_target.declareKey(arguments);
  }

  ExitStatus run(Console& console, Machines& machines) override {
    const OpenedTarget target = m_target.open(console, machines);
    const Snapshot& dataset = target.dataset;
    const Selection& selection = target.scope.selection;
    // Across a link, the small questions travel while the scan runs.
    const std::launch when = dataset.isRemote() ? std::launch::async : std::launch::deferred;
    auto listing = std::async(when, [&] {
      return dataset.ask(CatalogRequest{selection, {.withContent = console.wantsJson()}});
    });
    auto hasUnfilled = std::async(when, [&] { return !console.wantsJson() && countsUnfilledRows(dataset, selection); });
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
    if (hasUnfilled.get())
      console.tell(describeRows(dataset.rows, dataset.batchSize) + "; --filled leaves out the rest");
    return status;
  }

 private:
  Target m_target;
};

}  // namespace

const CommandInfo kStatsCommand{"stats", "Count, min, max, mean, spread, zeros, NaN and infinity of each leaf",
                                "stats buffer --filled", makeCommand<StatsCommand>};

}  // namespace tdscope::cli
