#pragma once
#include "core/episodes/finder/episode_scan.h"

namespace tdscope {

/// A recipe for the leaves that show whether a camera is frozen.
struct Cameras {
  struct Made {
    std::vector<Key> cameras;
    std::vector<Key> others;  ///< A few of the other observations.
  };

  StepsInput steps;

  [[nodiscard]] Made make(ScanContext& context) const;
};

struct CameraInput {
  struct Values {
    const Steps* steps;
    Key camera;
    std::vector<Key> others;
  };

  StepsInput steps;
  Key camera;

  [[nodiscard]] Values resolve(ScanContext& context) const {
    return {&steps.resolve(context), camera, context.get(Cameras{steps}).others};
  }
};

/// Of each episode in which a camera's frames repeat while the other observations move on, the first such step. It is
/// the aggregate of a Scan, whose parts are runs of episodes.
struct FrozenStepsOf {
  using Result = std::vector<std::int64_t>;

  EpisodeList episodes;

  [[nodiscard]] ScanPlan<PartialList<std::int64_t>> plan(const CameraInput::Values& values) const;
};

[[nodiscard]] bool showsPictures(const Steps& steps, const Tensor& leaf);

}  // namespace tdscope
