#include "core/inspect/check.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/analysis/statistics.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/dict/leaf_scan.h"
#include "core/expression/computed.h"
#include "core/formats/layouts/as_steps.h"
#include "core/inspect/truths.h"

namespace tdscope {
namespace {

/// TorchRL's flags at the root describe the state before the action, and are normally all false.
bool isRootFlag(const Dataset& steps, const Key& key) {
  const std::string& name = key.back();
  return (name == "done" || name == "terminated" || name == "truncated") && std::ranges::count(key, "next") == 0 &&
         steps.root.find({"next"}) != nullptr;
}

/// The index that leaves out the unfilled rows of a stored leaf, where only its timeline knows of them.
Index filledOfTimeline(const Dataset* timeline, const Leaf& leaf) {
  const bool applies = timeline != nullptr && hasUnfilledRows(timeline->rows, timeline->dict().batchSize()) &&
                       isWithin(leaf.key, timeline->layout.home) &&
                       leaf.values.startsWith(timeline->dict().batchSize());
  return applies ? Index{Slice{0, timeline->rows.filledRows}} : Index();
}

/// Returns whether every value is zero.
bool checkLeaf(const Dataset& dataset, const Dataset* timeline, const Leaf& whole, const Job& job, Problems& problems) {
  const Index filled = filledOfTimeline(timeline, whole);
  const Leaf leaf{whole.key, whole.values[filled]};
  if (leaf.values.elementCount() == 0) return false;
  const Selection inOrder{leaf.key, formatIndex(filled), true, true};
  const auto report = [&](Severity severity, const Tensor& truths, std::string_view one, std::string_view many) {
    const TrueGroups found = findTrueGroups(truths, 1, 1, job.part(0, 1));
    if (found.count == 0) return;  // a running job has written over it since
    Shape index = unravel(found.first[0], truths.shape());
    if (!index.empty() && dataset.root.at(leaf.key).as<Tensor>() != nullptr)
      index[0] = ringOf(dataset, inOrder).storedRow(index[0]);
    problems.push_back({leaf.key, severity,
                        fmt::format("{}, first at {}", formatCount(found.count, one, many), formatShape(index)),
                        index});
  };
  const auto asBytes = [](const Tensor& values) { return Tensor(values.source(), DType::UInt8, values.layout()); };
  const bool isBool = leaf.values.dtype() == DType::Bool;
  const Statistics stats = computeStatistics(isBool ? asBytes(leaf.values) : leaf.values, job);
  const Tensor ordered = resolveValues(dataset, inOrder);
  if (stats.nan > 0) report(Severity::Error, computed(Unary::IsNan, ordered), "NaN", "NaNs");
  if (stats.inf > 0) report(Severity::Warning, computed(Unary::IsInf, ordered), "infinite value", "infinite values");
  if (isBool && toDouble(stats.finite->max) > 1)
    report(Severity::Error, computed(Binary::Greater, asBytes(ordered), 1), "bool that is neither 0 nor 1",
           "bools that are neither 0 nor 1");
  const bool isNormal = stats.zeros == stats.count && isRootFlag(timeline != nullptr ? *timeline : dataset, leaf.key);
  if (stats.count > 1 && stats.nan + stats.inf == 0 && stats.finite->min == stats.finite->max && !isNormal)
    problems.push_back({leaf.key, Severity::Note, "every value is " + formatBriefly(stats.finite->min)});
  return stats.zeros == stats.count;
}

}  // namespace

void checkValues(const Dataset& dataset, const Dataset* timeline, const Job& job, Problems& problems) {
  std::vector<Leaf> leaves = leavesOf(resolve(dataset, {.filledOnly = true}));
  std::erase_if(leaves, [](const Leaf& leaf) {
    return leaf.values.elementCount() == 0 || leaf.values.storage().kind == StorageKind::None;
  });
  if (leaves.empty() && totalsOf(dataset.root).leaves > 0)
    problems.push_back({{}, Severity::Note, "no value was checked, since its leaves hold none in any filled row"});
  std::vector<Problems> each(leaves.size());
  std::vector<std::uint8_t> isZero(leaves.size());
  scanLeaves(leaves, job, [&](std::size_t i, const Job& part) {
    try {
      isZero[i] = checkLeaf(dataset, timeline, leaves[i], part, each[i]) ? 1 : 0;
    } catch (const Error& error) {
      each[i].push_back({leaves[i].key, Severity::Error, error.what()});
    }
  });
  for (const Problems& some : each) problems.insert(problems.end(), some.begin(), some.end());
  if (!leaves.empty() && std::ranges::count(isZero, 0) == 0)
    problems.push_back({{}, Severity::Warning, "every value of every leaf is zero"});
}

Problems checkDataset(const Dataset& dataset, const Job& job) {
  Problems problems;
  checkStructure(dataset, problems);
  std::optional<Dataset> timeline;
  try {
    timeline = timelineOf(dataset);
  } catch (const Error& error) {
    problems.push_back({{}, Severity::Error, std::string("the steps cannot be checked: ") + error.what()});
  }
  ScanBranches branches(job);
  branches.run(job.part(1, 2),
               [&](const Job& share) { checkValues(dataset, timeline ? &*timeline : nullptr, share, problems); });
  branches.run(job.part(1, 2), [&](const Job& share) {
    checkSteps(timeline ? *timeline : dataset, branches.haveAllEnded(), share, problems);
  });
  branches.finish();
  std::ranges::stable_sort(problems, {}, &Problem::severity);
  return problems;
}

}  // namespace tdscope
