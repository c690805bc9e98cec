#include "core/views/prepare.h"

#include "core/analysis/summary.h"
#include "core/dict/leaf_scan.h"
#include "core/episodes/finder/episode_scan.h"
#include "core/scan/scans.h"
#include "core/views/plots/grid_query.h"
#include "core/views/plots/histogram_query.h"
#include "core/views/plots/range_query.h"
#include "core/views/subject.h"

namespace tdscope {
namespace {

/// A leaf's rows as they are stored.
struct StoredMatrixInput {
  LeafInput leaf;

  [[nodiscard]] Tensor resolve(ScanContext& context) const { return asMatrix(leaf.resolve(context)); }
};

void addScansOfLeaf(const Scans& scans, const Key& key) {
  ScanContext& context = scans.context();
  const Dataset& dataset = context.dataset();
  const LeafInput leaf = LeafInput::inAnyOrder(dataset, {key});
  const auto summary = dataset.root.at(key).as<Tensor>() != nullptr
                           ? summaryScanOf(context, {LeafInput::of(dataset, {key})})
                           : std::nullopt;
  const auto keepDistribution = [leaf, isLarge = summary.has_value()](const Distribution& found, const Scans& next) {
    CachedScan(next.context(), Scan{leaf, DistributionOf()}).keep(found);
    if (!isLarge) return;
    prepareRanges(next.context(), leaf);
    prepareHistogram(next, leaf, found);
  };
  if (!summary) return scans.add(Scan{leaf, DistributionOf()}, keepDistribution);
  const auto keepGrid = [cached = CachedScan(context, *summary)](const ExtremesGrid& grid, const Scans&) {
    cached.keep(grid);
  };
  const StoredMatrixInput matrix{leaf};
  if (leaf.resolve(context).isContiguous() && SummaryOf::takes(matrix.resolve(context))) {
    return scans.add(Scan{matrix, SummaryOf{ringOf(dataset, {key}).oldestRow, summary->aggregate}},
                     [=](const MatrixSummary& found, const Scans& next) {
                       keepGrid(found.grid, next);
                       keepDistribution(found.distribution, next);
                     });
  }
  scans.part(1, 2).add(Scan{leaf, DistributionOf()}, keepDistribution);
  scans.part(1, 2).add(*summary, keepGrid);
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
  std::mutex mutex;  // a leaf may have two scans
  const std::vector<double> shares = sharesOfLeaves(leaves);
  ScanContext context(dataset, job);
  runScans(context, job, [&](const Scans& scans) {
    for (std::size_t i = 0; i < leaves.size(); ++i) {
      const auto noteError = [&, i](const Error& error) {
        const std::lock_guard lock(mutex);
        errors[i] = error.what();
      };
      scans.part(19 * shares[i], 20).catching(noteError, [&](const Scans& own) { addScansOfLeaf(own, leaves[i].key); });
    }
    // An error means that it holds no steps, or else a leaf's error says why they cannot be read.
    scans.part(1, 20).catching([](const Error&) {},
                               [&](const Scans& own) {
                                 own.add(FragmentsScan(), [&](const EpisodeList& fragments, const Scans& next) {
                                   CachedScan(context, FragmentsScan()).keep(fragments);
                                   prepared.episodes = static_cast<std::int64_t>(
                                       joinedById(fragments, StepsInput().resolve(context), next.job()).size());
                                 });
                               });
  });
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
