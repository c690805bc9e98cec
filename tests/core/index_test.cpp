#include "core/tensor/sources/derived.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class IndexTest : public QObject {
  Q_OBJECT

  static Tensor at(const Tensor& tensor, const char* index) { return tensor[parseIndex(index)]; }

  /// A random slice, and the positions that Python's rules give for it.
  static std::pair<Slice, std::vector<std::int64_t>> randomSlice(Dice& dice, std::int64_t size) {
    const std::int64_t step = dice.between(1, 3) * (dice.between(0, 1) == 0 ? 1 : -1);
    const Slice slice{dice.between(-size - 2, size + 2), dice.between(-size - 2, size + 2), step};
    const auto wrapped = [&](std::int64_t end) { return end < 0 ? end + size : end; };
    std::vector<std::int64_t> picked;
    const std::int64_t stop = wrapped(*slice.stop);
    for (std::int64_t i = step > 0 ? std::max<std::int64_t>(wrapped(*slice.start), 0)
                                   : std::min(wrapped(*slice.start), size - 1);
         i >= 0 && i < size && (step > 0 ? i < stop : i > stop); i += step) {
      picked.push_back(i);
    }
    return {slice, picked};
  }

 private slots:
  void followsNumpy_data() {
    QTest::addColumn<QString>("index");
    QTest::addColumn<Shape>("shape");
    QTest::addColumn<std::vector<std::int64_t>>("values");
    const auto row = [](const char* index, const Shape& shape, const std::vector<std::int64_t>& values) {
      QTest::newRow(index) << index << shape << values;
    };
    row("1, -1, 2", {}, {22});
    row("..., 0", {2, 3}, {0, 4, 8, 12, 16, 20});
    row("::-1, 0, ::3", {2, 2}, {12, 15, 0, 3});
    row("None, 0, None, 1:2, -2:", {1, 1, 1, 2}, {6, 7});
    row("0, 5:9", {0, 4}, {});
    row("0, [2, 0, -1], 1", {3}, {9, 1, 9});
    row(":, [0, 2], [1, 3]", {2, 2}, {1, 11, 13, 23});
    row("1, :, [0, 3]", {2, 3}, {12, 16, 20, 15, 19, 23});
    row("[1], 0, [0, 1, 2],", {3}, {12, 13, 14});
    row("[]", {0, 3, 4}, {});
    row("0, 0, ::9223372036854775807", {1}, {0});
  }
  void followsNumpy() {
    QFETCH(QString, index);
    const Tensor whole = counting({2, 3, 4});
    const Tensor view = at(whole, qPrintable(index));
    QTEST(view.shape(), "shape");
    QTEST(valuesOf<std::int64_t>(view), "values");
    QCOMPARE(view.source(), whole.source());
    QCOMPARE(valuesOf<std::int64_t>(whole[parseIndex(formatIndex(parseIndex(index.toStdString())))]),
             valuesOf<std::int64_t>(view));
  }

  void saysWhatIsWrong() {
    const Tensor tensor = counting({2, 3});
    VERIFY_ERROR(at(tensor, "0, 3"), "index 3 is out of range for dimension 1 of size 3");
    VERIFY_ERROR(at(tensor, "0, 0, 0"), "too many indices");
    VERIFY_ERROR(at(tensor, "::0"), "step cannot be zero");
    VERIFY_ERROR(at(tensor, "..., ..."), "only one");
    VERIFY_ERROR(at(tensor, "[0, 1], [0, 1, 2]"), "cannot be paired");
    VERIFY_ERROR(at(tensor, "1-0"), "does not rise");
    VERIFY_ERROR(at(tensor, "[0"), "must end");
    VERIFY_ERROR(at(tensor, "x"), "is no index");
    VERIFY_ERROR(at(tensor, "99999999999999999999"), "64 bits");
  }

  void chainsOfIndicesMatchANaiveModel() {
    Dice dice(1);
    for (int round = 0; round < 500; ++round) {
      Tensor view = counting({7, 9});
      std::vector<std::int64_t> rows = valuesOf<std::int64_t>(counting({7}));
      std::vector<std::int64_t> columns = valuesOf<std::int64_t>(counting({9}));
      for (int step = 0; step < 3; ++step) {
        const bool alongRows = dice.between(0, 1) == 0;
        std::vector<std::int64_t>& kept = alongRows ? rows : columns;
        auto [slice, picked] = randomSlice(dice, std::ssize(kept));
        const IndexItem item = dice.between(0, 2) == 0 ? IndexItem(picked) : slice;
        view = alongRows ? view[{item}] : view[{Slice{}, item}];
        for (std::int64_t& place : picked) place = kept[static_cast<std::size_t>(place)];
        kept = picked;
      }
      std::vector<std::int64_t> wanted;
      for (const std::int64_t row : rows) {
        for (const std::int64_t column : columns) wanted.push_back(row * 9 + column);
      }
      QCOMPARE(valuesOf<std::int64_t>(view), wanted);
      QCOMPARE(valuesOf<std::int64_t>(reshaped(view, {std::ssize(columns), std::ssize(rows)})), wanted);
    }
  }

  void sizesAreCheckedAnd64Bit() {
    const std::int64_t big = std::int64_t{1} << 40;
    QCOMPARE(at(Tensor::meta(DType::Float32, {big, 4}), "-1").layout().byteOffset, (big - 1) * 16);
    VERIFY_ERROR(Tensor::meta(DType::UInt8, {big, big}), "limit");
    VERIFY_ERROR(Tensor::meta(DType::UInt8, {0, big, big}), "limit");
    VERIFY_ERROR(Tensor::meta(DType::UInt8, {-1}), "negative");
    QCOMPARE(parseShape("[1_000, 4]"), (Shape{1000, 4}));
    VERIFY_ERROR(parseShape("1,000,000"), "ambiguous");
  }
};

TDSCOPE_TEST(IndexTest);

}  // namespace tdscope::test

#include "index_test.moc"
