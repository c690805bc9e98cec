#include <cmath>
#include <limits>
#include <numeric>

#include "core/analysis/extremes.h"
#include "core/analysis/histogram.h"
#include "core/tensor/reading/load_scalar.h"
#include "core/tensor/sources/derived.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class StatisticsTest : public QObject {
  Q_OBJECT

  /// Integers are compared and subtracted as integers, since a double would round those of 64 bits.
  static bool isBelow(const Scalar& a, const Scalar& b) {
    if (const auto* whole = std::get_if<std::int64_t>(&a)) return *whole < std::get<std::int64_t>(b);
    if (const auto* large = std::get_if<std::uint64_t>(&a)) return *large < std::get<std::uint64_t>(b);
    return toDouble(a) < toDouble(b);
  }

  /// value - lowest, in units of 2^exponent.
  static double distanceAbove(const Scalar& lowest, const Scalar& value, int exponent) {
    if (const auto* whole = std::get_if<std::int64_t>(&value)) {
      return distanceAbove(static_cast<std::uint64_t>(std::get<std::int64_t>(lowest)),
                           static_cast<std::uint64_t>(*whole), exponent);
    }
    if (const auto* large = std::get_if<std::uint64_t>(&value))
      return std::ldexp(static_cast<double>(*large - std::get<std::uint64_t>(lowest)), -exponent);
    return std::ldexp(toDouble(value), -exponent) - std::ldexp(toDouble(lowest), -exponent);
  }

  static void checkAgainstNaiveLoop(const Tensor& tensor) {
    const DType dtype = tensor.dtype();
    const std::vector<std::byte> bytes = readAll(tensor);
    std::vector<Scalar> finite;
    std::int64_t nan = 0;
    std::int64_t zeros = 0;
    for (std::int64_t i = 0; i < tensor.elementCount(); ++i) {
      const Scalar value = loadScalar(dtype, bytes.data() + i * itemBytes(dtype));
      const double real = toDouble(value);
      nan += std::isnan(real) ? 1 : 0;
      zeros += real == 0 ? 1 : 0;
      if (std::isfinite(real)) finite.push_back(value);
    }
    const Statistics stats = computeStatistics(tensor);
    const QByteArray what =
        QByteArray(dtypeName(dtype).data()) + " x " + QByteArray::number(qint64{tensor.elementCount()});
    QVERIFY2(
        stats.count == tensor.elementCount() && stats.nan == nan && stats.inf == stats.count - nan - std::ssize(finite),
        what);
    QVERIFY2(stats.zeros == zeros && stats.finite.has_value() == !finite.empty(), what);
    if (finite.empty()) return;

    const auto [lowest, highest] = std::ranges::minmax(finite, isBelow);
    const double slack = isComplex(dtype) ? 1e-15 : 0;
    QVERIFY2(std::abs(toDouble(stats.finite->min) - toDouble(lowest)) <= slack * toDouble(lowest), what);
    QVERIFY2(std::abs(toDouble(stats.finite->max) - toDouble(highest)) <= slack * toDouble(highest), what);
    if (isIntegral(dtype) && dtype != DType::Bool) {
      COMPARE_TEXT(formatScalar(stats.finite->min), formatScalar(lowest));
      COMPARE_TEXT(formatScalar(stats.finite->max), formatScalar(highest));
    }

    // In units that bring the values near 1, where no square overflows or underflows.
    int exponent = 0;
    (void)std::frexp(std::max(-toDouble(lowest), toDouble(highest)), &exponent);
    const auto count = static_cast<double>(finite.size());
    std::vector<double> distances;
    for (const Scalar& value : finite) distances.push_back(distanceAbove(lowest, value, exponent));
    const double meanDistance = std::accumulate(distances.begin(), distances.end(), 0.0) / count;
    double squares = 0;
    for (const double distance : distances) squares += (distance - meanDistance) * (distance - meanDistance);
    const double mean = std::ldexp(toDouble(lowest), -exponent) + meanDistance;
    const double spread = std::sqrt(squares / count);
    QVERIFY2(std::abs(std::ldexp(stats.finite->mean, -exponent) - mean) <= 2e-6 * spread + 1e-15 * std::abs(mean),
             what);
    QVERIFY2(std::abs(std::ldexp(stats.finite->std, -exponent) - spread) <= 2e-5 * spread + slack * mean, what);
  }

  static bool isClose(double found, double wanted) { return std::abs(found - wanted) <= 1e-13 * std::abs(wanted); }

  /// Equal numbers of first, first + 1 and first + 2, in that order, so that the runs have different means.
  template <typename Integer>
  static void checkThreeSteps(Integer first, DType dtype) {
    for (const std::size_t each : {1U, 50U, 30'001U}) {
      std::vector<Integer> values;
      for (const Integer step : {Integer{0}, Integer{1}, Integer{2}}) values.insert(values.end(), each, first + step);
      const Statistics::Finite found = *computeStatistics(tensorOf(values, dtype)).finite;
      QCOMPARE(std::get<Integer>(found.min), first);
      QCOMPARE(std::get<Integer>(found.max), first + 2);
      QVERIFY(found.mean == static_cast<double>(first + 1));
      QVERIFY(isClose(found.std, std::sqrt(2.0 / 3)));
    }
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

  void theMeanOfAFewWholeNumbersIsRoundedOnce() {
    forEachInstructionSet([] {
      Dice dice(4);
      for (const DType dtype : {DType::Bool, DType::UInt8, DType::Int32, DType::Float32, DType::Float64}) {
        for (std::int64_t count = 1; count < 200; ++count) {
          std::vector<double> values;
          for (const std::uint8_t byte : dice.bytes(count)) values.push_back(dtype == DType::Bool ? byte % 2 : byte);
          const double mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(count);
          QVERIFY(computeStatistics(castLazily(tensorOf(values, DType::Float64), dtype)).finite->mean == mean);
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

  void integersAtTheEndsOf64BitsStayExact() {
    using Signed = std::numeric_limits<std::int64_t>;
    forEachInstructionSet([] {
      checkThreeSteps(Signed::max() - 2, DType::Int64);
      checkThreeSteps(Signed::min(), DType::Int64);
      checkThreeSteps(std::uint64_t{Signed::max()}, DType::UInt64);
      checkThreeSteps(std::numeric_limits<std::uint64_t>::max() - 2, DType::UInt64);
      checkAgainstNaiveLoop(tensorOf<std::int64_t>({Signed::max(), Signed::min(), 0}, DType::Int64));
    });
  }

  void hugeAndTinyDoublesKeepTheirDigits() {
    using Real = std::numeric_limits<double>;
    // The values are -size, size and size, each many times. Some sizes lie where the scale of the sums changes.
    for (const double size : {Real::max(), 1e200, 0x1.8p320, 0x1p320, 1e-96, 0x1p-321, 1e-200, Real::min()}) {
      for (const std::size_t each : {1U, 9001U}) {
        std::vector<double> values(3 * each, size);
        std::fill_n(values.begin(), each, -size);
        const Statistics::Finite found = *computeStatistics(tensorOf(values, DType::Float64)).finite;
        QVERIFY2(isClose(found.mean, size / 3) && isClose(found.std, size / 3 * std::sqrt(8.0)),
                 formatScalar(size).c_str());
      }
    }
  }

  void runsOfVeryDifferentSizesMerge() {
    const std::vector<double> spreads{0, 1e-300, 1e-100, 1e-96, 1, 1e96, 1e97, 1e300};
    for (const double first : spreads) {
      for (const double second : spreads) {
        checkAgainstNaiveLoop(concatenated(
            {noise(4096, DType::Float64, first, first), noise(4200, DType::Float64, 0, second)}, DType::Float64));
      }
    }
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
