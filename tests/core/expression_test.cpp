#include "core/expression/expression.h"

#include <cmath>

#include "core/analysis/statistics.h"
#include "core/search/find.h"
#include "core/tensor/sources/derived.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class ExpressionTest : public QObject {
  Q_OBJECT

  static constexpr std::int64_t kRows = 2100;  // of two columns, so that the values are computed in two goes

  /// Text, and what it comes to for one element.
  struct Formula {
    std::string text;
    std::function<double(std::int64_t row, std::int64_t column)> at;
  };

  class Formulas {
   public:
    explicit Formulas(Dice& dice) : m_dice(dice), m_x(2 * kRows), m_y(kRows) {
      for (std::vector<double>* values : {&m_x, &m_y}) {
        for (double& value : *values)
          value = dice.between(0, 30) == 0 ? NAN : static_cast<double>(dice.between(-8, 8)) / 2;
      }
      dict.set({"a", "x"}, tensorOf(m_x, DType::Float64, Shape{kRows, 2}));
      dict.set({"y y"}, tensorOf(m_y, DType::Float64));
    }

    /// Truths are computed in float32, so each is brought back to float64 before any arithmetic.
    Formula any(int depth) {
      using Of = double (*)(double, double);
      static const std::vector<std::pair<const char*, Of>> kForms{
          {"(A + B)", [](double a, double b) { return a + b; }},
          {"(A - B)", [](double a, double b) { return a - b; }},
          {"(A*B)", [](double a, double b) { return a * b; }},
          {"(A / B)", [](double a, double b) { return a / b; }},
          {"(2 - A * 3 ** 2)", [](double a, double) { return 2 - a * 9; }},
          {"-abs(A)", [](double a, double) { return 0 - std::abs(a); }},
          {"sqrt(relu(A))", [](double a, double) { return std::sqrt(a < 0 ? 0 : a); }},
          {"exp(log(A))", [](double a, double) { return std::exp(std::log(a)); }},
          {"a sum over the row", nullptr},
          {"(A * (A <= B or not B))", [](double a, double b) { return a * (a <= b || b == 0 ? 1 : 0); }},
          {"(A * (0 < B != A and A))", [](double a, double b) { return a * (0 < b && b != a && a != 0 ? 1 : 0); }},
          {"(B + isnan(A) - isinf(A))",
           [](double a, double b) { return b + (std::isnan(a) ? 1 : 0) - (std::isinf(a) ? 1 : 0); }}};
      if (depth == 0) return leaf();
      const auto& [form, function] = kForms[static_cast<std::size_t>(m_dice.between(0, std::ssize(kForms) - 1))];
      const Formula a = any(depth - 1);
      const Formula b = any(depth - 1);
      if (function == nullptr)
        return {"sum(" + a.text + " + 0 * ones)",
                [a](std::int64_t row, std::int64_t) { return a.at(row, 0) + a.at(row, 1); }};
      return {QString(form).replace('A', asText(a.text)).replace('B', asText(b.text)).toStdString(),
              [a, b, of = function](std::int64_t row, std::int64_t column) {
                return of(a.at(row, column), b.at(row, column));
              }};
    }

    TensorDict dict{{kRows}, {{"ones", tensorOf(std::vector<double>(2 * kRows, 1), DType::Float64, Shape{kRows, 2})}}};

   private:
    Formula leaf() {
      const auto x = [this](std::int64_t row, std::int64_t column) {
        return m_x[static_cast<std::size_t>(2 * row + column)];
      };
      switch (m_dice.between(0, 2)) {
        case 0: return {"a/x", x};
        case 1: return {"a/x[..., ::-1]", [x](std::int64_t row, std::int64_t column) { return x(row, 1 - column); }};
        default:
          return {"'y y'", [this](std::int64_t row, std::int64_t) { return m_y[static_cast<std::size_t>(row)]; }};
      }
    }

    Dice& m_dice;
    std::vector<double> m_x;
    std::vector<double> m_y;
  };

  static std::vector<double> firstRows(std::string_view expression) {
    return realsOf(evaluate(expression, steps()).values[{Slice{0, 2}}]);
  }

 private slots:
  void randomFormulasAgreeWithAScalarEvaluator() {
    Dice dice(11);
    Formulas formulas(dice);
    for (int round = 0; round < 150; ++round) {
      const Formula formula = formulas.any(1 + round % 2);
      const std::vector<double> found = realsOf(evaluate("(" + formula.text + ") * ones", formulas.dict).values);
      QCOMPARE(std::ssize(found), 2 * kRows);
      for (std::int64_t i = 0; i < 2 * kRows; ++i) {
        const double wanted = formula.at(i / 2, i % 2);
        const double seen = found[static_cast<std::size_t>(i)];
        QVERIFY2(seen == wanted || (std::isnan(seen) && std::isnan(wanted)), formula.text.c_str());
      }
    }
  }

  void rowFunctionsAndLinearWorkOnEachRow() {
    using Reals = std::vector<double>;
    QCOMPARE(firstRows("mean(observation)"), (Reals{1, 4}));
    QCOMPARE(firstRows("max(pixels) - min(pixels)"), (Reals{71, 71}));
    QCOMPARE(firstRows("norm(observation[..., :2])"), (Reals{1, 5}));
    QCOMPARE(firstRows("all(observation) + 2 * any(observation > 4)"), (Reals{0, 3}));
    QCOMPARE(firstRows("linear(observation - observation[0], [[1, 0, 0], [0, 1, 1]], [0.5, 0])"),
             (Reals{0.5, 0, 3.5, 6}));
    QCOMPARE(firstRows("-2 ** 2 + (action - 1) % 3"), (Reals{-2, -4}));
    const TensorDict tenth({1}, {{"x", tensorOf<float>({0.1F}, DType::Float32)}});
    QCOMPARE(realsOf(evaluate("x == 0.1 and 0.1 == x", tenth).values), Reals{1});
  }

  void errorsPointAtTheColumn() {
    VERIFY_ERROR(firstRows("action + nxt/reward"), "column 10: nxt/reward: no such key");
    VERIFY_ERROR(firstRows("action/2"), "column 1: 'action/2' reads as one key");
    VERIFY_ERROR(firstRows("observation * pixels[..., 0]"), "column 13: shape");
    VERIFY_ERROR(firstRows("abs(action"), "column 11: ')' is expected");
    VERIFY_ERROR(firstRows("action = 1"), "column 8: an operator is expected");
    VERIFY_ERROR(firstRows("1 + sine(action)"), "column 5: there is no function 'sine'");
    VERIFY_ERROR(firstRows(std::string(100'000, '(')), "past the limit of 200");
    VERIFY_ERROR(withDerived(steps(), "s = 1 +"), "column 8: a key, a number or a function");
    VERIFY_ERROR(withDerived(steps(), "action = 1"), "needs a key that is new");
  }

  void aDerivedEntryKeepsHolesAndIsNeverHeldWhole() {
    const Tensor vast = concatenated(
        {zeroBytesTensor(DType::Float32, {1LL << 40}), tensorOf<float>({3, 4}, DType::Float32)}, DType::Float32);
    const TensorDict dict({(1LL << 39) + 1}, {{"v", reshaped(vast, {(1LL << 39) + 1, 2})}});
    QCOMPARE(toDouble(computeStatistics(withDerived(dict, "m/speed = norm(v)").tensor({"m", "speed"})).finite->max),
             5.0);
    QCOMPARE(findRows({.root = dict}, {"v > 3", 5}).positions, std::vector<std::int64_t>{1LL << 39});
  }

  void findCountsEachRowOnceHoweverWideItIs() {
    for (const std::int64_t width : {1, 7, 1'500'000}) {
      const std::int64_t rows = 6'000'000 / width;
      const TensorDict dict({rows}, {{"x", reshaped(counting({rows * width}, DType::Float32), {rows, width})}});
      const FoundRows found = findRows({.root = dict}, {"x >= 2000000", 3});
      const std::int64_t first = 2'000'000 / width;
      QCOMPARE(found.count, rows - first);
      QCOMPARE(found.positions, (std::vector{first, first + 1, first + 2}));
    }
  }
};

TDSCOPE_TEST(ExpressionTest);

}  // namespace tdscope::test

#include "expression_test.moc"
