#pragma once
#include <optional>
#include <vector>

#include "core/tensor/reading/scan_plan.h"

namespace tdscope {

struct TrueGroups {
  std::int64_t count = 0;
  std::vector<std::int64_t> first;  ///< The lowest of them, ascending.
};

struct PartialTrueGroups {
  std::size_t most = 0;
  TrueGroups found;
  std::int64_t lowest = -1;
  std::int64_t highest = -1;

  void add(std::int64_t group);
  void merge(const PartialTrueGroups& later);
  [[nodiscard]] TrueGroups finish() &&;
};

/// Takes the elements in groups of `width`, and finds the groups in which any is not zero. It lists up to `most`.
struct TrueGroupsOf {
  using Result = TrueGroups;

  std::int64_t width = 1;
  std::int64_t most = 1;
  std::optional<Ranges> only;  ///< All elements outside these are known to be zero.

  [[nodiscard]] ScanPlan<PartialTrueGroups> plan(const Tensor& values) const;
};

/// One pass on all cores. Blocks, and throws Error and Cancelled.
[[nodiscard]] inline TrueGroups findTrueGroups(const Tensor& values, std::int64_t width, std::int64_t most,
                                               const Job& job) {
  return TrueGroupsOf{width, most}.plan(values).run(job);
}

}  // namespace tdscope
