#include <cmath>
#include <numeric>

#include "core/analysis/extremes.h"
#include "core/analysis/histogram.h"
#include "core/tensor/derived.h"
#include "core/tensor/load_scalar.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class StatisticsTest : public QObject {
  Q_OBJECT

  static long double exactValue(const Scalar& value) {
    if (const auto* large = std::get_if<std::uint64_t>(&value)) return static_cast<long double>(*large);
    const auto* whole = std::get_if<std::int64_t>(&value);
    return whole != nullptr ? static_cast<long double>(*whole) : toDouble(value);
  }

  static void checkAgainstNaiveLoop(const Tensor& tensor) {
    const std::vector<std::byte> bytes = readAll(tensor);
    std::vector<long double> finite;
    std::int64_t nan = 0;
    for (std::int64_t i = 0; i < tensor.elementCount(); ++i) {
      const long double value = exactValue(loadScalar(tensor.dtype(), bytes.data() + i * itemBytes(tensor.dtype())));
      nan += std::isnan(value) ? 1 : 0;
      if (std::isfinite(value)) finite.push_back(value);
    }
    const Statistics stats = computeStatistics(tensor);
    const auto count = static_cast<long double>(finite.size());
    const QByteArray what =
        QByteArray(dtypeName(tensor.dtype()).data()) + " x " + QByteArray::number(qint64{tensor.elementCount()});
    QVERIFY2(
        stats.count == tensor.elementCount() && stats.nan == nan && stats.inf == stats.count - nan - std::ssize(finite),
        what);
    QVERIFY2(stats.zeros == std::ranges::count(finite, 0.0L) && stats.finite.has_value() == !finite.empty(), what);
    if (finite.empty()) return;
    const long double first = finite.front();
    const long double mean = first + std::accumulate(finite.begin(), finite.end(), 0.0L, [&](auto sum, auto x) {
                                       return sum + (x - first);
                                     }) / count;
    const long double spread =
        std::sqrt(std::accumulate(finite.begin(), finite.end(), 0.0L,
                                  [&](auto sum, auto x) { return sum + (x - mean) * (x - mean); }) /
                  count);
    const long double slack = isComplex(tensor.dtype()) ? 1e-15L : 0;
    QVERIFY2(std::abs(exactValue(stats.finite->min) - std::ranges::min(finite)) <= slack * std::ranges::min(finite),
             what);
    QVERIFY2(std::abs(exactValue(stats.finite->max) - std::ranges::max(finite)) <= slack * std::ranges::max(finite),
             what);
    QVERIFY2(std::abs(stats.finite->mean - mean) <= 2e-6L * spread + 1e-15L * std::abs(mean), what);
    QVERIFY2(std::abs(stats.finite->std - spread) <= 2e-5L * spread + (isComplex(tensor.dtype()) ? 1e-15L * mean : 0),
             what);
  }

  static Tensor noise(std::int64_t count, DType dtype, double mean, double spread) {
    Dice dice(static_cast<std::uint64_t>(count));
    std::vector<double> values(static_cast<std::size_t>(count));
    for (double& value : values) value = mean + spread * dice.normal();
    return Tensor::copyOf(readAll(castLazily(tensorOf(values, DType::Float64), dtype)), dtype, {count});
  }

  static std::vector<std::int64_t> naiveCounts(const std::vector<double>& values, const Histogram& bins) {
    std::vector<std::int64_t> counts(bins.counts.size());
    for (const double value : values) {
      for (std::size_t bin = 0; bin < counts.size(); ++bin)
        counts[bin] += value >= bins.edge(bin) && value < bins.edge(bin + 1) ? 1 : 0;
    }
    return counts;
  }

 private slots:
  void everyDTypeMatchesANaiveLoopAroundBlockEdges() {
    forEachInstructionSet([] {
      Dice dice(3);
      for (const DTypeInfo& type : allDTypes()) {
        for (const std::int64_t count : {0, 1, 127, 129, 4095, 4096, 4097, 16'385}) {
          checkAgainstNaiveLoop(noise(count, type.dtype, 3, 2));
          if (type.dtype != DType::Complex128)
            checkAgainstNaiveLoop(tensorOf(dice.bytes(count * type.byteSize), type.dtype));
        }
      }
    });
  }

  void staysAccurateWhenTheMeanDwarfsTheSpread() {
    forEachInstructionSet([] {
      checkAgainstNaiveLoop(noise(70'000, DType::Float32, 1e6, 1));
      checkAgainstNaiveLoop(noise(70'000, DType::Float64, 1.7e9, 1e-3));
      checkAgainstNaiveLoop(noise(70'000, DType::Int64, 1.7e18, 1e5));
      checkAgainstNaiveLoop(noise(70'000, DType::UInt64, 1.5e19, 1e5));
      checkAgainstNaiveLoop(noise(70'000, DType::UInt32, 4e9, 3));
      checkAgainstNaiveLoop(noise(70'000, DType::Float32, 0.1, 0));
    });
  }

  void survivesValuesWhoseSquaresOverflowOrUnderflow() {
    for (const double spread : {1e37, 1e-25, 1e-42}) checkAgainstNaiveLoop(noise(9000, DType::Float32, 0, spread));
    for (const double spread : {1e307, 1e-200, 1e-310}) checkAgainstNaiveLoop(noise(9000, DType::Float64, 0, spread));
  }

  void oneOddValueIsSeenWhereverItLies() {
    const std::vector<float> plain = valuesOf<float>(noise(8200, DType::Float32, 0, 1));
    forEachInstructionSet([&] {
      for (const std::size_t place : {0U, 17U, 4095U, 4096U, 8199U}) {
        for (const float odd : {NAN, -INFINITY, 6e4F}) {
          std::vector<float> values = plain;
          values[place] = odd;
          checkAgainstNaiveLoop(tensorOf(values, DType::Float32));
          checkAgainstNaiveLoop(castLazily(tensorOf(values, DType::Float32), DType::Float16));
        }
      }
    });
  }

  void partsAndStridesMergeCorrectly() {
    const Tensor ramp = counting({600'000, 2}, DType::Float64);
    checkAgainstNaiveLoop(ramp);
    checkAgainstNaiveLoop(ramp[parseIndex("::-3, 1")]);
  }

  void theFusedHistogramCountsEveryValueInItsBin() {
    forEachInstructionSet([] {
      for (const DTypeInfo& type : allDTypes()) {
        const Tensor values = noise(1500, type.dtype, 20, 9);
        const Distribution found = computeDistribution(values);
        QVERIFY2(found.histogram.counts == naiveCounts(realsOf(values), found.histogram), type.name.data());
        QCOMPARE(std::accumulate(found.histogram.counts.begin(), found.histogram.counts.end(), std::int64_t{0}),
                 1500 - found.statistics.nan);
      }
    });
  }

  void binsWidenAsTheValuesSpread() {
    const Histogram bins = computeDistribution(counting({std::int64_t{1} << 21}, DType::Float32)).histogram;
    QCOMPARE(bins.counts, std::vector<std::int64_t>(1024, 2048));

    QCOMPARE(bins.coarsened(2).counts, (std::vector<std::int64_t>(2, 1 << 20)));
    const Histogram widest =
        computeDistribution(tensorOf<double>({-1.7e308, 0, 5e-324, 1.7e308}, DType::Float64)).histogram;
    QCOMPARE(std::accumulate(widest.counts.begin(), widest.counts.end(), std::int64_t{0}), 4);
  }

  void smallIntegersAreCountedExactly() {
    const Histogram bins = computeDistribution(tensorOf<std::int32_t>({-1, 2, 2, -1, 2}, DType::Int32)).histogram;
    QCOMPARE(bins.low, -1.0);
    QCOMPARE(bins.counts, (std::vector<std::int64_t>{2, 0, 0, 3}));
  }

  void aGivenRangeLeavesOutTheRestAndIncludesItsEnd() {
    const Tensor values = tensorOf<float>({-1, 0, 0.9F, 1, 4, 4.1F, NAN, INFINITY}, DType::Float32);
    QCOMPARE(computeHistogram(values, 0, 4, 4).counts, (std::vector<std::int64_t>{2, 1, 0, 1}));
    VERIFY_ERROR(computeHistogram(values, 1, 1, 4), "rising range");
  }

  void extremesMatchANaiveLoop() {
    std::vector<float> some = valuesOf<float>(noise(30'000, DType::Float32, 5, 1));
    some[12'345] = NAN;
    some[777] = INFINITY;
    const Tensor part = tensorOf(some, DType::Float32);
    const Tensor flat = concatenated({part, zeroBytesTensor(DType::Float32, {30'000}), part}, DType::Float32);
    const auto check = [](const Tensor& tensor, std::int64_t columns, std::int64_t rowStep, std::int64_t columnStep) {
      const std::vector<double> values = realsOf(tensor);
      const ExtremesGrid grid = computeExtremes(reshaped(tensor, {90'000 / columns, columns}), rowStep, columnStep);
      std::vector<Extremes> wanted(grid.cells.size());
      for (std::int64_t i = 0; i < 90'000; ++i) {
        wanted[static_cast<std::size_t>(i / columns / rowStep * grid.width + i % columns / columnStep)].add(
            values[static_cast<std::size_t>(i)]);
      }
      QVERIFY2(grid.cells == wanted, formatShape({columns, rowStep, columnStep}).c_str());
    };
    forEachInstructionSet([&] {
      for (const DType dtype : {DType::Float32, DType::Float64, DType::Float16, DType::Int32}) {
        for (const Shape& cut : std::vector<Shape>{{1, 1, 1},
                                                   {1, 5000, 1},
                                                   {1, 47, 1},
                                                   {3, 64, 1},
                                                   {25, 128, 2},
                                                   {7500, 5, 5000},
                                                   {7500, 8, 64},
                                                   {90, 7, 11},
                                                   {90, 300, 90}})
          check(castLazily(flat, dtype), cut[0], cut[1], cut[2]);
      }
    });
  }
};

TDSCOPE_TEST(StatisticsTest);

}  // namespace tdscope::test

#include "statistics_test.moc"
