#include "core/sampling/row_picker.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/episodes/finder/episodes.h"

namespace tdscope {
namespace {

/// SplitMix64. Any batch starts at once, and its rows are the same with every standard library.
class RandomStream {
 public:
  RandomStream(std::uint64_t seed, std::uint64_t batchNumber) : m_state(mixed(mixed(seed) + batchNumber)) {}

  /// From 0 to `count` - 1.
  [[nodiscard]] std::int64_t below(std::int64_t count) {
    __extension__ using Wide = unsigned __int128;
    m_state += 0x9e3779b97f4a7c15;
    return static_cast<std::int64_t>((Wide{mixed(m_state)} * static_cast<std::uint64_t>(count)) >> 64U);
  }

 private:
  [[nodiscard]] static std::uint64_t mixed(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31U);
  }

  std::uint64_t m_state;
};

}  // namespace

RowPicker::RowPicker(const Dataset& dataset) {
  const Shape& batchSize = dataset.dict().batchSize();
  if (batchSize.empty())
    throw Error(ErrorKind::Argument, "has no batch size; choose keys whose tensors are of one length", dataset.path);
  m_sizes = {countedBatchSize(dataset.rows, batchSize, dataset.options.rowChoice).front()};
  if (m_sizes[0] == 0) throw Error(ErrorKind::Argument, "has no filled rows to sample", dataset.path);
}

RowPicker::RowPicker(const Dataset& dataset, std::int64_t sliceLength, const Job& job) : m_sliceLength(sliceLength) {
  const Steps steps(dataset);
  const EpisodeList episodes = findEpisodes(steps, job);
  std::int64_t longest = 0;
  m_runsBefore = m_pieceStarts = {0};
  for (std::size_t place = 0; place < episodes.size(); ++place) {
    const Episode whole = episodes[place];
    longest = std::max(longest, whole.length);
    if (whole.length < sliceLength) continue;
    m_stepsBefore.push_back(m_pieceStarts.back());
    for (const Episode::Piece& piece : whole.pieces) {
      m_firsts.push_back(piece.first);
      m_pieceStarts.push_back(m_pieceStarts.back() + piece.length);
    }
    m_runsBefore.push_back(m_runsBefore.back() + whole.length - sliceLength + 1);
  }
  if (m_firsts.empty()) {
    throw Error(
        ErrorKind::Argument,
        fmt::format("no episode has {} steps; the longest has {}", formatCount(sliceLength), formatCount(longest)),
        dataset.path);
  }
  m_sizes = steps.batchSize();
  m_stride = steps.stride();
  m_oldestPosition = steps.storedIndex(0)[0] * (steps.count() / m_sizes[0]);
}

void RowPicker::pick(std::uint64_t seed, std::uint64_t batchNumber, std::span<std::int64_t> positions) const {
  RandomStream random(seed, batchNumber);
  const std::int64_t count = elementCount(m_sizes);
  if (m_sliceLength == 0) {
    for (std::int64_t& row : positions) row = random.below(count);
    return;
  }
  for (auto next = positions.begin(); next != positions.end();) {
    const std::int64_t run = random.below(m_runsBefore.back());
    const auto episode =
        static_cast<std::size_t>(std::ranges::upper_bound(m_runsBefore, run) - m_runsBefore.begin() - 1);
    const std::int64_t start = m_stepsBefore[episode] + run - m_runsBefore[episode];
    // Where each episode is one piece, their places are the same.
    auto piece =
        m_firsts.size() == m_stepsBefore.size()
            ? episode
            : static_cast<std::size_t>(std::ranges::upper_bound(m_pieceStarts, start) - m_pieceStarts.begin() - 1);
    for (std::int64_t step = start; step < start + m_sliceLength; ++step) {
      if (step == m_pieceStarts[piece + 1]) ++piece;
      const std::int64_t position = m_oldestPosition + m_firsts[piece] + (step - m_pieceStarts[piece]) * m_stride;
      *next++ = position < count ? position : position - count;
    }
  }
}

}  // namespace tdscope
