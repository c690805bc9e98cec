#include "core/check/check.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/text.h"

namespace tdscope {

namespace {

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

}  // namespace

DatasetCheck::DatasetCheck(ScanContext& context) : m_context(context) {
  checkStructure(context.dataset(), m_problems);
  try {
    if (const auto& timeline = context.get(DatasetTimeline())) m_timeline = &*timeline;
  } catch (const Error& error) {
    m_problems.push_back({{}, Severity::Error, std::string("the steps cannot be checked: ") + error.what()});
  }
  if (m_timeline != nullptr) addDamageOf(*m_timeline, m_problems);
  if (m_timeline == nullptr || !m_timeline->layout.holdsPlainNumbers) checkPlainNumbers(context.dataset(), m_problems);
}

void DatasetCheck::addScans(const Scans& scans) {
  m_values.emplace(scans.part(1, 2), m_timeline);
  m_steps.emplace(scans.part(1, 2), StepsInput{m_timeline != nullptr});
}

Problems DatasetCheck::finish() {
  const Job& job = m_context.job();
  m_values->appendTo(m_problems);
  if (countOf(m_problems, Severity::Error) > 0)
    runScans(m_context, job.part(0, 1), [&](const Scans& scans) { m_steps->explainNans(scans, m_problems); });
  m_steps->appendTo(m_problems);
  verifyFiles(m_context.dataset(), job, m_problems);
  groupNotes(m_problems);
  std::ranges::stable_sort(m_problems, {}, &Problem::severity);
  return std::move(m_problems);
}

Problems checkDataset(const Dataset& dataset, const Job& job) {
  ScanContext context(dataset, job);
  DatasetCheck check(context);
  runScans(context, job, [&](const Scans& scans) { check.addScans(scans); });
  return check.finish();
}

}  // namespace tdscope
