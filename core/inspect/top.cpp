#include "core/inspect/top.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/inspect/find.h"
#include "core/tensor/blocks.h"
#include "core/tensor/convert.h"
#include "core/tensor/load_scalar.h"

namespace tdscope {
namespace {

/// Values of every dtype as one kind of number, of which the higher is better. Doubles would round 64-bit integers.
class Merits {
 public:
  static constexpr std::int64_t kMostAtOnce = 1024;

  Merits(DType dtype, bool lowest) : m_dtype(dtype), m_flip(lowest ? ~std::uint64_t{0} : 0) {}

  void of(const std::byte* values, std::int64_t count, std::uint64_t* out) const {
    constexpr std::uint64_t kSign = std::uint64_t{1} << 63U;
    if (m_dtype == DType::Int64 || m_dtype == DType::UInt64) {
      std::memcpy(out, values, static_cast<std::size_t>(count) * sizeof *out);
      for (std::int64_t i = 0; i < count; ++i) out[i] ^= m_flip ^ (m_dtype == DType::Int64 ? kSign : 0);
      return;
    }
    std::array<double, kMostAtOnce> reals;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled next
    toReals(m_dtype, values, reals.data(), count);
    for (std::int64_t i = 0; i < count; ++i) {
      const double real = reals[static_cast<std::size_t>(i)] + 0.0;  // the two zeros are equal
      const auto bits = std::bit_cast<std::uint64_t>(real);
      out[i] = std::isnan(real) ? ~std::uint64_t{0} : ((bits & kSign) != 0 ? ~bits : bits | kSign) ^ m_flip;
    }
  }

 private:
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
  std::int64_t width = 1;
  std::vector<Candidate> rows;       // in stored order, one for each row
  std::optional<std::uint64_t> bar;  // what a later value must beat

  static bool isBetter(const Candidate& a, const Candidate& b) {
    return a.merit != b.merit ? a.merit > b.merit : a.position < b.position;
  }

  void offer(Candidate candidate) {
    if (bar && candidate.merit <= *bar) return;
    if (!rows.empty() && rows.back().position / width == candidate.position / width) {
      if (candidate.merit > rows.back().merit) rows.back() = candidate;
      return;
    }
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

  void merge(const Leaders& later) {
    for (const Candidate& row : later.rows) offer(row);
  }
};

void offerBlock(Leaders& leaders, const Block& block, const Merits& merits, std::int64_t itemSize) {
  std::array<std::uint64_t, Merits::kMostAtOnce> chunk;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const Range& positions = block.positions;
  if (block.isHole()) {
    alignas(16) constexpr std::array<std::byte, 16> kZero{};
    merits.of(kZero.data(), 1, chunk.data());
    // Its rows are equal, so only the first can lead. The very first may be one that has a value already.
    std::int64_t at = positions.begin;
    for (std::size_t i = 0; i <= leaders.most && at < positions.end; ++i, at = (at / leaders.width + 1) * leaders.width)
      leaders.offer({chunk[0], at});
    return;
  }
  for (std::int64_t first = 0; first < block.count(); first += Merits::kMostAtOnce) {
    const std::int64_t count = std::min(Merits::kMostAtOnce, block.count() - first);
    merits.of(block.data[0] + first * itemSize, count, chunk.data());
    for (std::int64_t i = 0; i < count; ++i)
      leaders.offer({chunk[static_cast<std::size_t>(i)], positions.begin + first + i});
  }
}

}  // namespace

std::vector<RankedRow> rankRows(const Dataset& dataset, const TopRequest& request, const Job& job) {
  if (request.count < 1 || request.count > kMostRankedRows)
    throw Error(ErrorKind::Argument, "1 to " + formatCount(kMostRankedRows) + " rows can be ranked");
  const Evaluated result = evaluateByRow(request.expression, dataset).result;
  const Tensor& values = result.values;
  if (values.elementCount() == 0) return {};
  const Shape batchSize = leadingSizes(values.shape(), result.batchRank);
  const Merits merits(values.dtype(), request.lowest);
  // Each part may hold twice as many rows as the result.
  const std::int64_t parts = std::clamp<std::int64_t>((1 << 22) / request.count, 4, BlockReader::kMostParts);
  Leaders leaders = foldBlocks(
      BlockReader({values}, parts), job,
      Leaders{static_cast<std::size_t>(request.count), values.elementCount() / elementCount(batchSize)},
      [&](Leaders& part, const Block& block) { offerBlock(part, block, merits, itemBytes(values.dtype())); });
  if (leaders.rows.size() > leaders.most) leaders.dropTheWorse();
  std::ranges::sort(leaders.rows, Leaders::isBetter);

  RegionReader reader(values);
  std::vector<RankedRow> ranked;
  for (const auto& [merit, position] : leaders.rows) {
    job.checkpoint();
    const Scalar value = loadScalar(values.dtype(), reader.view({position, position + 1}));
    ranked.push_back(
        {unravel(position / leaders.width, batchSize), isComplex(values.dtype()) ? toDouble(value) : value});
  }
  reader.verify();
  return ranked;
}

}  // namespace tdscope
