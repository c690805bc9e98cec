#include <cmath>

#include "core/analysis/masked.h"
#include "core/analysis/quantiles/quantile_search.h"
#include "core/tensor/reshape.h"
#include "core/tensor/sources/derived.h"
#include "core/views/plots/histogram_query.h"
#include "core/views/statistics/profile_query.h"
#include "core/vocabulary/results/value_range.h"
#include "tests/support/step_fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class ProfileTest : public QObject {
  Q_OBJECT

  using Reals = std::vector<double>;
  static inline const Reals kFractions{0.99, 0, 0.01, 0.5, 1};

  static void compareQuantiles(const Reals& seen, const Reals& values) {
    const Reals wanted = quantilesOf(values, kFractions);
    QCOMPARE(seen.size(), wanted.size());
    for (std::size_t i = 0; i < seen.size(); ++i) QVERIFY(std::abs(seen[i] - wanted[i]) <= 1e-14 * std::abs(wanted[i]));
  }

  static double randomValue(Dice& dice, int kind) {
    if (dice.between(0, 50) == 0)
      return std::array<double, 5>{NAN, HUGE_VAL, -HUGE_VAL, -0.0, 0}[static_cast<std::size_t>(dice.between(0, 4))];
    if (kind == 0) return static_cast<double>(dice.between(-2, 2));
    return kind == 1 ? 1000 + dice.normal() * 1e-9 : std::exp(20 * dice.normal()) * dice.normal();
  }

  static std::vector<std::vector<double>> computeQuantiles(const ChannelViews& channels, SampledStatistics first,
                                                           std::span<const double> fractions, std::int64_t room,
                                                           int& passes) {
    QuantileSearch search(std::move(first), fractions, room);
    for (passes = 0; const auto pass = search.nextPass(); ++passes) search.take(pass->plan(channels).run());
    return search.quantiles();
  }

 private slots:
  void quantilesOfLongRunsAndHolesTakeOnePass() {
    Dice dice(8);
    for (const DType dtype : {DType::Float32, DType::BFloat16, DType::UInt8, DType::Int64}) {
      Reals values(60'000);
      for (double& value : values) value = 100 + 20 * dice.normal();
      const Tensor stored = castLazily(tensorOf(values, DType::Float64), dtype);
      const Tensor tensor = reshaped(concatenated({zeroBytesTensor(dtype, {30'090}), stored}, dtype), {30, 3, 1001});
      const ChannelViews channels = ChannelViews::of(tensor, 1);
      forEachInstructionSet([&] {
        int passes = 0;
        const auto quantiles = computeQuantiles(channels, SampledStatisticsOf<false>().plan(channels).run(), kFractions,
                                                kQuantileRoom, passes);
        QCOMPARE(passes, 1);
        for (std::int64_t i = 0; i < 3; ++i)
          compareQuantiles(quantiles.at(static_cast<std::size_t>(i)), realsOf(tensor[{Slice{}, i}]));
      });
    }
  }

  void quantilesOfEachChannelAreExactHoweverLittleRoomThereIs() {
    Dice dice(7);
    for (int round = 0; round < 66; ++round) {
      const Shape shape{round < 36 ? dice.between(1, 300) : dice.between(4200, 6000), dice.between(1, 4),
                        dice.between(1, 5)};
      Reals values(static_cast<std::size_t>(elementCount(shape)));
      std::vector<std::uint8_t> truths;
      for (double& value : values) {
        value = randomValue(dice, round % 3);
        truths.push_back(dice.between(0, 2) > 0 ? 1 : 0);
      }
      const std::vector<std::size_t> order =
          round % 4 == 0 ? std::vector<std::size_t>{2, 0, 1} : std::vector<std::size_t>{0, 1, 2};
      const Tensor tensor = permuted(
          castLazily(tensorOf(values, DType::Float64, shape), round % 5 == 0 ? DType::Float32 : DType::Float64), order);
      const auto mask =
          round % 2 == 0 ? std::optional(permuted(tensorOf(truths, DType::Bool, shape), order)) : std::nullopt;
      auto axis = static_cast<std::size_t>(dice.between(0, 2));
      if (round >= 36 && tensor.size(axis) > 5) axis = (axis + 1) % 3;  // a channel then has enough for a sample
      const ChannelViews channels = ChannelViews::of(tensor, axis, mask);
      SampledStatistics first = SampledStatisticsOf<false>().plan(channels).run();
      const std::vector<Statistics> statistics = first.channels;
      if (round >= 36 && round % 7 < 3) {  // a sample that misleads
        for (std::vector<double>& sample : first.samples) {
          std::ranges::sort(sample);
          sample.erase(sample.begin(), sample.begin() + std::ssize(sample) * (round % 7 + 1) / 3);
        }
      }
      int passes = 0;
      const bool hasRoom = round >= 30 && round % 11 > 2;
      const auto quantiles = computeQuantiles(channels, first, kFractions, hasRoom ? kQuantileRoom : 1, passes);
      QVERIFY(round < 36 || !first.samples.empty());
      QVERIFY(!hasRoom || (round >= 36 && round % 7 < 3) || passes <= 1);
      QCOMPARE(std::ssize(quantiles), tensor.size(axis));
      for (std::size_t channel = 0; channel < quantiles.size(); ++channel) {
        Index index(axis, Slice{});
        index.emplace_back(static_cast<std::int64_t>(channel));
        const Reals all = realsOf(tensor[index]);
        const Reals counted = mask ? realsOf((*mask)[index]) : Reals(all.size(), 1);
        Reals kept;
        for (std::size_t i = 0; i < all.size(); ++i) {
          if (counted[i] != 0) kept.push_back(all[i]);
        }
        QCOMPARE(statistics[channel].count, std::ssize(kept));
        QCOMPARE(statistics[channel].zeros, std::ranges::count(kept, 0));
        compareQuantiles(quantiles[channel], kept);
      }
    }
  }

  void aTerabyteOfHolesCountsWithoutBeingRead() {
    const Tensor vast = concatenated(
        {zeroBytesTensor(DType::Float32, {1LL << 38}), tensorOf<float>({-3, 4}, DType::Float32)}, DType::Float32);
    const Dataset dataset{.root = TensorDict({(1LL << 37) + 1}, {{"v", reshaped(vast, {(1LL << 37) + 1, 2})}})};
    const LeafProfile all = queryProfiles(dataset, {{{"v"}}, {1, {0, 0.5, 1}}}).at(0);
    QCOMPARE(all.whole.quantiles, (Reals{-3, 0, 4}));
    QCOMPARE(all.channels.at(1).quantiles, (Reals{0, 0, 4}));
    QCOMPARE(queryProfiles(dataset, {{{"v"}}, {.quantiles = {0.5}, .mask = "v"}}).at(0).whole.quantiles, Reals{0.5});
  }

  void valuesThatChangeBetweenPassesAreRefused() {
    int passes = 0;
    for (const std::int64_t count : {100, 100'000}) {
      const SampledStatistics before = SampledStatisticsOf<true>().plan(ChannelViews::of(counting({count}), {})).run();
      const ChannelViews after = ChannelViews::of(counting({count})[{Slice{count / 2}}], {});
      for (const std::int64_t room : {kQuantileRoom, std::int64_t{1}})
        VERIFY_ERROR(computeQuantiles(after, before, kFractions, room, passes), "changed");
    }
  }

  void maskedValuesAreReadFromAnyPlace() {
    constexpr std::int64_t kCount = 700'000;
    std::vector<std::uint8_t> truths(kCount);
    std::vector<std::int32_t> wanted;
    for (std::int32_t i = 0; i<kCount; i += i> 100'000 && i < 500'000 ? 500'000 : 3) {
      truths[static_cast<std::size_t>(i)] = 1;
      wanted.push_back(i);
    }
    const Tensor kept = maskedValues(counting({kCount}, DType::Int32), tensorOf(truths, DType::Bool));
    QVERIFY(valuesOf<std::int32_t>(kept) == wanted);
    QCOMPARE(valuesOf<std::int32_t>(kept[{-1}]).at(0), wanted.back());
  }

  void eachMemberOfAStackTakesItsRowOfTheMask() {
    const Dataset stack{.root = TensorDict::lazyStack({groupOf({{"x", counting({2})}, {"n", counting({})}}),
                                                       groupOf({{"x", counting({5})}, {"n", counting({})}})},
                                                      0)};
    std::string counts;
    for (const LeafProfile& leaf : queryProfiles(stack, {{}, {.mask = "x > 0"}}))
      counts += leaf.skipped.empty() ? std::to_string(leaf.whole.statistics.count) : "-";
    COMPARE_TEXT(counts, "-1-4-");
    QCOMPARE(queryProfiles(stack, {{{"1", "x"}, "2:"}, {.mask = "x < max(x)"}}).at(0).whole.statistics.count, 2);
    QCOMPARE(queryProfiles(stack, {{{"n"}}, {.mask = "len(x) > 2"}}).at(0).whole.statistics.count, 1);
  }

  void aDamagedMemberOfAStackLeavesTheOthersTheirMasks() {
    const Dataset stack{
        .root = TensorDict::lazyStack({groupOf({{"x", counting({4})}}), Damaged{"its meta.json is cut short"}}, 0)};
    QCOMPARE(queryProfiles(stack, {{{"0", "x"}}, {.mask = "1 > 0"}}).at(0).whole.statistics.count, 4);
    QCOMPARE(queryProfiles(stack, {{}, {.mask = "1 > 0"}}).at(0).whole.statistics.count, 4);
  }

  void aMaskFollowsTheSelectionAndSkipsWhatItDoesNotFit() {
    const TensorDict dict({4}, {{"x", counting({4, 2})},
                                {"jagged", Jagged(counting({6}), 1, {1, 2, 3, 0})},
                                {"row", counting({4})},
                                {"mask", digitsOf("10110100", DType::Bool, Shape{4, 2})}});
    const Dataset ring{.root = dict, .rows = {.filledRows = 4, .oldestRow = 2}};
    const auto maskedOf = [&](const Selection& selection, const char* mask) {
      return queryProfiles(ring, {selection, {.quantiles = {0, 1}, .mask = mask}}).at(0).whole.quantiles;
    };
    QCOMPARE(maskedOf({{"x"}, ":3", RowChoice{.oldestFirst = true}}, "mask"), (Reals{0, 5}));
    QCOMPARE(maskedOf({{"x"}, "1:, 0"}, "mask"), (Reals{2, 2}));
    QCOMPARE(maskedOf({{"x"}}, "row == 3"), (Reals{6, 7}));
    QCOMPARE(maskedOf({{"jagged"}}, "row > 0 and jagged < 5"), (Reals{1, 4}));
    QCOMPARE(maskedOf({{"x"}}, "False"), Reals{});
    VERIFY_ERROR(maskedOf({{"row"}}, "mask"), "row: the mask does not fit");
    VERIFY_ERROR(maskedOf({{"x"}}, "msk"), "in the mask, column 1");
    VERIFY_ERROR(queryProfiles(ring, {{{"x"}}, {2}}), "has no axis 2");
    VERIFY_ERROR(queryProfiles(ring, {{{"x"}}, {{}, {1.5}}}), "from 0 to 1");

    const std::vector<LeafProfile> all = queryProfiles(ring, {{}, {.axis = -1, .mask = "mask"}});
    QCOMPARE(all.at(0).channels.at(1).statistics.finite->mean, 4.0);
    VERIFY_CONTAINS(all.at(1).skipped, "does not fit");
    VERIFY_CONTAINS(all.at(2).skipped, "does not fit");

    const HistogramAnswer counted = queryHistogram(ring, {{{"x"}}, 64, {RangeMode::Full}, "mask"}, {}, {});
    QCOMPARE(counted.bins.inside.counts, (std::vector<std::int64_t>{1, 0, 1, 1, 0, 1}));
    QCOMPARE(queryHistogram(ring, {{{"x"}}, 64, {}, "False"}, {}, {}).statistics.count, 0);
  }
};

TDSCOPE_TEST(ProfileTest);

}  // namespace tdscope::test

#include "profile_test.moc"
