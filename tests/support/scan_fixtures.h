#pragma once

#include "core/serial/archive.h"
#include "core/service/snapshot.h"
#include "core/vocabulary/requests/summaries.h"
#include "tests/support/file_times.h"
#include "tests/support/fixtures.h"

namespace tdscope::test {

/// In this process, whatever TDSCOPE_LOOPBACK says.
inline Snapshot snapshotOf(const std::string& path, const OpenOptions& options = {}) {
  const auto service = std::make_shared<LocalService>();
  return {service, service->ask(OpenRequest{path, options, true}).opened.at(0)};
}

/// Every bit of an answer that holds no handle.
template <typename Answer>
std::string bitsOf(const Answer& answer) {
  return serialised(answer);
}

/// Leaves come as they are finished.
inline std::string bitsOf(std::vector<ScannedLeaf> leaves) {
  std::ranges::sort(leaves, {}, &ScannedLeaf::place);
  return bitsOf<std::vector<ScannedLeaf>>(leaves);
}

/// Steps that drift, in episodes of up to `longest`, with a NaN, a spike, and a next observation that is wrong once.
/// `wide` has `width` values a step.
inline TensorDict driftingSteps(const Shape& batchSize, std::int64_t width, std::int64_t longest, Dice& dice) {
  const auto count = static_cast<std::size_t>(elementCount(batchSize));
  const auto stride = static_cast<std::size_t>(batchSize.size() > 1 ? batchSize[1] : 1);
  const auto anyOf = [&](std::size_t size) {
    return static_cast<std::size_t>(dice.between(0, static_cast<std::int64_t>(size) - 1));
  };
  std::vector<float> observed(count + stride);
  std::vector<float> rewards(count);
  std::vector<std::uint8_t> done(count);
  std::vector<std::int64_t> ids(count);
  std::int64_t lastId = std::int64_t{1} << 60;
  for (std::size_t i = 0; i < count; ++i) {
    observed[i + stride] = observed[i] + static_cast<float>(dice.normal());
    rewards[i] = static_cast<float>(dice.normal() * std::exp(8 * dice.normal()));
    done[i] = dice.between(1, longest) == 1 ? 1 : 0;
    ids[i] = i < stride || done[i - stride] != 0 || dice.between(1, 4 * longest) == 1 ? ++lastId : ids[i - stride];
  }
  std::vector<float> next(observed.begin() + static_cast<std::ptrdiff_t>(stride), observed.end());
  observed.resize(count);
  next[anyOf(count)] += 1;
  const std::vector<std::uint8_t> noise = dice.bytes(4099);
  std::vector<double> wide(count * static_cast<std::size_t>(width));
  for (std::size_t i = 0; i < wide.size(); ++i)
    wide[i] = noise[i % noise.size()] / 255.0 + 1e-7 * static_cast<double>(i);
  wide[anyOf(wide.size())] = NAN;
  wide[anyOf(wide.size())] = 1e9;
  Shape wideShape = batchSize;
  wideShape.push_back(width);
  TensorDict dict(DictTraits{batchSize});
  dict.set({"observation"}, tensorOf(observed, DType::Float32, batchSize));
  dict.set({"wide"}, tensorOf(wide, DType::Float64, wideShape));
  dict.set({"collector", "traj_ids"}, tensorOf(ids, DType::Int64, batchSize));
  dict.set({"next", "observation"}, tensorOf(next, DType::Float32, batchSize));
  dict.set({"next", "reward"}, tensorOf(rewards, DType::Float32, batchSize));
  dict.set({"next", "done"}, tensorOf(done, DType::Bool, batchSize));
  return dict;
}

}  // namespace tdscope::test
