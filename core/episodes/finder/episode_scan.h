#pragma once
#include "core/episodes/finder/episodes.h"
#include "core/episodes/layouts/as_steps.h"
#include "core/scan/scan.h"

namespace tdscope {

/// A recipe for what timelineOf() gives.
struct DatasetTimeline {
  [[nodiscard]] static std::optional<Dataset> make(ScanContext& context) { return timelineOf(context.dataset()); }
};

/// The dataset's steps. Throws Error if it has none.
struct StepsInput {
  bool usesTimeline = true;  ///< If it has one.

  [[nodiscard]] const Dataset& dataset(ScanContext& context) const;
  [[nodiscard]] const Steps& resolve(ScanContext& context) const { return context.get(*this); }
  [[nodiscard]] ScanOrigin origin(ScanContext& context) const;
  [[nodiscard]] Steps make(ScanContext& context) const { return Steps(dataset(context)); }
};

using FragmentsScan = Scan<StepsInput, FragmentsOf>;

}  // namespace tdscope
