#include <bit>
#include <cmath>

#include "core/analysis/channels.h"
#include "core/analysis/density.h"
#include "core/analysis/extremes.h"
#include "core/analysis/histogram.h"
#include "core/serial/archive.h"
#include "core/tensor/reshape.h"
#include "core/tensor/sources/derived.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class PartialStatesTest : public QObject {
  Q_OBJECT

  static constexpr std::int64_t kColumns = 6;
  static constexpr std::int64_t kRows = 600'000;

  /// Runs the parts in two shards, the last one first. Each has a plan of its own and sends its states as bytes, as on
  /// another machine.
  template <typename MakePlan, typename Result>
  static void checkShards(const MakePlan& makePlan, const Result& whole) {
    const ScanCut cut = makePlan().cut;
    using States = decltype(makePlan().runParts(cut, {}, {}));
    const auto runShard = [&](Range parts) {
      return deserialised<States>(serialised(makePlan().runParts(cut, parts, {})));
    };
    const std::int64_t partCount = cut.allParts().size();
    QVERIFY(partCount >= 3);
    for (const std::int64_t edge : {std::int64_t{1}, partCount - 1}) {
      const States later = runShard({edge, partCount});
      std::optional<typename States::value_type> total;
      mergeStates(total, runShard({0, edge}));
      mergeStates(total, later);
      QVERIFY(serialised(std::move(*total).finish()) == serialised(whole));
    }
  }

  /// Noise that drifts and widens, so that the parts differ, with a hole and values that are not finite.
  std::optional<Tensor> m_matrix;

 private slots:
  void initTestCase() {
    Dice dice(11);
    std::vector<float> values(kColumns * kRows * 9 / 10);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double drift = static_cast<double>(i) * 1e-5;
      values[i] = static_cast<float>(drift + (1 + drift) * dice.normal());
    }
    values[1'500'000] = NAN;
    values[2'500'001] = INFINITY;
    const Tensor noise = tensorOf(values, DType::Float32);
    const Tensor hole = zeroBytesTensor(DType::Float32, {kColumns * kRows / 10});
    const Tensor flat =
        concatenated({noise[parseIndex(":1000000")], hole, noise[parseIndex("1000000:")]}, DType::Float32);
    m_matrix = reshaped(flat, {kRows, kColumns});
  }

  void statistics() {
    for (const DType dtype : {DType::Float32, DType::Float64, DType::Int64}) {
      const Tensor values = castLazily(*m_matrix, dtype);
      checkShards([&] { return planStatistics(values); }, computeStatistics(values));
    }
  }

  void distribution() {
    checkShards([&] { return planDistribution(*m_matrix); }, computeDistribution(*m_matrix));
  }

  void histograms() {
    checkShards([&] { return planHistogram(*m_matrix, -3, 20, 50); }, computeHistogram(*m_matrix, -3, 20, 50));
    checkShards([&] { return planBoundedHistogram(*m_matrix, -3, 20, 50); },
                computeBoundedHistogram(*m_matrix, -3, 20, 50));
  }

  void channels() {
    // The first is summed side by side, and the second channel by channel.
    for (const Tensor& values : {*m_matrix, reshaped(*m_matrix, {kRows / 100, kColumns, 100})})
      checkShards([&] { return planChannelStatistics(values, 1); }, computeChannelStatistics(values, 1));
  }

  void extremes() {
    for (const Tensor& matrix : {*m_matrix, permuted(*m_matrix, std::vector<std::size_t>{1, 0})}) {
      for (const std::int64_t step : {std::int64_t{77}, kRows})
        checkShards([&] { return planExtremes(matrix, step, 4); }, computeExtremes(matrix, step, 4));
    }
  }

  void extremesOfSeveralPartsMatchANaiveLoop() {
    const std::vector<float> values = valuesOf<float>(*m_matrix);
    const ExtremesGrid grid = computeExtremes(*m_matrix, 77, 4);
    std::vector<Extremes> wanted(static_cast<std::size_t>(ceilDiv(kRows, 77) * 2));
    for (std::size_t i = 0; i < values.size(); ++i) wanted[i / kColumns / 77 * 2 + i % kColumns / 4].add(values[i]);
    QVERIFY(grid.cells == wanted);
  }

  void density() {
    const Tensor& xs = *m_matrix;
    const Tensor ys = castLazily(xs, DType::Float16);
    // Only the second is small enough that its points are kept.
    for (const ValueRange range : {ValueRange{-5, 50}, ValueRange{9, 9.01}}) {
      const Density frame{range, {-5, 50}, 20, 30};
      const Density whole = computeDensity(xs, ys, frame);
      QCOMPARE(std::ssize(whole.points), range.low > 0 ? whole.inside : 0);
      checkShards([&] { return planDensity(xs, ys, frame); }, whole);
    }
  }

  void theCutOfAnotherTensorIsRefused() {
    const ScanCut cut = BlockReader((*m_matrix)[parseIndex("1:")]).cut();
    VERIFY_ERROR(BlockReader(*m_matrix).forEachInCut(cut, {0, 1}, {}, [](std::size_t, const Block&) {}),
                 "another size");
  }
};

TDSCOPE_TEST(PartialStatesTest);

}  // namespace tdscope::test

#include "partial_states_test.moc"
