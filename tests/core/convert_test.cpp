#include <cmath>

#include "core/tensor/reading/load_scalar.h"
#include "core/tensor/sources/derived.h"
#include "core/vocabulary/tensors/scalar.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class ConvertTest : public QObject {
  Q_OBJECT

  template <typename To, typename From>
  static std::vector<To> cast(const std::vector<From>& values, DType from, DType to) {
    return valuesOf<To>(castLazily(tensorOf(values, from), to));
  }

  /// The value of every code of a narrow float, in the order of the codes.
  static std::vector<double> allCodes(DType dtype) {
    const Tensor codes =
        counting({std::int64_t{1} << (8 * itemBytes(dtype))}, itemBytes(dtype) == 1 ? DType::UInt8 : DType::UInt16);
    return realsOf({codes.source(), dtype, codes.shape()});
  }

  static void checkRounding(DType dtype) {
    const std::vector<double> codes = allCodes(dtype);
    std::vector<float> inputs;
    std::vector<double> wanted;
    for (std::size_t i = 0; codes[i] < info(dtype).highest; ++i) {
      const auto tie = static_cast<float>(codes[i] / 2 + codes[i + 1] / 2);
      inputs.insert(inputs.end(), {static_cast<float>(codes[i]), std::nextafter(tie, 0.0F), tie,
                                   std::nextafter(tie, INFINITY), -tie});
      wanted.insert(wanted.end(), {codes[i], codes[i], codes[i + i % 2], codes[i + 1], -codes[i + i % 2]});
    }
    QVERIFY2(realsOf(castLazily(tensorOf(inputs, DType::Float32), dtype)) == wanted, dtypeName(dtype).data());
  }

 private slots:
  void narrowFloatsHaveTheirKnownValues() {
    const auto check = [](DType dtype, std::size_t oneAt, double smallest, std::int64_t nans, std::int64_t infinities) {
      const std::vector<double> codes = allCodes(dtype);
      QCOMPARE(codes[oneAt], 1.0);
      QCOMPARE(codes[1] / smallest, 1.0);
      QCOMPARE(std::ranges::count_if(codes, [](double value) { return std::isnan(value); }), nans);
      QCOMPARE(std::ranges::count_if(codes, [](double value) { return std::isinf(value); }), infinities);
      QCOMPARE(std::ranges::count(codes, info(dtype).highest), 1);
    };
    check(DType::Float16, 0x3C00, 0x1p-24, 2046, 2);
    check(DType::BFloat16, 0x3F80, 0x1p-133, 254, 2);
    check(DType::Float8E4M3Fn, 0x38, 0x1p-9, 2, 0);
    check(DType::Float8E4M3Fnuz, 0x40, 0x1p-10, 1, 0);
    check(DType::Float8E5M2, 0x3C, 0x1p-16, 6, 2);
    check(DType::Float8E5M2Fnuz, 0x40, 0x1p-17, 1, 0);
    check(DType::Float8E8M0Fnu, 0x7F, 0x1p-126, 1, 0);
  }

  void everyTieRoundsToEven() {
    forEachInstructionSet([] {
      for (const DType dtype : {DType::Float16, DType::BFloat16, DType::Float8E4M3Fn, DType::Float8E4M3Fnuz,
                                DType::Float8E5M2, DType::Float8E5M2Fnuz})
        checkRounding(dtype);
    });
  }

  void overflowGivesInfinityOrNan() {
    const Tensor values = tensorOf<float>({65519, 65520, NAN}, DType::Float32);
    const std::vector<double> half = realsOf(castLazily(values, DType::Float16));
    QVERIFY(half[0] == 65504 && std::isinf(half[1]) && std::isnan(half[2]));
    QVERIFY(std::isnan(realsOf(castLazily(values, DType::Float8E4M3Fn))[0]));
  }

  void integersWrapAndFloatsTruncate() {
    QCOMPARE((cast<std::int8_t, std::int32_t>({127, 128, -129}, DType::Int32, DType::Int8)),
             (std::vector<std::int8_t>{127, -128, 127}));
    QCOMPARE((cast<std::int16_t, float>({1.9F, -1.9F}, DType::Float32, DType::Int16)),
             (std::vector<std::int16_t>{1, -1}));
    QCOMPARE((cast<std::uint64_t, double>({1e19}, DType::Float64, DType::UInt64)),
             (std::vector<std::uint64_t>{10'000'000'000'000'000'000U}));
    QCOMPARE((cast<std::uint8_t, std::int32_t>({0, 256}, DType::Int32, DType::Bool)),
             (std::vector<std::uint8_t>{0, 1}));
    QCOMPARE((cast<std::uint8_t, double>({1e-300, -0.0, NAN}, DType::Float64, DType::Bool)),
             (std::vector<std::uint8_t>{1, 0, 1}));
  }

  void complexValuesKeepTheirParts() {
    const std::vector<float> parts{0, 2, 3, -4};
    QCOMPARE(cast<double>(parts, DType::Complex64, DType::Float64), (std::vector<double>{0, 3}));
    QCOMPARE(cast<std::uint8_t>(parts, DType::Complex64, DType::Bool), (std::vector<std::uint8_t>{1, 1}));
    QCOMPARE(cast<double>(parts, DType::Float32, DType::Complex128), (std::vector<double>{0, 0, 2, 0, 3, 0, -4, 0}));
    QCOMPARE(realsOf(tensorOf<double>({3e200, 4e200}, DType::Complex128))[0], 5e200);
  }

  void everyPairOfDTypesCarriesOne() {
    for (const DTypeInfo& from : allDTypes()) {
      QCOMPARE(parseDType("torch." + std::string(from.name)), from.dtype);
      const Tensor ones = castLazily(tensorOf(std::vector<double>(2500, 1), DType::Float64), from.dtype);
      for (const DTypeInfo& to : allDTypes())
        QVERIFY(realsOf(castLazily(ones, to.dtype)) == std::vector<double>(2500, 1));
    }
  }

  void scalarsPrintExactly() {
    const auto text = [](const Tensor& one) { return formatScalar(loadScalar(one.dtype(), readAll(one).data())); };
    COMPARE_TEXT(text(tensorOf<float>({0.1F}, DType::Float32)), "0.1");
    COMPARE_TEXT(text(tensorOf<std::int64_t>({9007199254740993}, DType::Int64)), "9007199254740993");
    COMPARE_TEXT(text(tensorOf<float>({1, -2}, DType::Complex64)), "1-2j");
    COMPARE_TEXT(text(tensorOf<std::uint8_t>({7}, DType::Bool)), "True");
  }
};

TDSCOPE_TEST(ConvertTest);

}  // namespace tdscope::test

#include "convert_test.moc"
