// The vector kernels against plain loops, under each instruction set.

#include <bit>
#include <cmath>
#include <limits>

#include "core/analysis/channels.h"
#include "core/analysis/histogram.h"
#include "core/tensor/sources/derived.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class KernelsTest : public QObject {
  Q_OBJECT

  static std::vector<double> normals(std::size_t count, double mean, double spread) {
    Dice dice(count);
    std::vector<double> values(count);
    for (double& value : values) value = mean + spread * dice.normal();
    return values;
  }

  /// A complex value takes two of the numbers.
  static Tensor storedAs(const std::vector<double>& numbers, DType dtype) {
    return tensorOf(readAll(castLazily(tensorOf(numbers, DType::Float64), partType(dtype))), dtype);
  }

  static Tensor inRowsOf(const Tensor& flat, std::int64_t width) {
    return reshaped(flat[{Slice{0, flat.size(0) / width * width}}], {flat.size(0) / width, width});
  }

  /// Against every `step`th of the values. Errors are measured in standard deviations.
  static void checkStatistics(const Statistics& found, std::span<const double> values, std::size_t step,
                              double tolerance) {
    Shape counts{0, 0, 0, 0};
    std::vector<long double> finite;
    for (std::size_t i = 0; i < values.size(); i += step) {
      ++counts[0];
      counts[1] += std::isnan(values[i]) ? 1 : 0;
      counts[2] += std::isinf(values[i]) ? 1 : 0;
      counts[3] += values[i] == 0 ? 1 : 0;
      if (std::isfinite(values[i])) finite.push_back(values[i]);
    }
    QCOMPARE((Shape{found.count, found.nan, found.inf, found.zeros}), counts);
    QCOMPARE(found.finite.has_value(), !finite.empty());
    if (finite.empty()) return;
    QVERIFY(toDouble(found.finite->min) == std::ranges::min(finite));
    QVERIFY(toDouble(found.finite->max) == std::ranges::max(finite));
    const auto count = static_cast<long double>(finite.size());
    long double above = 0;
    for (const long double value : finite) above += value - finite[0];
    const long double mean = finite[0] + above / count;
    long double squares = 0;
    for (const long double value : finite) squares += (value - mean) * (value - mean);
    const long double spread = std::sqrt(squares / count);
    QVERIFY(std::abs(found.finite->mean - mean) <= tolerance * spread + 2e-16 * std::abs(mean));
    QVERIFY(std::abs(found.finite->std - spread) <= tolerance * spread);
  }

  static void checkChannels(const Tensor& flat, std::int64_t width, double tolerance) {
    const Tensor table = inRowsOf(flat, width);
    const std::vector<double> reals = realsOf(table);
    const std::vector<Statistics> channels = computeChannelStatistics(table, 1);
    for (std::size_t i = 0; i < channels.size(); i += 1 + channels.size() / 20)
      checkStatistics(channels[i], std::span(reals).subspan(i), channels.size(), tolerance);
    checkStatistics(channels.back(), std::span(reals).subspan(channels.size() - 1), channels.size(), tolerance);
  }

  static void appendBits(std::vector<std::uint64_t>& bits, const Statistics& found) {
    if (!found.finite) return;
    for (const double real :
         {toDouble(found.finite->min), toDouble(found.finite->max), found.finite->mean, found.finite->std})
      bits.push_back(std::bit_cast<std::uint64_t>(real));
  }

  static constexpr double kInfinity = std::numeric_limits<double>::infinity();
  static constexpr std::array kFloat8Kinds{DType::Float8E4M3Fn, DType::Float8E4M3Fnuz, DType::Float8E5M2,
                                           DType::Float8E5M2Fnuz, DType::Float8E8M0Fnu};

 private slots:
  void everyFloat8CodeCountsAsItsValue() {
    for (const DType dtype : kFloat8Kinds) {
      for (std::size_t code = 0; code < 256; ++code) {
        // Among its neighbours, which are of its size, and at an even or an odd place.
        std::vector<std::uint8_t> codes(4096, static_cast<std::uint8_t>(code ^ 2U));
        codes[code * 15] = static_cast<std::uint8_t>(code);
        const Tensor values = tensorOf(codes, dtype);
        checkStatistics(computeStatistics(values), realsOf(values), 1, 1e-12);
      }
    }
  }

  void float8OfAnySpreadMatchesAPlainLoop() {
    for (const DType dtype : kFloat8Kinds) {
      for (const auto& [mean, spread] : {std::pair{0.0, 20.0}, {0.0, 0.003}, {100.0, 4.0}, {-100.0, 4.0}, {0.0, 3e4}}) {
        for (const double odd : {mean, 0.002, std::numeric_limits<double>::quiet_NaN()}) {
          std::vector<double> numbers = normals(21'000, mean, spread);
          numbers[17'001] = odd;
          const Tensor values = storedAs(numbers, dtype);
          const std::vector<double> reals = realsOf(values);
          forEachInstructionSet([&] { checkStatistics(computeStatistics(values), reals, 1, 2e-7); });
        }
      }
    }
  }

  void magnitudesMatchAPlainLoop() {
    for (const DType dtype : {DType::Complex32, DType::Complex64, DType::Complex128}) {
      std::vector<double> numbers = normals(40'000, 1, 20);
      numbers[10] = numbers[11] = 0;
      numbers[9001] = kInfinity;
      numbers[18'000] = NAN;
      numbers[27'000] = numbers[27'001] = 6e4;
      const Tensor values = storedAs(numbers, dtype);
      const std::vector<double> parts = realsOf(storedAs(numbers, partType(dtype)));
      std::vector<double> magnitudes;
      for (std::size_t i = 0; i < parts.size(); i += 2)
        magnitudes.push_back(std::sqrt(parts[i] * parts[i] + parts[i + 1] * parts[i + 1]));
      forEachInstructionSet([&] {
        checkStatistics(computeStatistics(values), magnitudes, 1, 1e-14);
        for (const std::int64_t width : {3, 300}) checkChannels(values, width, 1e-14);
      });
    }
  }

  void channelsOfDoublesKeepTheirDigits() {
    std::vector<double> numbers = normals(300'000, 1e9, 1);
    numbers[0] = 0;  // a poor pivot
    numbers[1] = NAN;
    numbers[70'001] = -kInfinity;
    const Tensor values = tensorOf(numbers, DType::Float64);
    for (const std::int64_t width : {2, 7, 256, 700}) checkChannels(values, width, 1e-14);
  }

  void channelsOfHugeAndTinyDoublesKeepTheirDigits() {
    if (std::numeric_limits<long double>::max_exponent10 < 1000) QSKIP("the plain loop would overflow");
    const std::array<double, 8> sizes{1, 1e300, 1e-300, 0x1p320, 0x1p-320, 1e150, 0, 1e-160};
    std::vector<double> numbers = normals(16'000, 0, 1);
    for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] *= sizes[i % sizes.size()];
    numbers[8000] = 1e200;
    forEachInstructionSet([&] { checkChannels(tensorOf(numbers, DType::Float64), 8, 1e-14); });
  }

  void channelsOfWideIntegersStayExact() {
    const auto check = []<typename Integer>(Integer first, DType dtype) {
      // Each channel holds first, first + 1 and first + 2 equally often.
      constexpr std::int64_t kWidth = 67;
      std::vector<Integer> values;
      for (const Integer step : {Integer{0}, Integer{1}, Integer{2}})
        values.insert(values.end(), kWidth * 500, first + step);
      for (const Statistics& found : computeChannelStatistics(inRowsOf(tensorOf(values, dtype), kWidth), 1)) {
        QCOMPARE(std::get<Integer>(found.finite->min), first);
        QCOMPARE(std::get<Integer>(found.finite->max), first + 2);
        QCOMPARE(found.zeros, first == 0 || first + 1 == 0 ? 500 : 0);
        QVERIFY(found.finite->mean == static_cast<double>(first + 1));
        QVERIFY(std::abs(found.finite->std - std::sqrt(2.0 / 3)) < 1e-15);
      }
    };
    using Signed = std::numeric_limits<std::int64_t>;
    forEachInstructionSet([&] {
      for (const std::int64_t first : {Signed::min(), std::int64_t{-1}, std::int64_t{0xFFFF'FFFF}, Signed::max() - 2})
        check(first, DType::Int64);
      for (const std::uint64_t first : {std::uint64_t{0}, std::uint64_t{Signed::max()}, ~std::uint64_t{2}})
        check(first, DType::UInt64);
      for (const DType dtype : {DType::Int64, DType::UInt64})
        checkChannels(tensorOf(Dice(1).bytes(160'000), dtype), 5, 1e-14);
    });
  }

  void channelsOfNarrowTypesMatchAPlainLoop() {
    // The largest sums and squares, then means just below 0, then noise, which has NaNs where the type does.
    std::vector<std::uint8_t> bytes(20'000, 0xFF);
    bytes.resize(40'000, 0x80);
    std::vector<std::uint8_t> nearZero(20'000);
    nearZero[7] = 0xFF;
    for (const auto& sample : {bytes, nearZero, Dice(3).bytes(40'000)}) {
      for (const DType dtype : {DType::UInt8, DType::Int8, DType::Bool, DType::Int16, DType::Float16, DType::BFloat16,
                                DType::Float8E8M0Fnu}) {
        forEachInstructionSet([&] {
          for (const std::int64_t width : {3, 261}) checkChannels(tensorOf(sample, dtype), width, 1e-12);
        });
      }
    }
  }

  void valuesAtTheEdgesOfBinsGoWhereAPlainLoopPutsThem() {
    for (const auto& [low, high, bins] :
         {std::tuple{-80.0, 80.0, 256}, {0.1, 0.7, 3}, {1e6, 1e6 + 0.01, 10}, {-1e300, 1e300, 2}}) {
      std::vector<double> numbers{NAN, kInfinity, -kInfinity, 0, -0.0, 1e-40, -1e-40, 3e38, -3e38};
      for (int edge = -1; edge <= bins + 1; ++edge) {
        const auto near = static_cast<float>(std::clamp(low + (high - low) * edge / bins, -3e38, 3e38));
        numbers.insert(numbers.end(), {std::nextafter(near, -INFINITY), near, std::nextafter(near, INFINITY)});
      }
      numbers.resize(1024, low);
      for (const DType dtype : {DType::Float32, DType::Float64, DType::Float16, DType::BFloat16, DType::Int16}) {
        const Tensor values = storedAs(numbers, dtype);
        std::vector<std::int64_t> wanted(static_cast<std::size_t>(bins));
        for (const double value : realsOf(values)) {
          if (value >= low && value <= high)
            ++wanted[std::min(static_cast<std::size_t>((value - low) * (bins / (high - low))), wanted.size() - 1)];
        }
        forEachInstructionSet(
            [&, from = low, to = high] { QCOMPARE(computeHistogram(values, from, to, wanted.size()).counts, wanted); });
      }
    }
  }

  void theBitsDoNotDependOnTheInstructionSet() {
    std::vector<double> signedZeros = normals(9000, 0, 1);
    for (double& value : signedZeros) value *= 0;
    for (const DTypeInfo& type : allDTypes()) {
      const std::vector<Tensor> samples{storedAs(normals(18'002, 3, 20), type.dtype),
                                        storedAs(normals(202, 3, 20), type.dtype), storedAs(signedZeros, type.dtype),
                                        tensorOf(Dice(2).bytes(5000 * type.byteSize), type.dtype)};
      std::optional<std::vector<std::uint64_t>> first;
      forEachInstructionSet([&] {
        std::vector<std::uint64_t> bits;
        for (const Tensor& values : samples) {
          appendBits(bits, computeStatistics(values));
          for (const std::int64_t width : {3, 67}) {
            for (const Statistics& channel : computeChannelStatistics(inRowsOf(values, width), 1))
              appendBits(bits, channel);
          }
        }
        if (!first) first = bits;
        QVERIFY2(!bits.empty() && bits == *first, std::string(type.name).c_str());
      });
    }
  }
};

TDSCOPE_TEST(KernelsTest);

}  // namespace tdscope::test

#include "kernels_test.moc"
