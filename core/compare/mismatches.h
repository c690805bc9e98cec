#pragma once
#include <cmath>

#include "core/analysis/change.h"
#include "core/vocabulary/requests/diff.h"

namespace tdscope {

// Aggregates of scans over two tensors of one shape.

struct TensorPair {
  Tensor before;
  Tensor after;

  [[nodiscard]] std::int64_t byteSize() const { return before.byteSize(); }
};

/// Whether any byte differs. Equal leaves are the usual case, and this needs no cast.
struct AnyDifferenceOf {
  using Result = bool;

  struct State {
    bool differs = false;

    void merge(State later) { differs = differs || later.differs; }
    [[nodiscard]] bool finish() const { return differs; }
  };

  /// They must be of one dtype.
  [[nodiscard]] static ScanPlan<State> plan(const TensorPair& pair);
};

struct Mismatches {
  std::int64_t count = 0;
  std::int64_t first = 0;
  double largest = NAN;

  void merge(const Mismatches& later) {
    if (count == 0) first = later.first;
    count += later.count;
    largest = std::fmax(largest, later.largest);
  }
  [[nodiscard]] Mismatches finish() const { return *this; }
};

struct MismatchesOf {
  using Result = Mismatches;

  Tolerance tolerance;

  [[nodiscard]] ScanPlan<Mismatches> plan(const TensorPair& pair) const;
};

struct ChangeOf {
  using Result = ValueChange;

  [[nodiscard]] static ScanPlan<PartialChange> plan(const TensorPair& pair) {
    return planChange(pair.before, pair.after);
  }
};

}  // namespace tdscope
