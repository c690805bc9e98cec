#pragma once
#include <array>

#include "core/tensor/reading/scan_plan.h"
#include "core/vocabulary/results/magnitudes.h"

namespace tdscope {

/// How two tensors of one size differ. A complex value counts as its two parts.
struct ValueChange {
  Magnitudes before;
  Magnitudes after;
  double distance = 0;  ///< ‖after − before‖. NaN if a value became, or ceased to be, NaN or infinite.

  /// The distance over the norm before, or 0 if there is none.
  [[nodiscard]] double relative() const { return distance == 0 ? 0 : distance / before.norm; }
};

struct PartialChange {
  /// In a type in which the square of no double overflows.
  struct Side {
    DType dtype = DType::Float32;
    long double squares = 0;
    double largest = 0;
    std::int64_t nan = 0;
    std::int64_t inf = 0;
  };

  Side before;
  Side after;
  long double squaredGaps = 0;

  /// A block of one view is compared with itself.
  void add(const Block& block);
  void merge(const PartialChange& later);
  [[nodiscard]] ValueChange finish() const;
};

[[nodiscard]] ScanPlan<PartialChange> planChange(const Tensor& before, const Tensor& after);

// Each is one pass on all cores. They block, and throw Error and Cancelled.

[[nodiscard]] ValueChange computeChange(const Tensor& before, const Tensor& after, const Job& job = {});
/// From each of the two earlier ones, reading `after` once.
[[nodiscard]] std::array<ValueChange, 2> computeChanges(const Tensor& first, const Tensor& before, const Tensor& after,
                                                        const Job& job = {});
[[nodiscard]] Magnitudes computeMagnitudes(const Tensor& values, const Job& job = {});

}  // namespace tdscope
