#include "tests/cli/run_program.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class InspectCommandsTest : public QObject {
  Q_OBJECT

  [[nodiscard]] ProgramRun cli(const std::string& arguments) const {
    return runShell(m_box.path(), "tdscope-cli " + arguments);
  }

  Sandbox m_box;

 private slots:
  void initTestCase() { QCOMPARE(cli("sample buffer").status, 0); }

  void checkAndFindLandOnThePlantedNan() {
    const ProgramRun checked = cli("check buffer --json");
    QCOMPARE(checked.status, 1);
    COMPARE_TEXT(checked.json().get<Json::Array>("problems")->front().dump(),
                 "{\"severity\":\"error\",\"key\":[\"next\",\"reward\"],\"message\":\"1 NaN, first at [1337, "
                 "0]\",\"index\":[1337,0]}");
    QCOMPARE(cli("check buffer --length 1337").status, 0);
    COMPARE_TEXT(cli("find buffer 'isnan(next/reward)' --json").out,
                 "{\"count\":1,\"warnings\":[],\"losses\":[],\"rows\":[[1337]]}\n");
    VERIFY_CONTAINS(cli("find buffer 'action >'").err, "column 9");
  }

  void foundRowsAndDerivedEntriesAreSaved() {
    QCOMPARE(
        cli("find buffer 'double == 2 and step_count < 2' --derive 'double = 2 * step_count' --limit 3 --save rows")
            .status,
        0);
    COMPARE_TEXT(cli("show rows double --json").json().find("values")->dump(), "[[2],[2],[2]]");
  }

  void episodesAreListedCutOutAndCompared() {
    const Json all = cli("episodes buffer --json").json();
    QVERIFY(*all.get<std::int64_t>("length") == 2000 && *all.get<std::int64_t>("capacity") == 5000);
    const std::int64_t length = *all.get<Json::Array>("episodes")->front().get<std::int64_t>("length");
    QCOMPARE(cli("episodes buffer --pick 0 --save first").status, 0);
    QCOMPARE(cli("convert buffer start.tdz --index :" + std::to_string(length)).status, 0);
    COMPARE_TEXT(cli("diff first start.tdz").out, "No differences.\n");
    const ProgramRun differing = cli("diff first buffer --json");
    QCOMPARE(differing.status, 1);
    VERIFY_CONTAINS(differing.out, "{\"key\":[\"pixels\"],\"what\":\"shape\"");
  }
};

TDSCOPE_TEST(InspectCommandsTest);

}  // namespace tdscope::test

#include "inspect_commands_test.moc"
