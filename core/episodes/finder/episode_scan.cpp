#include "core/episodes/finder/episode_scan.h"

namespace tdscope {

const Dataset& StepsInput::dataset(ScanContext& context) const {
  if (!usesTimeline) return context.dataset();
  const std::optional<Dataset>& timeline = context.get(DatasetTimeline());
  return timeline ? *timeline : context.dataset();
}

ScanOrigin StepsInput::origin(ScanContext& context) const {
  constexpr std::int64_t kLongWalk = 1 << 20;
  const Steps& steps = resolve(context);
  return {nullptr, serialised(dataset(context).rows, steps.batchSize()), steps.count() > kLongWalk};
}

}  // namespace tdscope
