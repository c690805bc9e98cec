#include "core/check/check.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "core/analysis/statistics.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/dict/leaf_scan.h"
#include "core/episodes/layouts/as_steps.h"
#include "core/expression/computed.h"
#include "core/search/true_groups.h"

namespace tdscope {
namespace {

/// TorchRL's flags at the root describe the state before the action, and are normally all false.
bool isRootFlag(const Dataset& steps, const Key& key) {
  const std::string& name = key.back();
  return (name == "done" || name == "terminated" || name == "truncated") && std::ranges::count(key, "next") == 0 &&
         steps.root.find({"next"}) != nullptr;
}

/// What shows only once its episodes are laid side by side.
void addDamageOf(const Dataset& timeline, Problems& problems) {
  std::set<std::string> known;
  for (const Problem& problem : problems) known.insert(problem.message);
  forEachNode(timeline.root, {}, [&](const Key& key, const Node& node) {
    const auto* damaged = node.as<Damaged>();
    if (damaged != nullptr && !known.contains(damaged->error))
      problems.push_back({key, Severity::Error, damaged->error});
  });
  if (!timeline.layout.guess.empty()) problems.push_back({{}, Severity::Note, timeline.layout.guess});
}

std::int64_t countNansIn(const Json& json) {
  if (const auto* number = json.as<double>()) return std::isnan(*number) ? 1 : 0;
  std::int64_t count = 0;
  if (const auto* items = json.as<Json::Array>()) {
    for (const Json& item : *items) count += countNansIn(item);
  }
  return count;
}

/// A list of Python's floats is data like any array. A lone NaN is as likely a metric that has no value yet.
void checkPlainNumbers(const Dataset& dataset, Problems& problems) {
  forEachNode(resolve(dataset, *inStoredOrder(dataset, {})), {}, [&](const Key& key, const Node& node) {
    const auto* value = node.as<Value>();
    const std::int64_t count = value != nullptr ? countNansIn(*value->json) : 0;
    if (count == 0) return;
    const bool isInList =
        value->json->as<Json::Array>() != nullptr || key.back().find_first_not_of("0123456789") == std::string::npos;
    problems.push_back({key, isInList ? Severity::Error : Severity::Note,
                        formatCount(count, "NaN", "NaNs") + " among Python's floats"});
  });
}

void verifyFiles(const Dataset& dataset, const Job& job, Problems& problems) {
  std::vector<std::string> failures(dataset.verifications.size());
  const std::vector<Leaf> leaves = failures.empty() ? std::vector<Leaf>() : storedLeavesOf(dataset);
  parallelFor(failures.size(), [&](std::size_t i) {
    try {
      dataset.verifications[i].run(leaves, job.part(0, 1));
    } catch (const Error& error) {
      failures[i] = error.what();
    }
  });
  for (std::size_t i = 0; i < failures.size(); ++i) {
    if (!failures[i].empty()) problems.push_back({dataset.verifications[i].key, Severity::Error, failures[i]});
  }
}

/// Returns whether every value is zero.
bool checkLeaf(const Dataset& dataset, const Dataset* timeline, const Leaf& leaf, const Job& job, Problems& problems) {
  const auto report = [&](Severity severity, const Tensor& truths, std::string_view one, std::string_view many) {
    const TrueGroups found = findTrueGroups(truths, 1, 1, job.part(0, 1));
    if (found.count == 0) return;  // a running job has written over it since
    Shape index = unravel(found.first[0], truths.shape());
    if (!index.empty() && dataset.root.at(leaf.key).as<Tensor>() != nullptr)
      index[0] = rowNumberOf(dataset, leaf.key, index[0]);
    problems.push_back({leaf.key, severity,
                        fmt::format("{}, first at {}", formatCount(found.count, one, many), formatShape(index)),
                        index});
  };
  const auto asBytes = [](const Tensor& values) { return Tensor(values.source(), DType::UInt8, values.layout()); };
  const bool isBool = leaf.values.dtype() == DType::Bool;
  const Statistics stats = computeStatistics(isBool ? asBytes(leaf.values) : leaf.values, job);
  const Tensor ordered = resolveValues(dataset, inTimeOrder(dataset, leaf.key));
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
  std::vector<Leaf> leaves = leavesOf(resolve(dataset, *inStoredOrder(dataset, {})));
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
  if (timeline) addDamageOf(*timeline, problems);
  if (!timeline || !timeline->layout.holdsPlainNumbers) checkPlainNumbers(dataset, problems);
  ScanBranches branches(job);
  branches.run(job.part(1, 2), [&](const Job& share) {
    const bool judgesTimeline = timeline && timeline->layout.holdsPlainNumbers;
    checkValues(judgesTimeline ? *timeline : dataset, timeline ? &*timeline : nullptr, share, problems);
  });
  branches.run(job.part(1, 2), [&](const Job& share) {
    checkSteps(timeline ? *timeline : dataset, branches.haveAllEnded(), share, problems);
  });
  branches.finish();
  verifyFiles(dataset, job, problems);
  groupNotes(problems);
  std::ranges::stable_sort(problems, {}, &Problem::severity);
  return problems;
}

}  // namespace tdscope
