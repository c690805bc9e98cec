#include "core/search/top.h"

#include <queue>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstring>
#include <mutex>

#include "core/analysis/order_key.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/expression/kernels.h"
#include "core/scan/scans.h"
#include "core/search/row_values.h"
#include "core/search/zones.h"
#include "core/tensor/convert.h"
#include "core/tensor/reading/blocks.h"
#include "core/tensor/reading/load_scalar.h"
#include "core/tensor/reading/storage_order.h"

namespace tdscope {
namespace {

/// Values of every dtype as one kind of number, of which the higher is better. Doubles would round 64-bit integers.
class Scores {
 public:
  static constexpr std::int64_t kMostAtOnce = 2048;

  Scores(DType dtype, bool lowest) : m_dtype(dtype), m_flip(lowest ? ~std::uint64_t{0} : 0) {}

  void of(const std::byte* values, std::int64_t count, std::uint64_t* out) const {
    if (isWideInteger()) {
      std::memcpy(out, values, static_cast<std::size_t>(count) * sizeof *out);
      for (std::int64_t i = 0; i < count; ++i) out[i] ^= integerFlip();
      return;
    }
    std::array<double, kMostAtOnce> reals;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled next
    toReals(m_dtype, values, reals.data(), count);
    for (std::int64_t i = 0; i < count; ++i) out[i] = ofReal(reals[static_cast<std::size_t>(i)]);
  }

  /// The highest of them, which is far quicker to find than all.
  [[nodiscard]] std::uint64_t bestOf(const std::byte* values, std::int64_t count) const {
    if (isWideInteger()) return highestFlipped(reinterpret_cast<const std::uint64_t*>(values), count, integerFlip());
    const RunFold fold = m_flip != 0 ? RunFold::Min : RunFold::Max;
    double best = 0;
    if (m_dtype == DType::Float32) {
      foldRuns(fold, reinterpret_cast<const float*>(values), count, 1, &best);
    } else if (m_dtype == DType::Float64) {
      foldRuns(fold, reinterpret_cast<const double*>(values), count, 1, &best);
    } else {
      std::array<double, kMostAtOnce> reals;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled next
      toReals(m_dtype, values, reals.data(), count);
      foldRuns(fold, reals.data(), count, 1, &best);
    }
    return ofReal(best);
  }

 private:
  [[nodiscard]] bool isWideInteger() const { return m_dtype == DType::Int64 || m_dtype == DType::UInt64; }
  [[nodiscard]] std::uint64_t integerFlip() const { return m_flip ^ (m_dtype == DType::Int64 ? kOrderSign : 0); }
  [[nodiscard]] std::uint64_t ofReal(double real) const {
    return std::isnan(real) ? ~std::uint64_t{0} : orderKeyOf(real) ^ m_flip;
  }

  DType m_dtype;
  std::uint64_t m_flip;
};

/// The best rows of a stretch of the values, which are offered in order.
struct TopRows {
  struct Candidate {
    std::uint64_t score = 0;
    std::int64_t position = 0;
  };

  std::size_t most = 0;
  const RowGroups* groups = nullptr;
  std::vector<Candidate> rows;             // in stored order, one for each row
  std::optional<std::uint64_t> threshold;  // what a later value must beat
  std::vector<std::uint64_t> settled;      // the scores of rows that no other part shares, until they are handed on
  bool hasFirst = false;

  static bool isBetter(const Candidate& a, const Candidate& b) {
    return a.score != b.score ? a.score > b.score : a.position < b.position;
  }

  void offer(Candidate candidate) {
    if (threshold && candidate.score <= *threshold) return;
    if (!rows.empty() && groups->rowAt(rows.back().position) == groups->rowAt(candidate.position)) {
      if (candidate.score > rows.back().score) rows.back() = candidate;
      return;
    }
    if (!rows.empty() && std::exchange(hasFirst, true)) settled.push_back(rows.back().score);
    if (rows.size() >= 2 * most) dropTheWorse();
    rows.push_back(candidate);
  }

  void dropTheWorse() {
    std::vector<Candidate> ranked = rows;
    const auto last = ranked.begin() + static_cast<std::ptrdiff_t>(most - 1);
    std::ranges::nth_element(ranked, last, isBetter);
    threshold = last->score;
    std::erase_if(rows, [&](const Candidate& row) { return isBetter(*last, row); });
  }

  void merge(const std::vector<Candidate>& later) {
    for (const Candidate& row : later) offer(row);
    settled.clear();
  }
};

/// A score that enough rows of all parts have reached, so that a lower value cannot lead. One that equals it may, if
/// it is stored earlier.
class SharedThreshold {
 public:
  SharedThreshold(std::size_t most, std::uint64_t least) : m_most(most), m_least(least) {}

  [[nodiscard]] std::uint64_t least() const { return m_least.load(std::memory_order_relaxed); }

  void take(std::vector<std::uint64_t>& scores) {
    if (scores.empty()) return;
    const std::lock_guard lock(m_mutex);
    for (const std::uint64_t score : std::exchange(scores, {})) {
      if (score > least()) m_best.push(score);
      if (m_best.size() > m_most) m_best.pop();
      if (m_best.size() == m_most) m_least.store(m_best.top(), std::memory_order_relaxed);
    }
  }

 private:
  std::size_t m_most;
  std::mutex m_mutex;
  std::priority_queue<std::uint64_t, std::vector<std::uint64_t>, std::greater<>> m_best;
  std::atomic<std::uint64_t> m_least;
};

/// A score that `most` rows reach, from a few runs of rows. Without it, each value of a rising counter would lead.
std::uint64_t sampledThreshold(const Tensor& values, const RowGroups& groups, const Scores& scores, std::int64_t most,
                               const Job& job) {
  constexpr std::int64_t kRuns = 64;
  const std::int64_t spacing = elementCount(groups.batchSize) / kRuns;
  // It must cost next to nothing, which it does not where values are decoded a chunk at a time.
  if (spacing < kRuns * most || values.source()->prefersOrder() || nextChunkBoundary(values, 1) != 1) return 0;
  RegionReader reader(values);
  std::uint64_t threshold = 0;
  for (std::int64_t run = 1; run <= kRuns; ++run) {
    job.checkpoint();
    std::uint64_t worst = ~std::uint64_t{0};
    for (std::int64_t row = run * spacing - most; row < run * spacing && worst > threshold; ++row) {
      Range some = groups.positionsOf(row);
      some.end = std::min(some.end, some.begin + Scores::kMostAtOnce);
      worst = some.empty() ? 0 : std::min(worst, scores.bestOf(reader.view(some), some.size()));
    }
    threshold = std::max(threshold, worst);
  }
  reader.verify();
  return threshold;
}

void offerBlock(TopRows& best, const Block& block, const Scores& scores, std::int64_t itemSize, std::uint64_t least) {
  std::array<std::uint64_t, Scores::kMostAtOnce> chunk;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const Range& positions = block.positions;
  if (block.isHole()) {
    alignas(16) constexpr std::array<std::byte, 16> kZero{};
    scores.of(kZero.data(), 1, chunk.data());
    // Its rows are equal, so only the first can lead. The very first may be one that has a value already.
    std::int64_t at = positions.begin;
    for (std::size_t i = 0; i <= best.most && at < positions.end; ++i) {
      best.offer({chunk[0], at});
      at = best.groups->startOf(best.groups->rowAt(at) + 1);
    }
    return;
  }
  for (std::int64_t first = 0; first < block.count(); first += Scores::kMostAtOnce) {
    const std::int64_t count = std::min(Scores::kMostAtOnce, block.count() - first);
    const std::byte* values = block.data[0] + first * itemSize;
    const std::uint64_t highest = scores.bestOf(values, count);
    if (highest < least || (best.threshold && highest <= *best.threshold)) continue;
    const Range own = Range{first, first + count}.shifted(positions.begin);
    const bool isOneRow = best.groups->rowAt(own.begin) == best.groups->rowAt(own.end - 1);
    if (isOneRow && !best.rows.empty() && highest <= best.rows.back().score &&
        best.groups->rowAt(best.rows.back().position) == best.groups->rowAt(own.begin))
      continue;
    scores.of(values, count, chunk.data());
    for (std::int64_t i = 0; i < count; ++i) {
      if (const std::uint64_t score = chunk[static_cast<std::size_t>(i)]; score >= least)
        best.offer({score, own.begin + i});
    }
  }
}

struct BestRowsOf {
  using Result = std::vector<TopRows::Candidate>;

  std::int64_t count = 1;
  bool lowest = false;
  std::optional<Ranges> only;       ///< Of these positions alone.
  std::optional<DType> asIntegers;  ///< Rank the exact values, in this type.

  [[nodiscard]] ScanPlan<PartialList<TopRows::Candidate>> plan(const EvaluatedByRow& evaluated) const {
    const Tensor values = asIntegers ? clampedTo(*evaluated.result.exact, *asIntegers) : evaluated.result.values;
    // Each part may hold twice as many rows as the result.
    const auto reader = std::make_shared<const BlockReader>(
        std::vector{values}, std::clamp<std::int64_t>((1 << 22) / count, 4, BlockReader::kMostParts), only);
    const auto scanParts = [this, values, reader, groups = evaluated.result.groups()](const ScanCut& cut, Range parts,
                                                                                      const Job& job) {
      const Scores scores(values.dtype(), lowest);
      const TopRows none{static_cast<std::size_t>(count), &groups};
      SharedThreshold threshold(none.most, only ? 0 : sampledThreshold(values, groups, scores, count, job));
      const auto add = [&](TopRows& part, const Block& block) {
        offerBlock(part, block, scores, itemBytes(values.dtype()), threshold.least());
        threshold.take(part.settled);
      };
      TopRows best = none;
      for (const TopRows& part : foldParts(*reader, cut, parts, job, none, add)) best.merge(part.rows);
      return PartialList<TopRows::Candidate>{std::move(best.rows)};
    };
    return planInRuns<PartialList<TopRows::Candidate>>(reader->cut(), scanParts);
  }
};

/// The best first.
std::vector<TopRows::Candidate> findBestRows(ScanContext& context, const ExpressionInput& input,
                                             const BestRowsOf& aggregate, const Job& job) {
  const RowGroups groups = input.resolve(context).result.groups();
  TopRows best{static_cast<std::size_t>(aggregate.count), &groups};
  best.merge(runScan(context, Scan{input, aggregate}, job));
  if (best.rows.size() > best.most) best.dropTheWorse();
  std::ranges::sort(best.rows, TopRows::isBetter);
  return std::move(best.rows);
}

double realAt(const Tensor& values, std::int64_t position) {
  return toDouble(loadScalar(values.dtype(), readRegion(values, {position, position + 1}).data()));
}

/// By kept summaries, if there are any. The most promising zones are read first, for a value that enough rows reach.
std::optional<Ranges> whereTopRowsMayBe(ScanContext& context, const ExpressionInput& input, const TopRequest& request) {
  constexpr std::size_t kZonesForEachRow = 8;
  const Tensor& values = input.resolve(context).result.values;
  const std::vector<Zone> zones = keptZonesOf(context, values);
  if (zones.empty()) return std::nullopt;
  const double sign = request.lowest ? -1 : 1;
  const auto promiseOf = [&](const Bounds& bounds) {
    return bounds.mayBeNan ? std::numeric_limits<double>::infinity()
                           : sign * (request.lowest ? bounds.low : bounds.high);
  };
  std::vector<Zone> tried = zones;
  std::ranges::stable_sort(tried, std::greater<>(), [&](const Zone& zone) { return promiseOf(zone.bounds); });
  tried.resize(std::min(kZonesForEachRow * static_cast<std::size_t>(request.count), zones.size() / 8));
  std::ranges::sort(tried, {}, [](const Zone& zone) { return zone.positions.begin; });
  const auto early = findBestRows(
      context, input, {request.count, request.lowest, positionsOfZones(tried, [](const Bounds&) { return true; })},
      context.job().part(0, 1));
  if (std::ssize(early) < request.count) return std::nullopt;
  const std::int64_t last = early.back().position;
  const double threshold = sign * realAt(values, last);
  return positionsOfZones(zones,
                          [&](const Bounds& bounds) { return bounds.mayBeNan || promiseOf(bounds) >= threshold; });
}

/// The dtype in which to rank whole numbers again, if doubles cannot tell these rows apart.
std::optional<DType> widerTypeFor(const std::vector<TopRows::Candidate>& best, const Tensor& values) {
  if (best.empty()) return std::nullopt;
  const auto [low, high] = std::minmax({realAt(values, best.front().position), realAt(values, best.back().position)});
  if (low > -0x1p53 && high < 0x1p53) return std::nullopt;
  if (low >= 0 && high <= 0x1p64) return DType::UInt64;
  return low >= -0x1p63 && high <= 0x1p63 ? std::optional(DType::Int64) : std::nullopt;
}

}  // namespace

Ranking rankRows(const Dataset& dataset, const TopRequest& request, const Job& job) {
  if (request.count < 1 || request.count > kMostRankedRows)
    throw Error(ErrorKind::Argument, "1 to " + formatCount(kMostRankedRows) + " rows can be ranked");
  ScanContext context(dataset, job);
  const ExpressionInput input{request.expression, request.shown};
  const EvaluatedByRow& evaluated = input.resolve(context);
  const Tensor& values = evaluated.result.values;
  Ranking ranking{{}, evaluated.isOfTimeline, evaluated.result.groups().batchSize};
  if (values.elementCount() == 0) return ranking;
  const RowGroups groups = evaluated.result.groups();
  auto best =
      findBestRows(context, input, {request.count, request.lowest, whereTopRowsMayBe(context, input, request)}, job);
  if (const auto dtype = evaluated.result.isWhole() ? widerTypeFor(best, values) : std::nullopt)
    best = findBestRows(context, input, {request.count, request.lowest, std::nullopt, dtype}, job.part(0, 1));
  EvaluatedReader reader(evaluated.result);
  RowValues details(evaluated, request.lowest ? Sought::Lowest : Sought::Highest);
  for (const auto& [score, position] : best) {
    job.checkpoint();
    const std::int64_t row = groups.rowAt(position);
    const Scalar value = reader.read({position, position + 1}).front();
    const auto element = groups.starts || groups.width > 1 ? position - groups.startOf(row) : details.elementOf(row);
    ranking.rows.push_back({unravel(row, groups.batchSize), isComplex(values.dtype()) ? toDouble(value) : value,
                            details.indexOf(row, element), details.cellsOf(row, element)});
  }
  reader.verify();
  details.verify();
  return ranking;
}

}  // namespace tdscope
