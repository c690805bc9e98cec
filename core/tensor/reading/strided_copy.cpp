#include "core/tensor/reading/strided_copy.h"

#include <algorithm>
#include <cstring>

#include "core/base/parallel.h"

namespace tdscope {
namespace {

constexpr std::int64_t kParallelCopyBytes = 2 * kMiB;

template <std::size_t Bytes>
void copyShortRuns(std::byte* to, const Axis& out, const std::byte* from, const Axis& in) {
  const std::int64_t toStride = out.byteStride;
  const std::int64_t fromStride = in.byteStride;
  for (std::int64_t i = 0, count = out.size; i < count; ++i)
    std::memcpy(to + i * toStride, from + i * fromStride, Bytes);
}

/// Joins the inner axes into the longest runs of bytes that both views have, and steps through the outer ones.
class StridedCopy {
 public:
  StridedCopy(const Axes& to, const Axes& from, std::int64_t itemSize)
      : m_to(to), m_from(from), m_outerRank(to.size()), m_itemSize(itemSize), m_runBytes(itemSize) {
    while (m_outerRank > 0 && extendRun(to[m_outerRank - 1], from[m_outerRank - 1])) --m_outerRank;
    for (std::size_t i = 0; i < m_outerRank; ++i) m_runCount *= to[i].size;
  }

  void run(std::byte* to, const std::byte* from) const {
    const std::int64_t totalBytes = m_runBytes * m_runCount;
    if (totalBytes == 0) return;
    // A gathered target may name a row twice, and the later one must win.
    const bool needsOrder = m_outerRank > 0 && m_to[0].gather != nullptr;
    if (totalBytes < kParallelCopyBytes || needsOrder) {
      copyFrom(0, to, from);
    } else {
      copyOnAllCores(to, from);
    }
  }

 private:
  /// Returns false if the runs cannot take in this pair of axes.
  bool extendRun(const Axis& out, const Axis& in) {
    if (out.gather || in.gather) return false;
    if (out.size == 1) return true;
    if (out.byteStride != m_runBytes) return false;
    if (m_runBytes == m_itemSize) m_repeats = in.byteStride == 0;
    if (in.byteStride != (m_repeats ? 0 : m_runBytes)) return false;
    m_runBytes *= out.size;
    return true;
  }

  /// Shares out the first axis, or the bytes of the only run.
  void copyOnAllCores(std::byte* to, const std::byte* from) const {
    const std::int64_t length = m_outerRank > 0 ? m_to[0].size : m_runBytes;
    const std::int64_t share = m_outerRank > 0 ? ceilDiv(length, 64) : kParallelCopyBytes / 2;
    parallelFor(static_cast<std::size_t>(ceilDiv(length, share)), [&](std::size_t task) {
      const Range own = Range{0, share}.shifted(static_cast<std::int64_t>(task) * share).clippedTo({0, length});
      if (m_outerRank == 0) {
        copyRun(to + own.begin, m_repeats ? from : from + own.begin, own.size());
        return;
      }
      for (std::int64_t i = own.begin; i < own.end; ++i)
        copyFrom(1, to + m_to[0].offsetOf(i), from + m_from[0].offsetOf(i));
    });
  }

  void copyFrom(std::size_t dimension, std::byte* to, const std::byte* from) const {
    if (dimension == m_outerRank) {
      copyRun(to, from, m_runBytes);
      return;
    }
    const Axis& out = m_to[dimension];
    const Axis& in = m_from[dimension];
    if (dimension + 1 == m_outerRank && !m_repeats && !out.gather && !in.gather) {
      switch (m_runBytes) {
        case 1: return copyShortRuns<1>(to, out, from, in);
        case 2: return copyShortRuns<2>(to, out, from, in);
        case 4: return copyShortRuns<4>(to, out, from, in);
        case 8: return copyShortRuns<8>(to, out, from, in);
        default: break;
      }
    }
    for (std::int64_t i = 0; i < out.size; ++i) copyFrom(dimension + 1, to + out.offsetOf(i), from + in.offsetOf(i));
  }

  void copyRun(std::byte* to, const std::byte* from, std::int64_t bytes) const {
    const auto length = static_cast<std::size_t>(bytes);
    const auto item = static_cast<std::size_t>(m_itemSize);
    if (!m_repeats) {
      std::memcpy(to, from, length);
    } else if (std::all_of(from, from + item, [&](std::byte byte) { return byte == *from; })) {
      std::memset(to, static_cast<int>(*from), length);
    } else {
      std::memcpy(to, from, item);
      for (std::size_t done = item; done < length; done *= 2) std::memcpy(to + done, to, std::min(done, length - done));
    }
  }

  const Axes& m_to;
  const Axes& m_from;
  std::size_t m_outerRank;
  std::int64_t m_itemSize;
  std::int64_t m_runBytes;
  std::int64_t m_runCount = 1;
  bool m_repeats = false;  // a run is one value over and over
};

}  // namespace

void copyStrided(std::byte* to, const Axes& toAxes, const std::byte* from, const Axes& fromAxes,
                 std::int64_t itemSize) {
  StridedCopy(toAxes, fromAxes, itemSize).run(to, from);
}

}  // namespace tdscope
