#include <QRegularExpression>

#include "core/base/typed_numbers.h"
#include "tests/cli/workspace.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

/// Options take what people type, by one rule for all.
class TypedOptionsTest : public QObject {
  Q_OBJECT

  std::optional<Workspace> m_work;

 private slots:
  void initTestCase() { QCOMPARE(m_work.emplace().cli("sample buffer").status, 0); }

  void numbersAreExact() {
    for (const char* text : {"1500", "+1_500", "1,500", "1.5e3", "15E+2", "1.5k", "1.5 K", "0.0015M", "150000%"})
      QCOMPARE(parseTypedInteger(text, "it"), 1500);
    QCOMPARE(parseTypedInteger("9007199254.740993e6", "it"), 9'007'199'254'740'993);
    QCOMPARE(parseTypedInteger("-9223372036854775808", "it"), std::numeric_limits<std::int64_t>::min());
    QCOMPARE(parseTypedInteger("-0.0", "it"), 0);
    for (const char* text : {"", "k", "1.5", "1e-1", "1,5", "0,500", "1kk", "1e", "--1", "0x10", "inf"})
      VERIFY_ERROR(parseTypedInteger(text, "it"), "it must be a whole number");
    VERIFY_ERROR(parseTypedInteger("1e19", "it"), "does not fit in 64 bits");
    QVERIFY(parseAmounts("[0.1%, 7%, .5]", "it") == (std::vector{0.001, 0.07, 0.5}));
    for (const char* text : {"-1", "nan", "1e999"}) VERIFY_ERROR(parseAmount(text, "it"), "of 0 or more");
  }

  void eachSpellingGivesThePlainOnesAnswer_data() {
    QTest::addColumn<QString>("typed");
    QTest::addColumn<QString>("plain");
    const auto row = [](const char* typed, const char* plain) { QTest::newRow(typed) << typed << plain; };
    row("stats buffer action --quantiles 1%,99%", "stats buffer action --quantiles 0.01,0.99");
    row("find buffer 'action != 7' --limit 1k", "find buffer 'action != 7' --limit 1000");
    row("like buffer new --dry-run --from-row 0 --batch 1e6", "like buffer new --dry-run --from-row 0 --batch 1000000");
    row("show buffer action --index 1-3", "show buffer action --index 1:4");
    row("show buffer action --index '[0:10]'", "show buffer action --index 0:10");
    row("show buffer action --index -3:", "show buffer action --index=-3:");
    row("episodes buffer --pick 1-3,7", "episodes buffer --pick '[1,2,3,7]'");
    row("episodes buffer --sort -return", "episodes buffer --sort return --descending");
    row("top buffer -action -k3", "top buffer '0 - action' -k 3");
    row("top buffer -K 3 -- -action", "top buffer '0 - action' -k 3");
    row("EPISODES buffer --Sort Length --NO_BY_ID", "episodes buffer --sort length --no-by-id");
    row("to buffer CPU --dtype Float16 --dry-run", "to buffer cpu --dtype float16 --dry-run");
    row("diff buffer buffer --for 2:Length=1k --no-filled", "diff buffer buffer --for 2:length=1000 --no-filled");
  }
  void eachSpellingGivesThePlainOnesAnswer() {
    QFETCH(QString, typed);
    QFETCH(QString, plain);
    const ProgramRun expected = m_work->cli(plain.toStdString());
    const ProgramRun found = m_work->cli(typed.toStdString());
    QVERIFY2(expected.status < 2 && found.status == expected.status, (expected.err + found.err).c_str());
    const auto withoutFreeSpace = [](const std::string& text) {
      return asText(text).remove(QRegularExpression(".*free.*"));
    };
    QCOMPARE(withoutFreeSpace(found.out), withoutFreeSpace(expected.out));
  }

  void whatIsUnclearIsRefusedWithAHint() {
    for (const char* line :
         {"find buffer 'action = 0'", "find buffer '(action = 0)'", "episodes buffer --where 'length = 200'"})
      VERIFY_CONTAINS(m_work->cli(line).err, "to compare, write ==");
    VERIFY_CONTAINS(m_work->cli("top buffer 'observation[..., 2-1]'").err, "a range is start:stop");
    VERIFY_CONTAINS(m_work->cli("show buffer action --index 3-1").err, "does not rise");
    VERIFY_CONTAINS(m_work->cli("top buffer action -k 1.5 --json").out, "-k must be a whole number");
    VERIFY_CONTAINS(m_work->cli("top buffer action --lowset").err, "--lowset");
  }
};

TDSCOPE_TEST(TypedOptionsTest);

}  // namespace tdscope::test

#include "typed_options_test.moc"
