// The functions of an expression that make one value of each row.

#include <array>
#include <cmath>

#include "core/expression/computed.h"
#include "core/expression/computed_source.h"
#include "core/expression/kernels.h"
#include "core/tensor/reshape.h"

namespace tdscope {
namespace {

/// `add(state, value)` runs from a copy of `start` over each row, and `finish(state, count)` makes its result.
template <typename State, typename Add, typename Finish>
Tensor foldedInTurn(const Tensor& a, const RowGroups& rows, State start, Add add, Finish finish) {
  using Result = decltype(finish(start, 0.0));
  const auto compute = [=, dtype = a.dtype()](std::span<RegionReader> readers, Range some, std::vector<double>& room,
                                              std::byte* out) {
    room.resize(kComputedAtOnce);
    const std::int64_t last = rows.startOf(some.end);
    Range held;
    const double* values = nullptr;
    for (std::int64_t row = some.begin; row < some.end; ++row) {
      State state = start;
      const Range own = rows.positionsOf(row);
      for (std::int64_t at = own.begin; at < own.end;) {
        if (at >= held.end)
          values = readAs<double>(readers[0], dtype, held = {at, std::min(at + kComputedAtOnce, last)}, room.data());
        for (const std::int64_t stop = std::min(own.end, held.end); at < stop; ++at)
          add(state, values[at - held.begin]);
      }
      reinterpret_cast<Result*>(out)[row - some.begin] = finish(state, static_cast<double>(own.size()));
    }
  };
  State ofZero = start;
  add(ofZero, 0.0);
  return computedOfRows(a, rows, compute, kDTypeOf<Result>, finish(ofZero, 1.0) == Result());
}

template <typename T>
double foldInPieces(RunFold fold, RegionReader& reader, DType dtype, Range positions, double* room) {
  std::array<double, 2> totals{};
  foldRuns(fold, room, 0, 1, totals.data());
  for (std::int64_t at = positions.begin; at < positions.end; at += kComputedAtOnce) {
    const Range piece{at, std::min(at + kComputedAtOnce, positions.end)};
    foldRuns(fold, readAs<T>(reader, dtype, piece, room), piece.size(), 1, &totals[1]);
    foldRuns(fold == RunFold::SumOfSquares ? RunFold::Sum : fold, totals.data(), 2, 1, totals.data());
  }
  return totals[0];
}

template <typename T>
void foldRows(RunFold fold, RegionReader& reader, DType dtype, const RowGroups& rows, Range some, double* room,
              double* totals) {
  for (std::int64_t row = some.begin; row < some.end;) {
    const Range own = rows.positionsOf(row);
    double* total = totals + (row - some.begin);
    if (own.empty() || own.size() > kComputedAtOnce) {
      *total = foldInPieces<T>(fold, reader, dtype, own, room);
      ++row;
      continue;
    }
    const Range whole{row, std::min(rows.rowAt(own.begin + kComputedAtOnce), some.end)};
    const T* values = readAs<T>(reader, dtype, rows.positionsOf(whole), room);
    if (!rows.starts) foldRuns(fold, values, rows.width, whole.size(), total);
    for (; rows.starts && row < whole.end; ++row)
      foldRuns(fold, values + (rows.startOf(row) - own.begin), rows.positionsOf(row).size(), 1, total++);
    row = whole.end;
  }
}

Tensor foldedByKernel(Reduction reduction, RunFold fold, const Tensor& a, const RowGroups& rows) {
  const auto compute = [=, dtype = a.dtype(), isNarrow = workingType(a) == DType::Float32](
                           std::span<RegionReader> readers, Range some, std::vector<double>& room, std::byte* out) {
    room.resize(kComputedAtOnce);
    auto* totals = reinterpret_cast<double*>(out);
    (isNarrow ? foldRows<float> : foldRows<double>)(fold, readers[0], dtype, rows, some, room.data(), totals);
    const std::int64_t count = some.size();
    if (reduction == Reduction::Norm) takeSquareRoots(totals, count);
    for (std::int64_t i = 0; reduction == Reduction::Mean && i < count; ++i)
      totals[i] /= static_cast<double>(rows.positionsOf(some.begin + i).size());
  };
  return computedOfRows(a, rows, compute, DType::Float64, true);
}

/// From the distances to the row's first value, so that few digits cancel.
Tensor spreadOfRows(const Tensor& a, const RowGroups& rows) {
  struct Sums {
    bool hasPivot = false;
    double pivot = 0;
    double distances = 0;
    double squares = 0;
  };
  const auto add = [](Sums& sums, double x) {
    if (!std::exchange(sums.hasPivot, true)) sums.pivot = x;
    sums.distances += x - sums.pivot;
    sums.squares += (x - sums.pivot) * (x - sums.pivot);
  };
  return foldedInTurn(a, rows, Sums(), add, [](const Sums& sums, double count) {
    const double variance = (sums.squares - sums.distances * sums.distances / count) / count;
    return variance < 0 ? 0 : std::sqrt(variance);
  });
}

/// As in NumPy, the first NaN or else the first of the best.
Tensor placeOfBest(const Tensor& a, const RowGroups& rows, double sign) {
  struct Best {
    double seen = 0;
    double place = NAN;
    double value = 0;
  };
  const auto add = [sign](Best& best, double x) {
    if (best.seen == 0 || (!std::isnan(best.value) && !(sign * x <= best.value)))
      best = {best.seen, best.seen, sign * x};
    ++best.seen;
  };
  return foldedInTurn(a, rows, Best(), add, [](const Best& best, double) { return best.place; });
}

Tensor reductionOf(Reduction reduction, const Tensor& a, const RowGroups& rows) {
  const auto same = [](bool truth, double) { return truth; };
  switch (reduction) {
    case Reduction::Sum:
    case Reduction::Mean: return foldedByKernel(reduction, RunFold::Sum, a, rows);
    case Reduction::Min: return foldedByKernel(reduction, RunFold::Min, a, rows);
    case Reduction::Max: return foldedByKernel(reduction, RunFold::Max, a, rows);
    case Reduction::Norm: return foldedByKernel(reduction, RunFold::SumOfSquares, a, rows);
    case Reduction::Std: return spreadOfRows(a, rows);
    case Reduction::ArgMin: return placeOfBest(a, rows, -1);
    case Reduction::ArgMax: return placeOfBest(a, rows, 1);
    case Reduction::Any:
      return foldedInTurn(
          a, rows, false, [](bool& any, double x) { any |= x != 0; }, same);
    case Reduction::All: break;
  }
  return foldedInTurn(
      a, rows, true, [](bool& all, double x) { all &= x != 0; }, same);
}

}  // namespace

Tensor reduced(Reduction reduction, const Tensor& a, const RowGroups& rows) {
  return withBounds(reductionOf(reduction, a, rows), [reduction, width = rows.width](const Bounds& x, const Bounds&) {
    return boundsOf(reduction, x, width);
  });
}

Tensor reduced(Reduction reduction, const Tensor& a, std::size_t keptRank) {
  checkDimension(keptRank, a.rank() + 1);
  return reduced(reduction, a, RowGroups::of(a.shape(), keptRank));
}

}  // namespace tdscope
