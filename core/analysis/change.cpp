#include "core/analysis/change.h"

#include <cmath>

#include "core/analysis/kernels/change_kernel.h"
#include "core/tensor/convert.h"
#include "core/tensor/reading/storage_order.h"
#include "core/tensor/reshape.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {
namespace {

using ChangeRoom = std::array<double, kLongestChangeRun>;

/// The narrowest type of the kernel that holds both exactly.
DType kernelTypeOf(DType a, DType b) {
  if (a == DType::BFloat16 && b == DType::BFloat16) return a;
  return fitsFloat32(a) && fitsFloat32(b) ? DType::Float32 : DType::Float64;
}

const std::byte* runAs(DType from, const std::byte* values, DType to, std::int64_t count, ChangeRoom& room) {
  if (from == to) return values;
  convertValues(from, values, to, reinterpret_cast<std::byte*>(room.data()), count);
  return reinterpret_cast<const std::byte*>(room.data());
}

void addToSide(PartialChange::Side& side, double value, std::int64_t times) {
  if (!std::isfinite(value)) return void((std::isnan(value) ? side.nan : side.inf) += times);
  side.squares += static_cast<long double>(value) * value * times;
  side.largest = std::max(side.largest, std::abs(value));
}

void addPair(PartialChange& change, double a, double b, std::int64_t times = 1) {
  addToSide(change.before, a, times);
  addToSide(change.after, b, times);
  if (a == b || (std::isnan(a) && std::isnan(b))) return;
  const long double gap = std::isfinite(a) && std::isfinite(b) ? static_cast<long double>(b) - a : NAN;
  change.squaredGaps += gap * gap * times;
}

bool addQuickly(PartialChange& change, DType dtype, const std::byte* a, const std::byte* b, std::int64_t count,
                std::array<ChangeRoom, 2>& rooms) {
  const auto run = changeOfRun(dtype, runAs(partType(change.before.dtype), a, dtype, count, rooms[0]),
                               runAs(partType(change.after.dtype), b, dtype, count, rooms[1]), count);
  if (run) {
    change.merge({{.squares = run->squaresBefore, .largest = run->largestBefore},
                  {.squares = run->squaresAfter, .largest = run->largestAfter},
                  run->squaredGaps});
  }
  return run.has_value();
}

/// Of three views: to the last from each of the other two.
struct PartialChanges {
  PartialChange sinceFirst;
  PartialChange sinceSecond;

  void add(const Block& block) {
    sinceFirst.add(block);
    sinceSecond.add({block.positions, block.isHole() ? block.data : block.data.subspan(1)});
  }
  void merge(const PartialChanges& later) {
    sinceFirst.merge(later.sinceFirst);
    sinceSecond.merge(later.sinceSecond);
  }
  [[nodiscard]] std::array<ValueChange, 2> finish() const { return {sinceFirst.finish(), sinceSecond.finish()}; }
};

}  // namespace

void PartialChange::add(const Block& block) {
  if (block.isHole()) return addPair(*this, holeValue(before.dtype), holeValue(after.dtype), block.count());
  const DType left = partType(before.dtype);
  const DType right = partType(after.dtype);
  const DType quick = kernelTypeOf(left, right);
  const std::int64_t total = block.count() * (isComplex(before.dtype) ? 2 : 1);
  std::array<ChangeRoom, 2> rooms;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled before use
  for (std::int64_t first = 0, count = 0; first < total; first += count) {
    count = std::min(total - first, kLongestChangeRun);
    if (count > kChangeRunGranule) count -= count % kChangeRunGranule;
    const std::byte* a = block.data.front() + first * itemBytes(left);
    const std::byte* b = block.data.back() + first * itemBytes(right);
    // Tiny values, such as Adam's second moments, need the wider type.
    if (count % kChangeRunGranule == 0 &&
        (addQuickly(*this, quick, a, b, count, rooms) || addQuickly(*this, DType::Float64, a, b, count, rooms)))
      continue;
    toReals(left, a, rooms[0].data(), count);
    toReals(right, b, rooms[1].data(), count);
    for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) addPair(*this, rooms[0][i], rooms[1][i]);
  }
}

void PartialChange::merge(const PartialChange& later) {
  for (const auto& [own, other] : {std::pair{&before, &later.before}, {&after, &later.after}}) {
    *own = {own->dtype, own->squares + other->squares, std::max(own->largest, other->largest), own->nan + other->nan,
            own->inf + other->inf};
  }
  squaredGaps += later.squaredGaps;
}

ValueChange PartialChange::finish() const {
  const auto magnitudesOf = [](const Side& side) {
    return Magnitudes{static_cast<double>(std::sqrt(side.squares)), side.largest, side.nan, side.inf};
  };
  return {magnitudesOf(before), magnitudesOf(after), static_cast<double>(std::sqrt(squaredGaps))};
}

ScanPlan<PartialChange> planChange(const Tensor& before, const Tensor& after) {
  if (isComplex(before.dtype()) != isComplex(after.dtype()))
    return planChange(castLazily(before, DType::Complex128), castLazily(after, DType::Complex128));
  const std::vector<std::size_t> order = storageOrder(after);
  return planFold<PartialChange>(BlockReader({permuted(before, order), permuted(after, order)}),
                                 {{before.dtype()}, {after.dtype()}});
}

ValueChange computeChange(const Tensor& before, const Tensor& after, const Job& job) {
  return planChange(before, after).run(job);
}

std::array<ValueChange, 2> computeChanges(const Tensor& first, const Tensor& before, const Tensor& after,
                                          const Job& job) {
  if (isComplex(first.dtype()) != isComplex(after.dtype()) || isComplex(before.dtype()) != isComplex(after.dtype()))
    return {computeChange(first, after, job.part(1, 2)), computeChange(before, after, job.part(1, 2))};
  const std::vector<std::size_t> order = storageOrder(after);
  const std::vector<Tensor> views{permuted(first, order), permuted(before, order), permuted(after, order)};
  return planFold<PartialChanges>(BlockReader(views),
                                  {{{first.dtype()}, {after.dtype()}}, {{before.dtype()}, {after.dtype()}}})
      .run(job);
}

Magnitudes computeMagnitudes(const Tensor& values, const Job& job) {
  return planFold<PartialChange>(BlockReader(inAnyOrder(values)), {{values.dtype()}, {values.dtype()}}).run(job).after;
}

}  // namespace tdscope
