#include "core/compare/series.h"

#include <cmath>
#include <filesystem>

#include "core/analysis/change.h"
#include "core/base/text.h"
#include "core/compare/diff.h"
#include "core/compare/optimizer_state.h"
#include "core/compare/step_order.h"
#include "core/tensor/create.h"
#include "tests/support/step_fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class SeriesTest : public QObject {
  Q_OBJECT

  static Tensor four(double value) { return fullTensor(DType::Float32, {4}, value); }

  static std::string orderOf(const std::vector<std::string>& paths) {
    std::vector<std::string> names;
    for (const SeriesStep& step : orderCheckpoints(paths))
      names.push_back(step.name + (step.step ? "@" + std::to_string(*step.step) : ""));
    return join(names, " ");
  }

  static Node listOf(const std::vector<Json>& items) {
    TensorDict list;
    for (const Json& item : items) list.adopt(std::to_string(list.entries().size()), Value(item));
    return list;
  }

 private slots:
  void normsAndChangesAgreeWithAScalarSumAtAnyScale() {
    Dice dice(2);
    for (const auto& [from, to, scale] :
         std::vector<std::tuple<DType, DType, double>>{{DType::Float32, DType::Float32, 1},
                                                       {DType::Float32, DType::Float32, 1e-25},
                                                       {DType::Float32, DType::Float32, 1e30},
                                                       {DType::BFloat16, DType::BFloat16, 1},
                                                       {DType::Float16, DType::Float32, 1},
                                                       {DType::Float64, DType::Float64, 1e200},
                                                       {DType::Float64, DType::Float64, 1e-200},
                                                       {DType::Int64, DType::Int8, 20}}) {
      std::vector<double> values(4500);
      for (double& value : values) value = dice.normal() * scale;
      const Tensor before = castLazily(tensorOf(values, DType::Float64), from);
      for (double& value : values) value += dice.normal() * scale / 8;
      const Tensor after = castLazily(tensorOf(values, DType::Float64), to);
      const std::vector<double> a = realsOf(before);
      const std::vector<double> b = realsOf(after);
      double norm = 0;
      double distance = 0;
      double largest = 0;
      for (std::size_t i = 0; i < a.size(); ++i) {
        norm = std::hypot(norm, a[i]);
        distance = std::hypot(distance, b[i] - a[i]);
        largest = std::max(largest, std::abs(b[i]));
      }
      forEachInstructionSet([&] {
        const ValueChange found = computeChange(before, after);
        QVERIFY(std::abs(found.before.norm / norm - 1) < 1e-6);
        QVERIFY(std::abs(found.distance / distance - 1) < 1e-6);
        QVERIFY(found.after.largest == largest);
      });
    }
  }

  void aValueThatTurnsNanMakesTheChangeNan() {
    std::vector<float> values(100, 1);
    const Tensor ones = tensorOf(values, DType::Float32);
    values[5] = NAN;
    values[6] = -INFINITY;
    const Tensor spoilt = tensorOf(values, DType::Float32);
    const ValueChange found = computeChange(ones, spoilt);
    QVERIFY(std::isnan(found.relative()) && found.after.nan == 1 && found.after.inf == 1 && found.before.nan == 0);
    QCOMPARE(found.after.norm, std::sqrt(98.0));
    QCOMPARE(computeChange(spoilt, spoilt).relative(), 0.0);
    QCOMPARE(computeChange(four(0), four(0)).relative(), 0.0);
    QCOMPARE(computeChange(four(0), four(1)).relative(), HUGE_VAL);
    QCOMPARE(computeChange(four(1), tensorOf<float>({1, 1, 1, 1, 1, 1, 1, 1}, DType::Complex64)).relative(), 1.0);
    const auto holding = [](const Tensor& leaf) { return Dataset{.root = TensorDict({}, {{"x", leaf}})}; };
    QCOMPARE(diffDatasets(holding(four(2)), holding(four(3)), {}).at(0).relative, 0.5);
  }

  void stepsSortByNumber() {
    COMPARE_TEXT(orderOf({"/r7/step_1000.pt", "/r7/final.pt", "/r7/step_900.safetensors"}),
                 "step_900@900 step_1000@1000 final");
    COMPARE_TEXT(orderOf({"/r/ckpt-20/model.pt", "/r/ckpt-3/model.pt"}), "ckpt-3@3 ckpt-20@20");
    COMPARE_TEXT(orderOf({"/llama3_8b_20.h5", "/llama3_8b_3.h5"}), "llama3_8b_3@3 llama3_8b_20@20");
    COMPARE_TEXT(orderOf({"/epoch=1-step=90.ckpt", "/epoch=0-step=45.ckpt"}), "epoch=0-step=45@45 epoch=1-step=90@90");
    COMPARE_TEXT(orderOf({"/tuned.pt", "/base.pt"}), "tuned base");
    COMPARE_TEXT(orderOf({"/a/b", "/a/b"}), "b b");
  }

  void layersLineUpAcrossFormatsAndWhatDiffersIsMarked() {
    const Sandbox box;
    const Dataset first{
        .path = "/1",
        .root = groupOf({{"model", groupOf({{"module.a.w", four(1)}, {"gone", four(1)}, {"grown", four(1)}})}})};
    const DatasetPtr second = save(
        groupOf({{"a", groupOf({{"w", four(3)}})}, {"grown", counting({5})}, {"cut", counting({9000})}}), box / "2");
    const Dataset third{
        .path = "/3", .root = groupOf({{"a.w", four(6)}, {"cut", counting({9000})}, {"gone", Damaged{"it is torn"}}})};
    Dataset renamed = *second;
    renamed.path = "/2";
    std::filesystem::resize_file(box / "2/cut.memmap", 0);
    const Series series = followSeries({&third, &first, &renamed});
    QCOMPARE(series.steps.at(0).place, 1);
    QCOMPARE(series.layers.size(), 4);
    const std::vector<SeriesCell>& weight = series.layers[0].cells;
    QVERIFY(!weight[0].change && weight[1].change == 2.0 && weight[2].change == 1.0);
    QVERIFY(weight[0].magnitudes->norm == 2 && weight[2].magnitudes->largest == 6);
    QCOMPARE(weight[1].key, (Key{"a", "w"}));
    QCOMPARE(series.layers[0].greatestChange(), 1);
    QVERIFY(!series.layers[0].isAuxiliary && series.layers[3].isAuxiliary);
    const std::vector<SeriesCell>& gone = series.layers[1].cells;
    QVERIFY(gone[0].magnitudes && gone[1].problem == "absent" && gone[2].problem == "it is torn");
    COMPARE_TEXT(series.layers[2].cells[1].problem, "shape [4] to [5]");
    QCOMPARE(series.layers[2].cells[1].magnitudes->largest, 4.0);
    const std::vector<SeriesCell>& cut = series.layers[3].cells;
    VERIFY_CONTAINS(cut[1].problem, "cut.memmap");
    QVERIFY(!cut[1].magnitudes && !cut[2].change && cut[2].magnitudes->largest == 8999);
  }

  void optimizerStateIsNamedOnlyWhereItCanBeTold() {
    const auto stateOf = [](std::int64_t size) {
      return groupOf({{"step", fullTensor(DType::Float32, {}, 1)}, {"exp_avg", counting({size}, DType::Float32)}});
    };
    const auto ownersWith = [&](const TensorDict& groups) {
      const TensorDict model =
          groupOf({{"a", four(0)}, {"n.running_mean", four(0)}, {"b", four(0)}, {"c", counting({7}, DType::Float32)}});
      const TensorDict optimizer = groupOf(
          {{"state", groupOf({{"0", stateOf(4)}, {"1", stateOf(4)}, {"2", stateOf(7)}})}, {"param_groups", groups}});
      std::string text;
      for (const auto& [key, owner] : parametersOfOptimizers(groupOf({{"model", model}, {"optimizer", optimizer}})))
        text += key.back() + "=" + owner.name + (owner.isGuessed ? "? " : " ");
      return text;
    };
    COMPARE_TEXT(ownersWith(groupOf(
                     {{"0", groupOf({{"params", listOf({0, 1, 2})}, {"param_names", listOf({"x", "y", "z"})}})}})),
                 "0=x 1=y 2=z ");
    COMPARE_TEXT(ownersWith(groupOf({{"0", groupOf({{"params", Value(Json::Array{0, 1, 2})}})}})),
                 "0=model/a? 1=model/b? 2=model/c? ");
    COMPARE_TEXT(
        ownersWith(groupOf({{"0", groupOf({{"params", listOf({0})}})}, {"1", groupOf({{"params", listOf({1, 2})}})}})),
        "2=model/c? ");
  }
};

TDSCOPE_TEST(SeriesTest);

}  // namespace tdscope::test

#include "series_test.moc"
