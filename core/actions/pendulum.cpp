#include "core/actions/pendulum.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>

namespace tdscope {
namespace {

constexpr float kPi = std::numbers::pi_v<float>;
constexpr float kGravity = 15;  // angular acceleration of a level rod
constexpr float kTorqueGain = 3;
constexpr float kMostTorque = 2;
constexpr float kMostSpeed = 8;
constexpr float kSeconds = 0.05F;
constexpr std::int64_t kEpisodeSteps = 200;
constexpr int kStepsUprightToWin = 40;

/// Pumps energy in while the rod is low, and catches it near the top.
float skilledTorque(PendulumState state) {
  if (std::abs(state.angle) < 0.5F) return -12 * state.angle - 2.5F * state.speed;
  const float missingEnergy = kGravity * (1 - std::cos(state.angle)) - state.speed * state.speed / 2;
  return 0.25F * missingEnergy * state.speed;
}

PendulumState advanced(PendulumState state, float torque) {
  const float speed = std::clamp(state.speed + (kGravity * std::sin(state.angle) + kTorqueGain * torque) * kSeconds,
                                 -kMostSpeed, kMostSpeed);
  return {std::remainder(state.angle + speed * kSeconds, 2 * kPi), speed};
}

using Colour = std::array<float, 3>;

/// `distance` is in pixels from the shape's edge, negative inside.
void paint(Colour& pixel, const Colour& ink, float distance) {
  const float cover = std::clamp(0.5F - distance, 0.0F, 1.0F);
  for (std::size_t i = 0; i < pixel.size(); ++i) pixel[i] += (ink[i] - pixel[i]) * cover;
}

float length(float x, float y) { return std::sqrt(x * x + y * y); }

}  // namespace

std::vector<PendulumStep> simulatePendulum(std::size_t stepCount) {
  std::mt19937 random(7);  // NOLINT(cert-msc*): the sample is the same everywhere
  const auto uniform = [&] { return static_cast<float>(random() % 2001) / 1000 - 1; };
  std::vector<PendulumStep> steps;
  PendulumStep step;
  int stepsUpright = 0;
  float wobble = 0;
  while (steps.size() < stepCount) {
    if (step.stepCount == 0) step.state = {std::remainder(kPi + 0.6F * uniform(), 2 * kPi), uniform()};
    const float skill = std::min(1.0F, 0.02F + 0.11F * static_cast<float>(step.episode));
    wobble = 0.85F * wobble + 0.6F * uniform();
    const float wanted = std::clamp(skilledTorque(step.state), -kMostTorque, kMostTorque);
    step.torque = std::clamp(skill * wanted + (1.2F - skill) * wobble, -kMostTorque, kMostTorque);
    step.next = advanced(step.state, step.torque);
    step.reward = -(step.state.angle * step.state.angle + 0.1F * step.state.speed * step.state.speed +
                    0.001F * step.torque * step.torque);
    stepsUpright = std::abs(step.next.angle) < 0.2F && step.stepCount > 0 ? stepsUpright + 1 : 0;
    step.terminated = stepsUpright >= kStepsUprightToWin;
    step.truncated = !step.terminated && step.stepCount + 1 == kEpisodeSteps;
    steps.push_back(step);
    const bool done = step.terminated || step.truncated;
    step.state = step.next;
    step.stepCount = done ? 0 : step.stepCount + 1;
    step.episode += done ? 1 : 0;
  }
  return steps;
}

void drawPendulum(const PendulumStep& step, std::span<std::uint8_t> frame) {
  constexpr float kSide = kPendulumPixels;
  constexpr float kRod = 30;
  const float alongX = std::sin(step.state.angle);
  const float alongY = -std::cos(step.state.angle);
  const float barHalf = step.torque / kMostTorque * 15;
  auto out = frame.begin();
  for (std::int64_t row = 0; row < kPendulumPixels; ++row) {
    const float y = static_cast<float>(row) + 0.5F - kSide / 2;
    const float shade = y / kSide;
    for (std::int64_t column = 0; column < kPendulumPixels; ++column) {
      const float x = static_cast<float>(column) + 0.5F - kSide / 2;
      const float onRod = std::clamp(x * alongX + y * alongY, 0.0F, kRod);
      Colour pixel{28 + 20 * shade, 40 + 26 * shade, 72 + 36 * shade};
      paint(pixel, {58, 76, 118}, std::abs(length(x, y) - kRod) - 0.4F);
      paint(pixel, {84, 214, 160}, length(x, y + kRod) - 2.2F);
      paint(pixel, {96, 170, 250}, std::max(std::abs(x - barHalf) - std::abs(barHalf) - 0.5F, std::abs(y - 39.5F) - 1));
      paint(pixel, {226, 232, 244}, length(x - onRod * alongX, y - onRod * alongY) - 1.6F);
      paint(pixel, {250, 146, 60}, length(x - kRod * alongX, y - kRod * alongY) - 6);
      paint(pixel, {150, 162, 190}, length(x, y) - 3);
      for (const float channel : pixel) *out++ = static_cast<std::uint8_t>(channel);
    }
  }
}

}  // namespace tdscope
