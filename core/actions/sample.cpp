#include "core/actions/sample.h"

#include <array>
#include <cmath>
#include <limits>

#include "core/actions/pendulum.h"
#include "core/base/parallel.h"
#include "core/tensor/sources/derived.h"
#include "core/tensor/sources/memory_source.h"
#include "core/write/output.h"

namespace tdscope {
namespace {

using Steps = std::vector<PendulumStep>;

Tensor withUnwrittenTail(const Tensor& filled) {
  const Shape shape = filled.shape();
  const Tensor tail = zeroBytesTensor(filled.dtype(), withLeading(shape, 1, {kSampleCapacity - kSampleFilledRows}));
  return reshaped(concatenated({filled, tail}, filled.dtype()), withLeading(shape, 1, {kSampleCapacity}));
}

template <typename Get>
Tensor sampleColumn(const Steps& steps, DType dtype, const Shape& rowShape, const Get& get) {
  std::vector<std::byte> bytes;
  for (const PendulumStep& step : steps) {
    const auto value = get(step);
    const auto raw = std::as_bytes(std::span(&value, 1));
    bytes.insert(bytes.end(), raw.begin(), raw.end());
  }
  return withUnwrittenTail(Tensor::copyOf(bytes, dtype, withLeading(rowShape, 0, {kSampleFilledRows})));
}

Tensor samplePixels(const Steps& steps, const Job& job) {
  const Shape shape{kSampleFilledRows, kPendulumPixels, kPendulumPixels, 3};
  auto memory = std::make_shared<MemorySource>(elementCount(shape), Storage{StorageKind::Private});
  const std::size_t frameBytes = memory->bytes().size() / steps.size();
  parallelFor(steps.size(), [&](std::size_t row) {
    job.checkpoint();
    drawPendulum(steps[row], {reinterpret_cast<std::uint8_t*>(memory->bytes().data()) + row * frameBytes, frameBytes});
    job.advance(1, kSampleFilledRows);
  });
  return withUnwrittenTail({memory, DType::UInt8, shape});
}

std::array<float, 3> observationOf(PendulumState state) {
  return {std::cos(state.angle), std::sin(state.angle), state.speed};
}

TensorDict sampleBuffer(const Job& job) {
  Steps steps = simulatePendulum(kSampleFilledRows);
  steps[kSampleNanRow].reward = std::numeric_limits<float>::quiet_NaN();
  TensorDict buffer({{kSampleCapacity}, "cpu"});
  const auto add = [&](const char* key, DType dtype, const Shape& rowShape, const auto& get) {
    buffer.set(parseKey(key), sampleColumn(steps, dtype, rowShape, get));
  };
  using Step = const PendulumStep&;
  buffer.set({"pixels"}, samplePixels(steps, job));
  add("observation", DType::Float32, {3}, [](Step step) { return observationOf(step.state); });
  add("action", DType::Float32, {1}, [](Step step) { return step.torque; });
  add("step_count", DType::Int64, {1}, [](Step step) { return step.stepCount; });
  add("next/observation", DType::Float32, {3}, [](Step step) { return observationOf(step.next); });
  add("next/reward", DType::Float32, {1}, [](Step step) { return step.reward; });
  add("next/done", DType::Bool, {1}, [](Step step) { return step.terminated || step.truncated; });
  add("next/terminated", DType::Bool, {1}, [](Step step) { return step.terminated; });
  add("next/truncated", DType::Bool, {1}, [](Step step) { return step.truncated; });
  add("next/step_count", DType::Int64, {1}, [](Step step) { return step.stepCount + 1; });
  add("collector/traj_ids", DType::Int64, {}, [](Step step) { return step.episode; });
  return buffer;
}

}  // namespace

void writeSample(const std::string& destination, const Job& job) {
  const Output output{.writer = &treeWriterFor(destination),
                      .content = {sampleBuffer(job.part(3, 4)), {kSampleFilledRows}}};
  if (!output.writer->recordsRows)
    throw Error(ErrorKind::Argument, "the sample is a buffer, and that format has no filled length", destination);
  writeOutput(
      {}, output, [](const Dataset&) { return std::optional<Output>(); }, {destination}, job.part(1, 4));
}

}  // namespace tdscope
