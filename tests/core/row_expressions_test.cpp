// Expressions over rows of any kind, against an evaluator that holds each row as a plain list.

#include <cmath>
#include <numeric>

#include "core/episodes/layouts/steps.h"
#include "core/expression/expression.h"
#include "core/search/find.h"
#include "core/search/row_values.h"
#include "core/search/top.h"
#include "core/tensor/sources/derived.h"
#include "core/vocabulary/expression_text.h"
#include "tests/support/step_fixtures.h"
#include "tests/support/test_registry.h"

// NOLINTBEGIN(modernize-raw-string-literal): moc misreads a raw string that has escapes or lone quotes

namespace tdscope::test {

class RowExpressionsTest : public QObject {
  Q_OBJECT

  using Reals = std::vector<double>;
  using Rows = std::vector<Reals>;
  enum class Form : std::uint8_t { Dense, Jagged, Stack };

  /// Text, and each row's values. It has as many as x does, or else one.
  struct Formula {
    std::string text;
    Rows rows;
  };

  static Rows randomRows(Dice& dice, const std::vector<std::int64_t>& lengths) {
    Rows rows;
    for (const std::int64_t length : lengths) {
      for (double& value : rows.emplace_back(length))
        value = dice.between(0, 2000) == 0 ? NAN : static_cast<double>(dice.between(-8, 8)) / 2;
    }
    return rows;
  }

  static TensorDict dictOf(Form form, const Rows& x, const Rows& y) {
    std::vector<Tensor> xs;
    std::vector<Tensor> ys;
    std::vector<Node> members;
    for (std::size_t row = 0; row < x.size(); ++row) {
      members.emplace_back(groupOf({{"x", xs.emplace_back(tensorOf(x[row], DType::Float64))},
                                    {"y", ys.emplace_back(tensorOf(y[row], DType::Float64, Shape{}))}}));
    }
    if (form == Form::Stack) return TensorDict::lazyStack(members, 0);
    const Jagged jagged = Jagged::of(xs, DType::Float64, 1);
    const Node leaf =
        form == Form::Jagged ? Node(jagged) : reshaped(jagged.values(), {std::ssize(x), std::ssize(x[0])});
    return {{std::ssize(x)}, {{"x", leaf}, {"y", concatenated(ys, DType::Float64)}}};
  }

  static double placeOfBest(const Reals& row, double sign) {
    const auto nan = std::ranges::find_if(row, [](double value) { return std::isnan(value); });
    const auto best =
        nan != row.end() ? nan : std::ranges::max_element(row, {}, [=](double value) { return sign * value; });
    return static_cast<double>(best - row.begin());
  }

  static double spreadOf(const Reals& row) {
    const double mean = std::reduce(row.begin(), row.end()) / static_cast<double>(row.size());
    double squares = 0;
    for (const double value : row) squares += (value - mean) * (value - mean);
    return std::sqrt(squares / static_cast<double>(row.size()));
  }

  /// Halves and their products are exact, so only the outermost function may round.
  static Formula randomFormula(Dice& dice, int depth, const Rows& x, const Rows& y) {
    using OfElements = double (*)(double, double, double);
    using OfRow = double (*)(const Reals&);
    static const std::vector<std::pair<const char*, OfElements>> kOfElements{
        {"(A + B * C)", [](double a, double b, double c) { return a + b * c; }},
        {"(where(A > 0, B, C))", [](double a, double b, double c) { return a > 0 ? b : c; }},
        {"(where(A, 2, B) - C)", [](double a, double b, double c) { return (a != 0 ? 2 : b) - c; }},
        {"(where(A in [1, -0.5, 3], B, C))",
         [](double a, double b, double c) { return a == 1 || a == -0.5 || a == 3 ? b : c; }},
        {"(B * (A not in [0, 2]) + C)",
         [](double a, double b, double c) { return b * (a != 0 && a != 2 ? 1 : 0) + c; }}};
    static const std::vector<std::pair<const char*, OfRow>> kOfRows{
        {"sum(A)", [](const Reals& row) { return std::reduce(row.begin(), row.end()); }},
        {"max(A)", [](const Reals& row) { return row[static_cast<std::size_t>(placeOfBest(row, 1))]; }},
        {"min(A)", [](const Reals& row) { return row[static_cast<std::size_t>(placeOfBest(row, -1))]; }},
        {"argmax(A)", [](const Reals& row) { return placeOfBest(row, 1); }},
        {"argmin(A)", [](const Reals& row) { return placeOfBest(row, -1); }},
        {"(y * 0 + (2 in A))", [](const Reals& row) { return std::ranges::count(row, 2) > 0 ? 1.0 : 0.0; }}};
    if (depth == 0) return dice.between(0, 2) > 0 ? Formula{"x", x} : Formula{"y", y};
    const Formula a = randomFormula(dice, depth - 1, x, y);
    Formula made{.rows = Rows(x.size())};
    if (dice.between(0, 2) == 0) {
      const auto& [form, of] = kOfRows[static_cast<std::size_t>(dice.between(0, std::ssize(kOfRows) - 1))];
      made.text = QString(form).replace('A', asText(a.text)).toStdString();
      for (std::size_t row = 0; row < x.size(); ++row)
        made.rows[row] = {of(a.rows[row]) + (form[0] == '(' ? 0 * y[row][0] : 0)};
      return made;
    }
    const Formula b = randomFormula(dice, depth - 1, x, y);
    const Formula c = randomFormula(dice, 0, x, y);
    const auto& [form, of] = kOfElements[static_cast<std::size_t>(dice.between(0, std::ssize(kOfElements) - 1))];
    made.text = QString(form)
                    .replace('A', asText(a.text))
                    .replace('B', asText(b.text))
                    .replace('C', asText(c.text))
                    .toStdString();
    for (std::size_t row = 0; row < x.size(); ++row) {
      const auto at = [&](const Formula& side, std::size_t i) { return side.rows[row][i % side.rows[row].size()]; };
      for (std::size_t i = 0; i < std::max({a.rows[row].size(), b.rows[row].size(), c.rows[row].size()}); ++i)
        made.rows[row].push_back(of(at(a, i), at(b, i), at(c, i)));
    }
    return made;
  }

  static bool agree(const Reals& seen, const Reals& wanted, double tolerance = 0) {
    return std::ranges::equal(seen, wanted, [=](double a, double b) {
      return a == b || (std::isnan(a) && std::isnan(b)) || std::abs(a - b) <= tolerance * (1 + std::abs(b));
    });
  }

  static Reals valuesOfExpression(std::string_view expression, const TensorDict& dict) {
    return realsOf(evaluate(expression, dict).values);
  }

  /// The rows by their best value, NaN first, and of equals the first.
  static void compareRanking(const Dataset& dataset, const Formula& formula, bool lowest) {
    const double sign = lowest ? -1 : 1;
    const auto bestOf = [&](std::size_t row) {
      const double best = formula.rows[row][static_cast<std::size_t>(placeOfBest(formula.rows[row], sign))];
      return std::isnan(best) ? HUGE_VAL : sign * best;
    };
    std::vector<std::size_t> order(formula.rows.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), bestOf);
    const Ranking ranking = rankRows(dataset, {formula.text, 5, lowest}, {});
    QCOMPARE(ranking.rows.size(), 5);
    for (std::size_t i = 0; i < ranking.rows.size(); ++i) {
      QVERIFY2(ranking.rows[i].row == Shape{static_cast<std::int64_t>(order[i])}, formula.text.c_str());
      if (formula.rows[order[i]].size() > 1)
        QCOMPARE(static_cast<double>(ranking.rows[i].element.at(0)), placeOfBest(formula.rows[order[i]], sign));
    }
  }

  static TensorDict withPrompts() {
    return {{4},
            {{"prompt", Value(Json::Array{"high tide", "it's low", "Köln\nreward", ""}, DataRole::PerRow)},
             {"task", Value("high tide")},
             {"reward", counting({4})}}};
  }

 private slots:
  void randomFormulasAgreeWithAScalarEvaluator() {
    Dice dice(19);
    for (const Form form : {Form::Dense, Form::Jagged, Form::Stack}) {
      // One row is longer than what is computed at once.
      std::vector<std::int64_t> lengths(form == Form::Dense ? 250 : 120, 19);
      for (std::int64_t& length : lengths) length = form == Form::Dense ? length : dice.between(1, 40);
      if (form != Form::Dense) lengths[50] = 4200;
      const Rows x = randomRows(dice, lengths);
      const Rows y = randomRows(dice, std::vector<std::int64_t>(lengths.size(), 1));
      const Dataset dataset{.root = dictOf(form, x, y)};
      for (int round = 0; round < 40; ++round) {
        const Formula formula = randomFormula(dice, 1 + round % 2, x, y);
        Reals flat;
        Reals spreads;
        std::vector<std::int64_t> positive;
        for (const Reals& row : formula.rows) {
          if (std::ranges::any_of(row, [](double value) { return value > 3; })) positive.push_back(std::ssize(spreads));
          flat.insert(flat.end(), row.begin(), row.end());
          spreads.push_back(spreadOf(row));
        }
        QVERIFY2(agree(valuesOfExpression(formula.text, dataset.dict()), flat), formula.text.c_str());
        QVERIFY2(agree(valuesOfExpression("std(" + formula.text + ")", dataset.dict()), spreads, 1e-9),
                 formula.text.c_str());
        QCOMPARE(findRows(dataset, {formula.text + " > 3", 1000}).positions, positive);
        compareRanking(dataset, formula, round % 4 < 2);
      }
    }
  }

  void everyInstructionSetFoldsRowsOfEveryWidthAlike() {
    Dice dice(3);
    for (const std::int64_t width : {1, 7, 8, 17, 33, 5000}) {
      std::vector<float> values(static_cast<std::size_t>(3 * width));
      for (float& value : values) value = static_cast<float>(dice.normal());
      values[static_cast<std::size_t>(width + width / 2)] = NAN;
      const TensorDict dict({3}, {{"x", tensorOf(values, DType::Float32, Shape{3, width})}});
      const Reals first(values.begin(), values.begin() + width);
      std::optional<Reals> norms;
      forEachInstructionSet([&] {
        const Reals own = valuesOfExpression("norm(x)", dict);
        QVERIFY(agree(own, norms.value_or(own)));
        norms = own;
        QCOMPARE(own[0], std::sqrt(std::inner_product(first.begin(), first.end(), first.begin(), 0.0)));
        for (const auto& [expression, wanted] :
             {std::pair{"max(x)", std::ranges::max(first)}, {"min(x)", std::ranges::min(first)}}) {
          const Reals seen = valuesOfExpression(expression, dict);
          QVERIFY(seen[0] == wanted && std::isnan(seen[1]) && !std::isnan(seen[2]));
        }
      });
    }
  }

  void exponentialsAreWithinOneUnitInTheLastPlace() {
    std::vector<float> values{0, NAN, INFINITY, -INFINITY, 3e38F, -3e38F};
    for (int i = -12'000; i < 12'000; ++i) values.push_back(static_cast<float>(i) / 101);
    const TensorDict dict({}, {{"x", tensorOf(values, DType::Float32)}});
    forEachInstructionSet([&] {
      const auto seen = valuesOf<float>(evaluate("exp(x)", dict).values);
      QVERIFY(seen[0] == 1 && std::isnan(seen[1]));
      for (std::size_t i = 2; i < values.size(); ++i) {
        const float wanted = std::exp(values[i]);
        QVERIFY2(seen[i] == wanted || std::nextafter(seen[i], wanted) == wanted, std::to_string(values[i]).c_str());
      }
    });
  }

  void theBestRowsAreTheSameHoweverManyPartsShareThem() {
    Dice dice(8);
    for (const std::int64_t width : {1, 3, 300'000}) {
      const std::int64_t count = 3'000'000 / width;
      std::vector<float> values(static_cast<std::size_t>(count * width));
      for (float& value : values) value = static_cast<float>(dice.between(0, 400'000));
      const Dataset dataset{
          .root = TensorDict(
              {count}, {{"x", castLazily(tensorOf(values, DType::Float32, Shape{count, width}), DType::Float64)}})};
      std::vector<std::pair<float, std::int64_t>> wanted;
      for (std::int64_t row = 0; row < count; ++row)
        wanted.emplace_back(-*std::max_element(values.begin() + row * width, values.begin() + (row + 1) * width), row);
      std::ranges::partial_sort(wanted, wanted.begin() + 9);
      const Ranking ranking = rankRows(dataset, {"x", 9}, {});
      for (std::size_t i = 0; i < 9; ++i) QCOMPARE(ranking.rows.at(i).row, Shape{wanted[i].second});
    }
  }

  void aRisingCounterAndEqualValuesRankAsAnyOthers() {
    const Dataset dataset{.root = TensorDict({6400}, {{"x", counting({6400})}})};
    forEachInstructionSet([&] {
      COMPARE_TEXT(Json(rankRows(dataset, {"x", 1}, {}).rows.at(0).row).dump(), "[6399]");
      COMPARE_TEXT(Json(rankRows(dataset, {"x[::-1]", 1, true}, {}).rows.at(0).row).dump(), "[6399]");
    });
    COMPARE_TEXT(Json(rankRows(dataset, {"x // 1000", 1}, {}).rows.at(0).row).dump(), "[6000]");
    COMPARE_TEXT(Json(rankRows(dataset, {"x * 0", 1, true}, {}).rows.at(0).row).dump(), "[0]");
  }

  void raggedRowsAreIndexedMeasuredAndMayBeEmpty() {
    const TensorDict dict(
        {3}, {{"x", Jagged(counting({10}), 2, {2, 2, 0, 2, 3, 2})}, {"other", Jagged(counting({10}), 1, {5, 0, 5})}});
    QCOMPARE(valuesOfExpression("len(x)", dict), (Reals{2, 0, 3}));
    QCOMPARE(valuesOfExpression("sum(x[..., 1])", dict), (Reals{4, 0, 21}));
    QCOMPARE(valuesOfExpression("sum(x * [1, 0])", dict), (Reals{2, 0, 18}));
    QCOMPARE(valuesOfExpression("max(x)", dict), (Reals{3, -HUGE_VAL, 9}));
    QCOMPARE(rankRows({.root = dict}, {"x", 3, true}, {}).rows.size(), 2);
    QCOMPARE(withDerived(dict, "twice = 2 * x").get({"twice"}).kind(), NodeKind::Jagged);
    VERIFY_ERROR(evaluate("x + other", dict), "differ in length");
    VERIFY_ERROR(evaluate("x * [1, 2, 3]", dict), "row 0 has the shape [2, 2]");
    VERIFY_ERROR(evaluate("x[0]", dict), "within each row");
  }

  void unequalAgentsAreJoinedInEachRow() {
    const TensorDict agents = TensorDict::lazyStack(
        {TensorDict({2}, {{"obs", counting({2, 1})}}), TensorDict({2}, {{"obs", counting({2, 3}, DType::Float32)}})},
        1);
    QCOMPARE(valuesOfExpression("sum(agents/obs)", TensorDict({2}, {{"agents", agents}})), (Reals{3, 13}));
    QCOMPARE(valuesOfExpression("sum(obs)", agents), (Reals{0, 3, 1, 12}));
    const FoundValue found = locateValue({.root = agents}, {"max(obs)", {1, 1}, Sought::Highest});
    QCOMPARE(found.key, (Key{"1", "obs"}));
    QCOMPARE(found.index, (Shape{1, 2}));
    VERIFY_ERROR(evaluate("x", TensorDict::lazyStack({groupOf({{"x", counting({2})}}), groupOf({})}, 0)),
                 "missing from member 1");
  }

  void largeIntegersStayExact() {
    constexpr std::int64_t kLarge = (1LL << 60) + 1;
    const Tensor ids = tensorOf<std::int64_t>({kLarge, kLarge + 1, kLarge + 3, kLarge + 2}, DType::Int64);
    const TensorDict dict({2}, {{"id", reshaped(ids, {2, 2})}, {"jagged", Jagged(ids, 1, {3, 1})}});
    QCOMPARE(valuesOfExpression("id in [1152921504606846978, 5]", dict), (Reals{0, 1, 0, 0}));
    QCOMPARE(valuesOfExpression("id % 8 in (1, 4) or id % 8 in (3,)", dict), (Reals{1, 0, 1, 1}));
    QCOMPARE(valuesOfExpression("argmax(id)", dict), (Reals{1, 0}));
    QCOMPARE(valuesOfExpression("diff(id)", dict), (Reals{0, 0, 3, 1}));
    QCOMPARE(valuesOfExpression("where(id % 2, id, 0) == 1152921504606846977", dict), (Reals{1, 0, 0, 0}));
    QCOMPARE(valuesOfExpression("max(jagged) - min(jagged)", dict), (Reals{3, 0}));
  }

  void textIsComparedSearchedAndMeasured() {
    const TensorDict dict = withPrompts();
    for (const auto& [expression, wanted] : std::vector<std::pair<std::string, Reals>>{
             {"prompt == 'high tide'", {1, 0, 0, 0}},
             {"'' != prompt", {1, 1, 1, 0}},
             {"prompt == task", {1, 0, 0, 0}},
             {"contains(prompt, " + textInExpression("it's") + ")", {0, 1, 0, 0}},
             {"contains(\"prompt\", '\\nr')", {0, 0, 1, 0}},
             {"'reward' in prompt", {0, 0, 1, 0}},
             {"'i' not in prompt and 'reward' == 3", {0, 0, 0, 1}},
             {"prompt in ['', 'high tide']", {1, 0, 0, 1}},
             {"len(prompt) + 0 * reward", {9, 8, 11, 0}}})
      QVERIFY2(valuesOfExpression(expression, dict) == wanted, expression.c_str());
    VERIFY_ERROR(evaluate("prompt", dict), "prompt is text");
    VERIFY_ERROR(evaluate("prompt > 1", dict), "prompt is text");
    VERIFY_ERROR(evaluate("'rewrd' == 1", dict), "column 1: rewrd: no such key");
    VERIFY_ERROR(evaluate("contains(prompt, 'a", dict), "never closed");
    const TensorDict stack = TensorDict::lazyStack({groupOf({{"p", Value("ab")}}), groupOf({{"p", Value("b")}})}, 0);
    QCOMPARE(valuesOfExpression("contains(p, 'a')", stack), (Reals{1, 0}));
    for (const Key& key : {Key{"a'b", "c\"/"}, Key{"0"}, Key{"not"}, Key{"a b"}, Key{"a\\"}}) {
      TensorDict awkward(DictTraits{{2}});
      awkward.set(key, counting({2}));
      QCOMPARE(valuesOfExpression(keyInExpression(key), awkward), (Reals{0, 1}));
    }
    QCOMPARE(splitExpressions(" a[:, 0], where(a, 1, 2),, contains(p, ',\\'') "),
             (std::vector<std::string>{"a[:, 0]", "where(a, 1, 2)", "contains(p, ',\\'')"}));
  }

  void differencesStopAtEpisodeEndsInAnyRing() {
    Dice dice(5);
    constexpr std::int64_t kRows = 30;
    for (int round = 0; round < 40; ++round) {
      const std::int64_t environments = 1 + round % 3;
      const Shape batchSize = environments == 1 ? Shape{kRows} : Shape{kRows, environments};
      const bool isFull = round % 2 == 0;
      const RowModel rows{.filledRows = isFull ? kRows : dice.between(0, kRows),
                          .oldestRow = isFull ? dice.between(0, kRows - 1) : 0};
      Reals x;
      std::vector<std::uint8_t> done;
      std::vector<std::int64_t> ids;
      for (std::int64_t i = 0; i < kRows * environments; ++i) {
        x.insert(x.end(), {dice.normal(), dice.normal()});
        done.push_back(dice.between(0, 5) == 0 ? 1 : 0);
        ids.push_back((i < environments ? 0 : *(ids.end() - environments)) + (dice.between(0, 9) == 0 ? 1 : 0));
      }
      std::ranges::rotate(ids, ids.end() - rows.oldestRow * environments);
      TensorDict dict(batchSize, {{"x", tensorOf(x, DType::Float64, withLeading({2}, 0, batchSize))}});
      dict.set({"next", "done"}, tensorOf(done, DType::Bool, batchSize));
      dict.set({"collector", "traj_ids"}, tensorOf(ids, DType::Int64, batchSize));
      Reals wanted(x.size());
      for (std::int64_t step = environments; step < *rows.filledRows * environments; ++step) {
        const auto own = static_cast<std::size_t>((step + rows.oldestRow * environments) % (kRows * environments));
        const std::size_t before = (own + done.size() - static_cast<std::size_t>(environments)) % done.size();
        for (std::size_t i = 0; i < 2 && done[before] == 0 && ids[before] == ids[own]; ++i)
          wanted[2 * own + i] = x[2 * own + i] - x[2 * before + i];
      }
      const Dataset dataset{.root = dict, .rows = rows};
      QCOMPARE(realsOf(evaluateOverRows("diff(x)", dataset, kWholeCapacity).values), wanted);
      wanted.resize(static_cast<std::size_t>(2 * *rows.filledRows * environments));
      QCOMPARE(realsOf(evaluateOverRows("diff(x)", dataset, {}).values), wanted);
    }
    const Dataset episodesInRows{.root = TensorDict({2, 3}, {{"x", counting({2, 3})}}), .rows = {.timeAxis = 1}};
    QCOMPARE(realsOf(evaluateOverRows("diff(x * x)", episodesInRows, {}).values), (Reals{0, 1, 3, 0, 7, 9}));
    std::string nested = "x";
    for (int depth = 0; depth < 20; ++depth) nested = "diff(" + nested + ")";
    VERIFY_ERROR(evaluate(nested, episodesInRows.dict()), "past the limit");
  }

  void columnsAreReadAtTheElementThatWasFound() {
    TensorDict dict = withPrompts();
    dict.set({"x"}, tensorOf<float>({0, 1, 2, 5, 9, 3, 1, 1, 1, 8, 0, 0}, DType::Float32, Shape{4, 3}));
    dict.set({"pair"}, counting({4, 2}));
    dict.set({"wide"}, counting({4, 300}));
    const Dataset dataset{.root = dict};
    const std::vector<std::string> shown{"prompt", "reward", "x + 1", "pair", "wide"};
    for (const char* expression : {"x", "max(x)", "2 * max(x)"}) {
      const RankedRow best = rankRows(dataset, {expression, 1, false, shown}, {}).rows.at(0);
      QCOMPARE(best.element, Shape{1});
      COMPARE_TEXT(Json(best.cells).dump(), "[\"it's low\",1,10.0,[2,3],\"300 values\"]");
    }
    COMPARE_TEXT(Json(findRows(dataset, {"x > 4", 9, {"x"}}).cells).dump(), "[[5.0],[8.0]]");
    const FoundValue found = locateValue(dataset, {"max(abs(x[:, 1:])) > 4", {1}});
    QCOMPARE(found.key, Key{"x"});
    QCOMPARE(found.index, (Shape{1, 1}));
    COMPARE_TEXT(found.expression, "abs(x[:, 1:])");
    QVERIFY(!locateValue(dataset, {"norm(x)", {1}, Sought::Highest}).element);
    VERIFY_ERROR(locateValue(dataset, {"x", {4}}), "no row [4]");
    VERIFY_ERROR(findRows(dataset, {"x", 1, {"y"}}), "cannot show 'y'");
  }
};

TDSCOPE_TEST(RowExpressionsTest);

}  // namespace tdscope::test

// NOLINTEND(modernize-raw-string-literal)

#include "row_expressions_test.moc"
