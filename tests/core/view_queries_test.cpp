#include <cmath>

#include "core/actions/equivalents.h"
#include "core/analysis/channels.h"
#include "core/analysis/moving_average.h"
#include "core/dict/node_index.h"
#include "core/tensor/copy.h"
#include "core/tensor/sources/derived.h"
#include "core/views/pictures/picture_query.h"
#include "core/views/plots/grid_query.h"
#include "core/views/plots/histogram_query.h"
#include "core/views/plots/scatter_query.h"
#include "core/views/record_query.h"
#include "core/views/subject.h"
#include "core/views/table_query.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class ViewQueriesTest : public QObject {
  Q_OBJECT

  static DatasetPtr holding(const Tensor& tensor) {
    TensorDict dict(DictTraits{{tensor.size(0)}});
    dict.set({"x"}, tensor);
    return inMemory(dict);
  }

  static std::vector<double> normals(std::int64_t count) {
    Dice dice(9);
    std::vector<double> values(static_cast<std::size_t>(count));
    for (double& value : values) value = dice.normal();
    return values;
  }

 private slots:
  void aRingIsIndexedAsIfItWereUnrolled() {
    const TensorDict stored = steps();
    Dice dice(1);
    for (int round = 0; round < 600; ++round) {
      const std::int64_t oldest = dice.between(1, 9);
      IndexList order;
      for (std::int64_t age = 0; age < 10; ++age) order.push_back((age + oldest) % 10);
      const auto bound = [&] { return dice.between(0, 3) == 0 ? std::nullopt : std::optional(dice.between(-12, 12)); };
      const std::array<IndexItem, 6> firsts{dice.between(-10, 9),
                                            Slice{bound(), bound(), dice.between(1, 4)},
                                            Slice{bound(), bound(), -dice.between(1, 4)},
                                            IndexList{dice.between(-10, 9), 0, 9},
                                            Ellipsis{},
                                            NewAxis{}};
      Index index{firsts[static_cast<std::size_t>(round) % firsts.size()]};
      const Key key = dice.between(0, 1) == 0 ? Key{"observation"} : Key();
      if (!key.empty() && dice.between(0, 1) == 0) index.emplace_back(1);

      const Dataset buffer{.root = stored, .rows = {.filledRows = 10, .oldestRow = oldest}};
      const Selection selection{key, formatIndex(index), RowChoice{.oldestFirst = true}};
      const auto observed = [&](const Node& node) {
        return key.empty() ? *node.at({"observation"}).values() : *node.values();
      };
      const Tensor wanted = observed(indexNode(indexNode(buffer.root.at(key), {order}), index));
      const Tensor found = observed(resolve(buffer, selection));
      QVERIFY2(found.shape() == wanted.shape() && realsOf(found) == realsOf(wanted), selection.index.c_str());
      if (const auto same = inStoredOrder(buffer, selection))
        QVERIFY2(std::ranges::is_permutation(realsOf(observed(resolve(buffer, *same))), realsOf(wanted)),
                 selection.index.c_str());
    }
  }

  void pythonGetsTheStoredRowsOfARing() {
    const Sandbox box;
    const DatasetPtr buffer = save(steps(), box / "run", {.filledRows = 10, .oldestRow = 7});
    VERIFY_CONTAINS(pythonLoading(*buffer, {{"action"}, "4:6", RowChoice{.oldestFirst = true}}), ")['action'][1:3]\n");
    VERIFY_CONTAINS(pythonLoading(*buffer, {{"action"}, "1:6", RowChoice{.oldestFirst = true}}),
                    "[torch.arange(10).roll(-7)][1:6]\n");
    QVERIFY(pythonLoading(*inMemory(steps()), {{"action"}}).empty());
  }

  void complexValuesHaveFourParts() {
    const DatasetPtr dataset = holding(tensorOf<float>({3, -4, 0, 2}, DType::Complex64));
    const auto partsOf = [&](ComplexPart part) {
      ScanContext context(*dataset, {});
      return realsOf(LeafInput::of(*dataset, {.key = {"x"}, .part = part}).resolve(context));
    };
    QCOMPARE(partsOf(ComplexPart::Magnitude), (std::vector<double>{5, 2}));
    QCOMPARE(partsOf(ComplexPart::Real), (std::vector<double>{3, 0}));
    QCOMPARE(partsOf(ComplexPart::Imaginary), (std::vector<double>{-4, 2}));
    QCOMPARE(partsOf(ComplexPart::Phase), (std::vector<double>{std::atan2(-4, 3), std::atan2(2, 0)}));
  }

  void aMovingAverageMatchesANaiveLoopAndForgetsAHugeValue() {
    constexpr std::int64_t kRows = 3000;
    std::vector<double> values = normals(2 * kRows);
    values[100] = 1e300;
    values[777] = values[779] = NAN;
    for (const std::int64_t window : {1, 2, 7, 500}) {
      const Tensor means = movingAverage(tensorOf(values, DType::Float64, Shape{kRows, 2}), window);
      for (const std::int64_t first : {0, 389, 1499, 1500}) {
        const std::vector<double> found = realsOf(means[{Slice{first}}]);
        for (std::int64_t at = 2 * first; at < 2 * kRows; ++at) {
          double sum = 0;
          double count = 0;
          for (std::int64_t i = at; i >= 0 && i > at - 2 * window; i -= 2) {
            if (const double value = values[static_cast<std::size_t>(i)]; std::isfinite(value)) sum += value, ++count;
          }
          const double mean = found[static_cast<std::size_t>(at - 2 * first)];
          QVERIFY(count == 0 ? std::isnan(mean) : std::abs(mean - sum / count) <= 1e-12 * (1 + std::abs(mean)));
        }
      }
    }
  }

  void eachChannelHasTheStatisticsOfItsSlice() {
    const Tensor part = tensorOf(normals(105'000), DType::Float64);
    for (const DType dtype : {DType::Float32, DType::Int8, DType::Complex128}) {
      const Tensor values = reshaped(concatenated({part, zeroBytesTensor(dtype, {70'000}), part}, dtype), {8000, 5, 7});
      for (const std::size_t axis : {1U, 2U}) {
        const std::vector<Statistics> channels = computeChannelStatistics(values, axis);
        QCOMPARE(std::ssize(channels), values.size(axis));
        for (std::int64_t i = 0; i < values.size(axis); ++i) {
          const Statistics wanted = computeStatistics(values[axis == 1 ? Index{Slice{}, i} : Index{Ellipsis{}, i}]);
          const Statistics& found = channels[static_cast<std::size_t>(i)];
          QVERIFY(found.count == wanted.count && found.zeros == wanted.zeros &&
                  found.finite->min == wanted.finite->min);
          QVERIFY(std::abs(found.finite->mean - wanted.finite->mean) +
                      std::abs(found.finite->std - wanted.finite->std) <
                  1e-5);
        }
      }
    }
  }

  void channelsOfAnyWidthCountWhatIsNotFinite() {
    std::vector<double> values = normals(200'000);
    for (double& value : values) value += 1e5;
    for (const std::size_t at : {0U, 1U, 65'535U, 65'536U, 150'001U}) values[at] = at % 2 == 0 ? NAN : INFINITY;
    values[777] = 0;
    const Tensor all = residentAs(tensorOf(values, DType::Float64), DType::Float32);
    forEachInstructionSet([&] {
      for (const std::int64_t width : {2, 3, 63, 71, 256, 700}) {
        const Tensor table = reshaped(all[{Slice{0, all.size(0) / width * width}}], {all.size(0) / width, width});
        const std::vector<Statistics> channels = computeChannelStatistics(table, 1);
        for (std::int64_t i = 0; i < width; ++i) {
          const Statistics wanted = computeStatistics(castLazily(table[{Slice{}, i}], DType::Float64));
          const Statistics& found = channels[static_cast<std::size_t>(i)];
          QCOMPARE((Shape{found.count, found.nan, found.inf, found.zeros}),
                   (Shape{wanted.count, wanted.nan, wanted.inf, wanted.zeros}));
          QCOMPARE(toDouble(found.finite->min), toDouble(wanted.finite->min));
          QCOMPARE(toDouble(found.finite->max), toDouble(wanted.finite->max));
          QCOMPARE(found.finite->mean, wanted.finite->mean);
          QVERIFY(std::abs(found.finite->std / wanted.finite->std - 1) < 1e-9);
        }
      }
    });
  }

  void theUsualRangeDropsOutliersAndKeepsRareRewards() {
    std::vector<double> values(5000);
    values[1] = 1;
    QCOMPARE(usualRange(values), (ValueRange{0, 1}));
    values[2] = values[3] = values[4] = 1;
    values[5] = -1e30;
    values[6] = NAN;
    QCOMPARE(usualRange(values), (ValueRange{0, 1}));
    QVERIFY(!usualRange({NAN, INFINITY}));
  }

  void aHistogramSetsAnOutlierAsideAndSaysWhenQuantilesAreApproximate() {
    for (const std::int64_t count : {1001, 1'000'001}) {
      std::vector<double> values = normals(count);
      values[17] = 1e30;
      const HistogramAnswer answer = queryHistogram(*holding(tensorOf(values, DType::Float64)), {{{"x"}}}, {});
      const Histogram& bins = answer.bins.inside;
      QVERIFY(answer.bins.above == 1 && answer.bins.below == 0 && bins.edge(bins.counts.size()) < 10);
      QCOMPARE(std::accumulate(bins.counts.begin(), bins.counts.end(), std::int64_t{0}), count - 1);
      std::ranges::sort(values);
      QCOMPARE(answer.quantilesAreExact, count == 1001);
      QVERIFY(std::abs(answer.quantiles[1] - values[values.size() / 4]) <= (answer.quantilesAreExact ? 0 : 0.01));
    }
    const HistogramAnswer bytes = queryHistogram(*holding(counting({1 << 20}, DType::UInt8)), {{{"x"}}}, {});
    QVERIFY(bytes.quantilesAreExact && bytes.quantiles[2] == 127.5);
  }

  void aScatterCountsEveryPairOnce() {
    std::vector<double> values = normals(40'000);
    values[10] = NAN;
    const DatasetPtr dataset = holding(tensorOf(values, DType::Float64, Shape{20'000, 2}));
    ScatterRequest request{{{{"x"}}, 0}, {{{"x"}}, 1}, {{{-1, 1}, {0, 2}}}, 2, 2};
    std::vector<std::int64_t> wanted(4);
    for (std::size_t i = 0; i < values.size(); i += 2) {
      if (std::abs(values[i]) <= 1 && std::abs(values[i + 1] - 1) <= 1)
        ++wanted[(values[i] < 0 ? 0 : 1) + (values[i + 1] < 1 ? 0 : 2)];
    }
    const Density many = queryScatter(*dataset, request, {}).density;
    QVERIFY(many.counts == wanted && many.points.empty() && many.notFinite == 1 &&
            many.inside + many.outside == 19'999);
    request.window->first.low = 0.9;
    const Density few = queryScatter(*dataset, request, {}).density;
    QVERIFY(few.inside > 0 && std::ssize(few.points) == few.inside);
    QCOMPARE(few.points.back().y, values[static_cast<std::size_t>(2 * few.points.back().position + 1)]);
  }

  void aGridTakesAnyTwoAxes() {
    const GridAnswer answer = queryGrid(*holding(counting({2, 3, 4})),
                                        {.selection = {{"x"}},
                                         .rows = {0, 4},
                                         .columns = {0, 2},
                                         .mostHeight = 4,
                                         .mostWidth = 2,
                                         .plane = Plane{2, 0, {0, 1, 0}}},
                                        {});
    QVERIFY(answer.grid.height == 4 && answer.grid.width == 2);
    QCOMPARE(answer.grid.at(3, 1).min, 12.0 + 4 + 3);
  }

  void layoutsAreGuessedFromTheShapeAndTheAlpha() {
    QCOMPARE(guessLayout({100, 84, 84, 3}, 3), PixelLayout::ChannelsLast);
    QCOMPARE(guessLayout({100, 3, 84, 84}, 3), PixelLayout::ChannelsFirst);
    QCOMPARE(guessLayout({100, 3, 4, 4}, 3), PixelLayout::ChannelsFirst);
    QCOMPARE(guessLayout({100, 4, 84, 84}, 3), PixelLayout::Grey);
    QCOMPARE(guessLayout({100, 9, 84, 84}, 3), PixelLayout::ColourFrames);
    QCOMPARE(guessLayout({100, 84, 84, 2}, 3), PixelLayout::FramesLast);
    QCOMPARE(detectLayout(counting({2, 16, 16, 4}, DType::UInt8), 3), PixelLayout::FramesLast);
    QCOMPARE(detectLayout(tensorOf(std::vector<std::uint8_t>(2048, 255), DType::UInt8, Shape{2, 16, 16, 4}), 3),
             PixelLayout::ChannelsLast);
  }

  void picturesHaveTheirPixelsInEveryLayout() {
    const auto pixelAt = [](const Shape& shape, PixelLayout layout, Picture::Place place) {
      const DatasetPtr dataset = holding(counting(shape, DType::UInt8));
      const PictureRequest request{{{"x"}}, layout, {1, 2}};
      const Picture picture = queryPicture(*dataset, request);
      const std::int64_t x = place.tile % picture.tilesAcross * picture.tileWidth + place.x;
      const std::int64_t y = place.tile / picture.tilesAcross * picture.tileHeight + place.y;
      const std::uint32_t colour = picture.pixels.argb[static_cast<std::size_t>(y * picture.pixels.width + x)];
      const bool readsOut = picture.placeOf(x, y)->tile == place.tile &&
                            queryPixel(*dataset, {request, place}).back() == std::to_string(colour & 0xFFU);
      return readsOut ? colour : 0;
    };
    QCOMPARE(pixelAt({2, 2, 5, 3}, PixelLayout::ChannelsLast, {0, 1, 1}), 0xFF303132U);
    QCOMPARE(pixelAt({2, 3, 2, 5}, PixelLayout::ChannelsFirst, {0, 1, 1}), 0xFF242E38U);
    QCOMPARE(pixelAt({2, 2, 5, 3}, PixelLayout::FramesLast, {2, 1, 1}), 0xFF323232U);
    QCOMPARE(pixelAt({2, 6, 2, 5}, PixelLayout::ColourFrames, {1, 1, 1}), 0xFF606A74U);
    const Picture floats =
        queryPicture(*holding(tensorOf<float>({-2, 6, NAN, 2}, DType::Float32, Shape{2, 2})), {{{"x"}}});
    QCOMPARE(floats.pixels.argb, (std::vector<std::uint32_t>{0xFF000000, 0xFFFFFFFF, 0xFFFF00FF, 0xFF808080}));
  }

  void aHugePictureIsThinnedAndSharpensOnZoom() {
    const DatasetPtr dataset = holding(counting({3000, 3000}, DType::UInt8));
    QCOMPARE(queryPicture(*dataset, {{{"x"}}}).pixelStep, 3);
    const Picture detail = queryDetail(*dataset, {{{{"x"}}}, {7, 9}, {10, 20}});
    QVERIFY(detail.pixelStep == 1 && detail.pixels.width == 10 &&
            (detail.pixels.argb[11] & 0xFFU) == (8 * 3000 + 11) % 256);
  }

  void tablesHoldJaggedLeavesAndText() {
    TensorDict dict(DictTraits{{2}});
    dict.set({"ragged"}, Jagged(counting({4}), 1, {1, 3}));
    dict.set({"words"}, Value(Json::Array{"=1+1", "a\tb"}, DataRole::PerRow));
    const DatasetPtr dataset = inMemory(dict);
    QCOMPARE(describe(*dataset, {{"ragged"}}).tableColumns, 3);
    COMPARE_TEXT(tabSeparated(queryTable(*dataset, {{{"ragged"}}, {0, 2}, {0, 3}}), false), "0\t\t\n1\t2\t3\n");
    COMPARE_TEXT(tabSeparated(queryTable(*dataset, {{{"words"}}, {0, 2}, {0, 1}}), true), "'=1+1\na\\tb\n");
  }

  void aRecordOfManyLeavesIsCut() {
    TensorDict dict(DictTraits{{3}});
    for (int i = 0; i < 500; ++i) dict.set({std::to_string(i)}, counting({3, 40}));
    const Record record = queryRecord(*inMemory(dict), {.position = 2}, {});
    QVERIFY(record.isCut && std::ssize(record.fields) == kMostRecordFields);
    QCOMPARE(record.fields.back().envelope.back().max, 119.0);
  }
};

TDSCOPE_TEST(ViewQueriesTest);

}  // namespace tdscope::test

#include "view_queries_test.moc"
