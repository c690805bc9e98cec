#include "core/check/frozen_cameras.h"

#include <algorithm>
#include <cstring>

#include "core/dict/walk.h"
#include "core/tensor/reading/region_reader.h"
#include "core/vocabulary/results/pixel_layout.h"

namespace tdscope {

namespace {

/// Compares the values that one leaf has at two steps.
class StepComparer {
 public:
  StepComparer(const Steps& steps, const Tensor& leaf)
      : m_earlier(leaf),
        m_later(m_earlier.fork()),
        m_width(leaf.elementCount() / steps.count()),
        m_itemSize(itemBytes(leaf.dtype())) {}

  bool areSame(std::int64_t a, std::int64_t b) {
    const Range first{a * m_width, (a + 1) * m_width};
    const Range second{b * m_width, (b + 1) * m_width};
    const bool same =
        std::memcmp(m_earlier.view(first), m_later.view(second), static_cast<std::size_t>(m_width * m_itemSize)) == 0;
    m_earlier.doneWith(first);
    m_later.doneWith(second);
    return same;
  }
  void verify() {
    m_earlier.verify();
    m_later.verify();
  }

 private:
  RegionReader m_earlier;
  RegionReader m_later;
  std::int64_t m_width;
  std::int64_t m_itemSize;
};

constexpr std::int64_t kFrozenSteps = 20;
constexpr std::int64_t kShortestFrozenEpisode = 10;

/// Where a camera first shows one frame for kFrozenSteps in a row, or for the whole of a shorter episode, while the
/// other observations move on. It looks at every tenth frame, and closer only where two of those are the same.
std::optional<std::int64_t> firstFrozenStep(StepComparer& camera, std::vector<StepComparer>& others,
                                            std::span<const std::int64_t> positions, const Job& job) {
  const auto length = std::ssize(positions);
  const std::int64_t wanted = std::min(length, kFrozenSteps);
  if (wanted < kShortestFrozenEpisode) return std::nullopt;
  const auto at = [&](std::int64_t step) { return positions[static_cast<std::size_t>(step)]; };
  const std::int64_t leap = wanted / 2;
  for (std::int64_t probe = 0; probe + leap < length; probe += leap) {
    job.checkpoint();
    if (!camera.areSame(at(probe), at(probe + leap))) continue;
    Range run{probe, probe + 1};
    while (run.begin > 0 && run.size() < wanted && camera.areSame(at(run.begin - 1), at(probe))) --run.begin;
    while (run.end < length && run.size() < wanted && camera.areSame(at(probe), at(run.end))) ++run.end;
    const auto moves = [&](StepComparer& other) { return !other.areSame(at(run.begin), at(run.end - 1)); };
    if (run.size() == wanted && (others.empty() || std::ranges::any_of(others, moves))) return at(run.begin);
  }
  return std::nullopt;
}

}  // namespace

bool showsPictures(const Steps& steps, const Tensor& leaf) {
  return looksLikePictures(leaf.shape(), leaf.dtype(), leaf.rank() - steps.batchSize().size());
}

Cameras::Made Cameras::make(ScanContext& context) const {
  constexpr std::size_t kMostOthers = 8;
  const Steps& all = steps.resolve(context);
  Made made;
  for (const auto& [key, values] : leavesOf(all.root())) {
    const bool isNext = key[0].starts_with("next") || key[0] == "obs_next";
    if (!isNext && all.leaf(key) != nullptr && showsPictures(all, values) && values.elementCount() > 0)
      made.cameras.push_back(key);
  }
  for (const auto& [key, next] : all.observations()) {
    const Tensor& leaf = *all.leaf(key);
    if (isFloating(leaf.dtype()) && !showsPictures(all, leaf) && leaf.elementCount() > 0 &&
        made.others.size() < kMostOthers)
      made.others.push_back(key);
  }
  return made;
}

ScanPlan<PartialList<std::int64_t>> FrozenStepsOf::plan(const CameraInput::Values& values) const {
  const Steps& steps = *values.steps;
  const Tensor& frames = *steps.leaf(values.camera);
  // Holes are frames that were never written, which would cost as much to compare as real ones.
  const Ranges stored = RegionReader(frames).storedPositions();
  const std::int64_t writtenSteps =
      ceilDiv(stored.empty() ? 0 : stored.back().end, frames.elementCount() / steps.count());
  const auto count = static_cast<std::int64_t>(episodes.size());
  const auto scanParts = [this, &steps, &frames, &values, writtenSteps, count](const ScanCut& cut, Range parts,
                                                                               const Job& job) {
    StepComparer camera(steps, frames);
    std::vector<StepComparer> others;
    for (const Key& key : values.others) others.emplace_back(steps, *steps.leaf(key));
    PartialList<std::int64_t> frozen;
    for (Range places = cut.positionsOf(parts); !places.empty(); ++places.begin) {
      Episode episode = episodes[static_cast<std::size_t>(places.begin)];
      for (Episode::Piece& piece : episode.pieces)
        piece.length = std::min(piece.length, ceilDiv(writtenSteps - piece.first, steps.stride()));
      if (const auto step = firstFrozenStep(camera, others, positionsOf(episode, steps), job))
        frozen.items.push_back(*step);
      job.advance(1, count);
    }
    camera.verify();
    for (StepComparer& other : others) other.verify();
    return frozen;
  };
  const std::int64_t bytesRead = totalSize(stored) * itemBytes(frames.dtype()) / (kFrozenSteps / 2);
  return planInRuns<PartialList<std::int64_t>>(
      ScanCut::evenly({{0, count}}, count, count / kMostShards, bytesRead / std::max<std::int64_t>(count, 1)),
      scanParts);
}

}  // namespace tdscope
