#include <fmt/core.h>

#include <variant>

#include "app/cli/node_output.h"
#include "app/cli/target.h"
#include "app/cli/text_table.h"
#include "core/analysis/statistics.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/dict/leaf_scan.h"
#include "core/query/node_text.h"
#include "core/query/statistics_text.h"

namespace tdscope::cli {
namespace {

/// A leaf that fails while it is read is damaged too.
using Scanned = std::variant<Statistics, Damaged>;

Json statisticsJson(const Statistics& stats) {
  Json json = Json::Object{{"count", stats.count}, {"nan", stats.nan}, {"inf", stats.inf}, {"zeros", stats.zeros}};
  if (!stats.finite) return json.add("min", {}).add("max", {}).add("mean", {}).add("std", {});
  return json.add("min", toJson(stats.finite->min))
      .add("max", toJson(stats.finite->max))
      .add("mean", stats.finite->mean)
      .add("std", stats.finite->std);
}

std::vector<std::string> statisticsRow(const Key& key, const Node& node, const Statistics& stats) {
  std::vector<std::string> row{formatKey(key), std::string(dtypeName(node.values()->dtype())),
                               formatCount(stats.count)};
  std::ranges::copy(finiteTexts(stats, 6, "-"), std::back_inserter(row));
  row.insert(row.end(), {formatCount(stats.zeros), formatCount(stats.nan), formatCount(stats.inf)});
  return row;
}

std::vector<Scanned> scanAll(const std::vector<Leaf>& leaves, const Job& job) {
  std::vector<Scanned> results(leaves.size());
  scanLeaves(leaves, job, [&](std::size_t i, const Job& part) {
    try {
      results[i] = computeStatistics(leaves[i].values, part);
    } catch (const Error& error) {
      results[i] = Damaged{error.what()};
    }
  });
  return results;
}

class StatsCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    m_target.declarePath(arguments);
    m_target.declareKey(arguments);
  }

  ExitStatus run(Console& console) override {
    const OpenedTarget target = m_target.open(console);
    const Node top = resolve(*target.dataset, target.scope.selection);
    std::vector<Leaf> leaves;
    forEachListedNode(top, {}, [&](const Key& key, const Node& node) {
      if (node.values() != nullptr) leaves.push_back({key, *node.values()});
    });
    const std::vector<Scanned> results = scanAll(leaves, console.job("Scanning"));

    Json::Array nodes;
    TextTable table("llrrrrrrrr", {"KEY", "DTYPE", "COUNT", "MIN", "MAX", "MEAN", "STD", "ZEROS", "NAN", "INF"});
    ExitStatus status = ExitStatus::Done;
    auto next = results.begin();
    forEachListedNode(top, target.scope.selection.key, [&](const Key& key, const Node& node) {
      const Scanned* scanned = node.values() != nullptr ? &*next++ : nullptr;
      if (const Damaged* damaged = scanned != nullptr ? std::get_if<Damaged>(scanned) : node.as<Damaged>()) {
        status = ExitStatus::Findings;
        nodes.push_back(nodeJson(key, *damaged));
        table.addRow({formatKey(key), "damaged", damaged->error});
        return;
      }
      nodes.push_back(nodeJson(key, node));
      if (const auto* opaque = node.as<Opaque>(); opaque != nullptr && opaque->holdsTensorData)
        table.addRow({formatKey(key), "opaque", opaque->description});
      if (scanned == nullptr) return;
      nodes.back().add("stats", statisticsJson(std::get<Statistics>(*scanned)));
      table.addRow(statisticsRow(key, node, std::get<Statistics>(*scanned)));
    });
    if (console.wantsJson()) {
      console.printJson(std::move(Json().add("nodes", std::move(nodes))));
    } else {
      console.print(table.render());
    }
    if (!console.wantsJson() && !target.scope.selection.filledOnly &&
        !filledIndex(*target.dataset, target.scope.selection.key).empty()) {
      console.tell(describeRows(*target.dataset) + "; --filled leaves out the rest");
    }
    return status;
  }

 private:
  Target m_target;
};

}  // namespace

const CommandInfo kStatsCommand{"stats", "Count, min, max, mean, spread, zeros, NaN and infinity of each leaf",
                                "stats buffer --filled", makeCommand<StatsCommand>};

}  // namespace tdscope::cli
