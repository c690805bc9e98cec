#include "core/search/top.h"

#include <queue>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>
#include <mutex>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/expression/kernels.h"
#include "core/search/row_values.h"
#include "core/search/zones.h"
#include "core/tensor/convert.h"
#include "core/tensor/reading/blocks.h"
#include "core/tensor/reading/load_scalar.h"
#include "core/tensor/reading/storage_order.h"

namespace tdscope {
namespace {

/// Values of every dtype as one kind of number, of which the higher is better. Doubles would round 64-bit integers.
class Merits {
 public:
  static constexpr std::int64_t kMostAtOnce = 2048;

  Merits(DType dtype, bool lowest) : m_dtype(dtype), m_flip(lowest ? ~std::uint64_t{0} : 0) {}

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
  static constexpr std::uint64_t kSign = std::uint64_t{1} << 63U;

  [[nodiscard]] bool isWideInteger() const { return m_dtype == DType::Int64 || m_dtype == DType::UInt64; }
  [[nodiscard]] std::uint64_t integerFlip() const { return m_flip ^ (m_dtype == DType::Int64 ? kSign : 0); }
  [[nodiscard]] std::uint64_t ofReal(double real) const {
    const auto bits = std::bit_cast<std::uint64_t>(real + 0.0);  // the two zeros are equal
    return std::isnan(real) ? ~std::uint64_t{0} : ((bits & kSign) != 0 ? ~bits : bits | kSign) ^ m_flip;
  }

  DType m_dtype;
  std::uint64_t m_flip;
};

/// The best rows of a stretch of the values, which are offered in order.
struct Leaders {
  struct Candidate {
    std::uint64_t merit = 0;
    std::int64_t position = 0;
  };

  std::size_t most = 0;
  const RowGroups* groups = nullptr;
  std::vector<Candidate> rows;         // in stored order, one for each row
  std::optional<std::uint64_t> bar;    // what a later value must beat
  std::vector<std::uint64_t> settled;  // the merits of rows that no other part shares, until they are handed on
  bool hasFirst = false;

  static bool isBetter(const Candidate& a, const Candidate& b) {
    return a.merit != b.merit ? a.merit > b.merit : a.position < b.position;
  }

  void offer(Candidate candidate) {
    if (bar && candidate.merit <= *bar) return;
    if (!rows.empty() && groups->rowAt(rows.back().position) == groups->rowAt(candidate.position)) {
      if (candidate.merit > rows.back().merit) rows.back() = candidate;
      return;
    }
    if (!rows.empty() && std::exchange(hasFirst, true)) settled.push_back(rows.back().merit);
    if (rows.size() >= 2 * most) dropTheWorse();
    rows.push_back(candidate);
  }

  void dropTheWorse() {
    std::vector<Candidate> ranked = rows;
    const auto last = ranked.begin() + static_cast<std::ptrdiff_t>(most - 1);
    std::ranges::nth_element(ranked, last, isBetter);
    bar = last->merit;
    std::erase_if(rows, [&](const Candidate& row) { return isBetter(*last, row); });
  }

  void merge(const std::vector<Candidate>& later) {
    for (const Candidate& row : later) offer(row);
    settled.clear();
  }
};

/// A merit that enough rows of all parts have reached, so that a lower value cannot lead. One that equals it may, if
/// it is stored earlier.
class SharedBar {
 public:
  SharedBar(std::size_t most, std::uint64_t least) : m_most(most), m_least(least) {}

  [[nodiscard]] std::uint64_t least() const { return m_least.load(std::memory_order_relaxed); }

  void take(std::vector<std::uint64_t>& merits) {
    if (merits.empty()) return;
    const std::lock_guard lock(m_mutex);
    for (const std::uint64_t merit : std::exchange(merits, {})) {
      if (merit > least()) m_best.push(merit);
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

/// A merit that `most` rows reach, from a few runs of rows. Without it, each value of a rising counter would lead.
std::uint64_t sampledBar(const Tensor& values, const RowGroups& groups, const Merits& merits, std::int64_t most,
                         const Job& job) {
  constexpr std::int64_t kRuns = 64;
  const std::int64_t spacing = elementCount(groups.batchSize) / kRuns;
  // It must cost next to nothing, which it does not where values are decoded a chunk at a time.
  if (spacing < kRuns * most || values.source()->prefersOrder() || nextChunkBoundary(values, 1) != 1) return 0;
  RegionReader reader(values);
  std::uint64_t bar = 0;
  for (std::int64_t run = 1; run <= kRuns; ++run) {
    job.checkpoint();
    std::uint64_t worst = ~std::uint64_t{0};
    for (std::int64_t row = run * spacing - most; row < run * spacing && worst > bar; ++row) {
      Range some = groups.positionsOf(row);
      some.end = std::min(some.end, some.begin + Merits::kMostAtOnce);
      worst = some.empty() ? 0 : std::min(worst, merits.bestOf(reader.view(some), some.size()));
    }
    bar = std::max(bar, worst);
  }
  reader.verify();
  return bar;
}

void offerBlock(Leaders& leaders, const Block& block, const Merits& merits, std::int64_t itemSize,
                std::uint64_t least) {
  std::array<std::uint64_t, Merits::kMostAtOnce> chunk;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const Range& positions = block.positions;
  if (block.isHole()) {
    alignas(16) constexpr std::array<std::byte, 16> kZero{};
    merits.of(kZero.data(), 1, chunk.data());
    // Its rows are equal, so only the first can lead. The very first may be one that has a value already.
    std::int64_t at = positions.begin;
    for (std::size_t i = 0; i <= leaders.most && at < positions.end; ++i) {
      leaders.offer({chunk[0], at});
      at = leaders.groups->startOf(leaders.groups->rowAt(at) + 1);
    }
    return;
  }
  for (std::int64_t first = 0; first < block.count(); first += Merits::kMostAtOnce) {
    const std::int64_t count = std::min(Merits::kMostAtOnce, block.count() - first);
    const std::byte* values = block.data[0] + first * itemSize;
    const std::uint64_t best = merits.bestOf(values, count);
    if (best < least || (leaders.bar && best <= *leaders.bar)) continue;
    const Range own = Range{first, first + count}.shifted(positions.begin);
    const bool isOneRow = leaders.groups->rowAt(own.begin) == leaders.groups->rowAt(own.end - 1);
    if (isOneRow && !leaders.rows.empty() && best <= leaders.rows.back().merit &&
        leaders.groups->rowAt(leaders.rows.back().position) == leaders.groups->rowAt(own.begin))
      continue;
    merits.of(values, count, chunk.data());
    for (std::int64_t i = 0; i < count; ++i) {
      if (const std::uint64_t merit = chunk[static_cast<std::size_t>(i)]; merit >= least)
        leaders.offer({merit, own.begin + i});
    }
  }
}

/// The best first. With `only`, of those positions alone.
Leaders leadersWithin(const Tensor& values, const RowGroups& groups, const TopRequest& request,
                      const std::optional<Ranges>& only, const Job& job) {
  const Merits merits(values.dtype(), request.lowest);
  const Leaders none{static_cast<std::size_t>(request.count), &groups};
  // Each part may hold twice as many rows as the result.
  const BlockReader reader({values}, std::clamp<std::int64_t>((1 << 22) / request.count, 4, BlockReader::kMostParts),
                           only);
  const auto listLeaders = [&](const ScanCut& cut, Range parts, const Job& own) {
    SharedBar bar(none.most, only ? 0 : sampledBar(values, groups, merits, request.count, own));
    const auto add = [&](Leaders& part, const Block& block) {
      offerBlock(part, block, merits, itemBytes(values.dtype()), bar.least());
      bar.take(part.settled);
    };
    Leaders best = none;
    for (const Leaders& part : foldParts(reader, cut, parts, own, none, add)) best.merge(part.rows);
    return std::move(best.rows);
  };
  Leaders leaders = none;
  leaders.merge(sharedList<Leaders::Candidate>(reader.cut(), job, listLeaders));
  if (leaders.rows.size() > leaders.most) leaders.dropTheWorse();
  std::ranges::sort(leaders.rows, Leaders::isBetter);
  return leaders;
}

double realAt(const Tensor& values, std::int64_t position) {
  return toDouble(loadScalar(values.dtype(), readRegion(values, {position, position + 1}).data()));
}

/// By kept summaries, if there are any. The most promising zones are read first, for a value that enough rows reach.
std::optional<Ranges> whereLeadersMayBe(const Dataset& dataset, const Tensor& values, const RowGroups& groups,
                                        const TopRequest& request, const Job& job) {
  constexpr std::size_t kZonesForEachRow = 8;
  const std::vector<Zone> zones = keptZonesOf(dataset, values, job);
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
  const Leaders early = leadersWithin(values, groups, request,
                                      positionsOfZones(tried, [](const Bounds&) { return true; }), job.part(0, 1));
  if (early.rows.size() < early.most) return std::nullopt;
  const std::int64_t last = early.rows.back().position;
  const double bar = sign * realAt(values, last);
  return positionsOfZones(zones, [&](const Bounds& bounds) { return bounds.mayBeNan || promiseOf(bounds) >= bar; });
}

/// The dtype in which to rank whole numbers again, if doubles cannot tell these leaders apart.
std::optional<DType> widerTypeFor(const Leaders& leaders, const Tensor& values) {
  if (leaders.rows.empty()) return std::nullopt;
  const auto [low, high] =
      std::minmax({realAt(values, leaders.rows.front().position), realAt(values, leaders.rows.back().position)});
  if (low > -0x1p53 && high < 0x1p53) return std::nullopt;
  if (low >= 0 && high <= 0x1p64) return DType::UInt64;
  return low >= -0x1p63 && high <= 0x1p63 ? std::optional(DType::Int64) : std::nullopt;
}

}  // namespace

Ranking rankRows(const Dataset& dataset, const TopRequest& request, const Job& job) {
  if (request.count < 1 || request.count > kMostRankedRows)
    throw Error(ErrorKind::Argument, "1 to " + formatCount(kMostRankedRows) + " rows can be ranked");
  const EvaluatedByRow evaluated = evaluateByRow(request.expression, dataset, request.shown);
  const Tensor& values = evaluated.result.values;
  Ranking ranking{{}, evaluated.isOfTimeline, evaluated.result.groups().batchSize};
  if (values.elementCount() == 0) return ranking;
  const RowGroups groups = evaluated.result.groups();
  Leaders leaders =
      leadersWithin(values, groups, request, whereLeadersMayBe(dataset, values, groups, request, job), job);
  if (const auto dtype = evaluated.result.isWhole() ? widerTypeFor(leaders, values) : std::nullopt)
    leaders = leadersWithin(clampedTo(*evaluated.result.exact, *dtype), groups, request, std::nullopt, job.part(0, 1));
  EvaluatedReader reader(evaluated.result);
  RowValues details(evaluated, request.lowest ? Sought::Lowest : Sought::Highest);
  for (const auto& [merit, position] : leaders.rows) {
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
