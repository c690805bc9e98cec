#pragma once
#include <cstdint>
#include <span>
#include <vector>

namespace tdscope {

// A pendulum that an agent swings up and balances: the made-up training run behind the sample dataset.

struct PendulumState {
  float angle = 0;  ///< Radians from upright.
  float speed = 0;
};

struct PendulumStep {
  PendulumState state;
  PendulumState next;
  float torque = 0;
  float reward = 0;
  std::int64_t episode = 0;
  std::int64_t stepCount = 0;
  bool terminated = false;  ///< It stayed upright long enough.
  bool truncated = false;   ///< Time ran out.
};

/// The same steps on every run. The agent starts out clumsy and improves.
[[nodiscard]] std::vector<PendulumStep> simulatePendulum(std::size_t stepCount);

inline constexpr std::int64_t kPendulumPixels = 84;
/// Draws one square RGB frame, channels last.
void drawPendulum(const PendulumStep& step, std::span<std::uint8_t> frame);

}  // namespace tdscope
