#include "core/analysis/moving_average.h"

#include <cmath>
#include <cstring>
#include <limits>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/tensor/convert.h"
#include "core/tensor/reading/region_reader.h"
#include "core/tensor/reading/storage_order.h"

namespace tdscope {
namespace {

class AverageLease final : public Lease {
 public:
  AverageLease(const Tensor& matrix, std::int64_t window)
      : m_reader(matrix), m_dtype(matrix.dtype()), m_columns(matrix.size(1)), m_window(window) {}

  void read(std::int64_t byteOffset, std::span<std::byte> out) override {
    const Range wanted{byteOffset / rowBytes(), ceilDiv(byteOffset + std::ssize(out), rowBytes())};
    const Range rows{std::max<std::int64_t>(wanted.begin - m_window + 1, 0), wanted.end};
    const Range positions{rows.begin * m_columns, rows.end * m_columns};
    m_values.resize(static_cast<std::size_t>(positions.size()));
    m_means.resize(m_values.size());
    m_tails.resize(static_cast<std::size_t>(rows.size()));
    toReals(m_dtype, m_reader.view(positions), m_values.data(), positions.size());
    for (std::int64_t column = 0; column < m_columns; ++column)
      average(m_values.data() + column, rows, m_means.data() + column);
    std::memcpy(out.data(), reinterpret_cast<const std::byte*>(m_means.data()) + byteOffset - rows.begin * rowBytes(),
                out.size());
  }

  Ranges dataRanges(Range bytes) override {
    if (holeValue(m_dtype) != 0) return {bytes};
    Ranges ranges;
    for (const Range& stored : m_reader.storedPositions()) {
      const Range rows{stored.begin / m_columns, ceilDiv(stored.end, m_columns) + m_window};
      appendRange(ranges, Range{rows.begin * rowBytes(), rows.end * rowBytes()}.clippedTo(bytes));
    }
    return ranges;
  }

  void verify() override { m_reader.verify(); }
  void doneWith(Range bytes) override { m_reader.doneWith({bytes.begin / kItemBytes, bytes.end / kItemBytes}); }

 private:
  static constexpr std::int64_t kItemBytes = sizeof(double);
  [[nodiscard]] std::int64_t rowBytes() const { return m_columns * kItemBytes; }

  /// A running sum would carry the rounding error of one huge value for ever. So rows are cut into stretches of one
  /// window, and each window is the tail of one stretch plus the head of the next: nothing is ever subtracted.
  void average(const double* values, Range rows, double* means) {
    constexpr double kHeadroom = 0x1p-14;  // so that a window of the largest doubles has a sum
    const auto isFinite = [&](std::int64_t i) { return std::isfinite(values[i * m_columns]); };
    const auto term = [&](std::int64_t i) { return isFinite(i) ? values[i * m_columns] * kHeadroom : 0; };
    double* const tails = m_tails.data();
    std::int64_t finite = 0;
    for (std::int64_t start = 0; start < rows.size();) {
      const std::int64_t end = std::min(rows.size(), start + m_window - (rows.begin + start) % m_window);
      double tail = 0;
      for (std::int64_t i = end; i-- > start;) tails[i] = tail += term(i);
      double head = 0;
      for (std::int64_t i = start; i < end; ++i) {
        const std::int64_t first = i - m_window + 1;
        finite += (isFinite(i) ? 1 : 0) - (first > 0 && isFinite(first - 1) ? 1 : 0);
        head += term(i);
        const double sum = head + (first < start && start > 0 ? tails[std::max<std::int64_t>(first, 0)] : 0);
        means[i * m_columns] =
            finite > 0 ? sum / (static_cast<double>(finite) * kHeadroom) : std::numeric_limits<double>::quiet_NaN();
      }
      start = end;
    }
  }

  RegionReader m_reader;
  DType m_dtype;
  std::int64_t m_columns;
  std::int64_t m_window;
  std::vector<double> m_values;
  std::vector<double> m_means;
  std::vector<double> m_tails;
};

class AverageSource final : public Source {
 public:
  AverageSource(Tensor matrix, std::int64_t window)
      : Source(checkedByteSize(matrix.shape(), sizeof(double))), m_matrix(std::move(matrix)), m_window(window) {}

  [[nodiscard]] Storage storage() const override {
    return {.kind = StorageKind::Streamed, .note = "averaged when read"};
  }
  [[nodiscard]] bool prefersOrder() const override { return m_matrix.source()->prefersOrder(); }
  [[nodiscard]] std::int64_t nextChunkBoundary(std::int64_t byteOffset) const override {
    constexpr auto kItemBytes = std::int64_t{sizeof(double)};
    return std::max(byteOffset, tdscope::nextChunkBoundary(m_matrix, byteOffset / kItemBytes) * kItemBytes);
  }
  [[nodiscard]] std::unique_ptr<Lease> lease() const override {
    return std::make_unique<AverageLease>(m_matrix, m_window);
  }

 private:
  Tensor m_matrix;
  std::int64_t m_window;
};

}  // namespace

Tensor movingAverage(const Tensor& matrix, std::int64_t window) {
  if (window < 1 || window > kLongestAverageWindow)
    throw Error(ErrorKind::Argument, "a moving average takes 1 to " + formatCount(kLongestAverageWindow) + " rows");
  return {std::make_shared<AverageSource>(matrix, window), DType::Float64, matrix.shape()};
}

}  // namespace tdscope
