#include "core/views/prepare.h"

#include "core/analysis/sample_values.h"
#include "core/analysis/summary.h"
#include "core/dict/leaf_scan.h"
#include "core/episodes/finder/episode_scan.h"
#include "core/episodes/layouts/as_steps.h"
#include "core/views/plots/grid_query.h"
#include "core/views/plots/histogram_query.h"
#include "core/views/plots/range_query.h"
#include "core/views/statistics/summary_query.h"
#include "core/views/subject.h"

namespace tdscope {
namespace {

template <typename Result>
void keepPrepared(const KeptName& name, const Result& result, const Job& job) {
  KeptScans* kept = job.scans().kept;
  if (kept != nullptr && kept->startKeeping(name, true)) kept->keep(name, serialised(result));
}

void prepareLeaf(const Dataset& dataset, const Key& key, const Job& job) {
  const Selection whole{key};
  const CachedView view = CachedView::inAnyOrder(dataset, whole);
  const Tensor matrix = asMatrix(view.values);
  const auto steps = dataset.root.at(key).as<Tensor>() != nullptr ? summaryStepsOf(matrix) : std::nullopt;
  MatrixSummary summary;
  if (!steps) {
    summary.distribution = computeDistribution(view.values, job);
  } else if (view.values.isContiguous() && canSummariseAtOnce(matrix)) {
    summary = computeSummary(matrix, ringOf(dataset, whole).oldestRow, steps->rows, steps->columns, job);
  } else {
    ScanBranches branches(job);
    branches.run(job.part(1, 2),
                 [&](const Job& share) { summary.distribution = computeDistribution(view.values, share); });
    branches.run(job.part(1, 2), [&](const Job& share) {
      summary.grid = computeExtremes(asMatrix(resolveValues(dataset, whole)), steps->rows, steps->columns, share);
    });
    branches.finish();
  }
  keepPrepared(view.keptName(kDistributionResult), summary.distribution, job);
  if (!steps) return;
  keepPrepared(summaryNameOf(dataset, key), summary.grid, job);
  prepareHistogram(view, summary.distribution, job.part(0, 1));
  prepareRanges(view, job.part(0, 1));
}

std::optional<std::int64_t> prepareEpisodes(const Dataset& dataset, const Job& job) {
  try {
    return static_cast<std::int64_t>(keptEpisodes(stepsOf(dataset), job).size());
  } catch (const Error&) {
    return std::nullopt;  // it holds no steps, or a leaf's error says why they cannot be read
  }
}

}  // namespace

Prepared prepareDataset(const Dataset& dataset, const PrepareRequest& /*request*/, const Job& job) {
  Prepared prepared;
  std::vector<Leaf> leaves;
  forEachListedNode(resolve(dataset, {}), {}, [&](const Key& key, const Node& node) {
    if (const auto* damaged = node.as<Damaged>()) prepared.errors.push_back(damaged->error);
    const Tensor* values = node.values();
    if (values != nullptr && values->storage().kind != StorageKind::None) leaves.push_back({key, *values});
  });
  std::vector<std::string> errors(leaves.size());
  ScanBranches branches(job);
  branches.run(job.part(19, 20), [&](const Job& share) {
    scanLeaves(leaves, share, [&](std::size_t i, const Job& own) {
      try {
        prepareLeaf(dataset, leaves[i].key, own);
      } catch (const Error& error) {
        errors[i] = error.what();
      }
    });
  });
  branches.run(job.part(1, 20), [&](const Job& share) { prepared.episodes = prepareEpisodes(dataset, share); });
  branches.finish();
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    if (!errors[i].empty()) {
      prepared.errors.push_back(errors[i]);
      continue;
    }
    ++prepared.leaves;
    prepared.bytes = saturatingAdd(prepared.bytes, leaves[i].values.byteSize());
  }
  return prepared;
}

}  // namespace tdscope
