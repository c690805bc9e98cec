#include "core/episodes/table/column_scan.h"

#include <cmath>

#include "core/base/error.h"
#include "core/episodes/table/episode_folds.h"
#include "core/tensor/reading/region_reader.h"

namespace tdscope {

namespace {

Evaluated evaluateColumn(const EpisodeColumnsOf::Column& column, const Steps& steps, const EpisodeList& episodes,
                         FoldSetting& setting, const Job& job) {
  return evaluateByEpisode(
      column.expression, *steps.root().as<TensorDict>(), [&] { return steps.order(); },
      foldsOver(steps, episodes, setting, job));
}

ColumnValues valuesWithin(const EpisodeColumnsOf::Column& column, const Steps& steps, const EpisodeList& episodes,
                          Range places, const Job& job) {
  FoldSetting setting{.integerBits = column.integerBits};
  appendRange(setting.wanted, places.clippedTo({0, column.known.begin}));
  appendRange(setting.wanted, places.clippedTo({column.known.end, places.end}));
  const Evaluated result = evaluateColumn(column, steps, episodes, setting, job);
  ColumnValues values{readReals(result.values[{Slice{places.begin, places.end}}]),
                      {},
                      result.values.dtype() == DType::Bool,
                      setting.integerBits};
  if (const auto exact = result.isWhole() ? result.exact : ExactIntegers::of(result.values)) {
    values.wholes.resize(values.numbers.size());
    std::ranges::copy(readAll(wideItems(*exact)[{Slice{places.begin, places.end}}]),
                      reinterpret_cast<std::byte*>(values.wholes.data()));
  }
  return values;
}

template <typename Work>
auto namingErrors(const EpisodeColumnsOf::Column& column, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw error.atKey(column.label);
  }
}

}  // namespace

void PartialColumns::merge(const PartialColumns& later) {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    ColumnValues& own = columns[i];
    const ColumnValues& other = later.columns[i];
    own.numbers.insert(own.numbers.end(), other.numbers.begin(), other.numbers.end());
    own.wholes.insert(own.wholes.end(), other.wholes.begin(), other.wholes.end());
    own.partsAgreeOnBits = own.partsAgreeOnBits && other.partsAgreeOnBits && own.integerBits == other.integerBits;
    own.integerBits.resize(std::max(own.integerBits.size(), other.integerBits.size()));
    for (std::size_t fold = 0; fold < other.integerBits.size(); ++fold)
      own.integerBits[fold] = std::max(own.integerBits[fold], other.integerBits[fold]);
  }
}

ScanPlan<PartialColumns> EpisodeColumnsOf::plan(const Steps& steps) const {
  FoldSetting trial;  // of no episode, which finds what is wrong with an expression before any shard is started
  for (const Column& column : columns)
    namingErrors(column, [&] { return evaluateColumn(column, steps, {}, trial, {}); });
  const auto count = static_cast<std::int64_t>(episodes.size());
  const std::int64_t stepsEach = steps.count() / std::max<std::int64_t>(count, 1);
  const double bytesEach = trial.bytesEach * static_cast<double>(stepsEach);
  const auto scanParts = [this, &steps](const ScanCut& cut, Range parts, const Job& job) {
    const Range places = cut.positionsOf(parts);
    const Job share =
        job.part(static_cast<double>(places.size()), static_cast<double>(episodes.size() * columns.size()));
    PartialColumns found;
    for (const Column& column : columns)
      found.columns.push_back(
          namingErrors(column, [&] { return valuesWithin(column, steps, episodes, places, share); }));
    return found;
  };
  return planInRuns<PartialColumns>(
      ScanCut::evenly({{0, count}}, count, std::max(ceilDiv(count, kMostShards), 4 * steps.stride()),
                      std::llround(bytesEach)),
      scanParts);
}

}  // namespace tdscope
