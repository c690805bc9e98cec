#include <QRegularExpression>

#include "tests/cli/run_program.h"
#include "tests/support/fixtures.h"
#include "tests/support/mishaps.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class ReportTest : public QObject {
  Q_OBJECT

  [[nodiscard]] ProgramRun cli(const std::string& arguments) const {
    return runShell(m_box->path(), "tdscope-cli " + arguments);
  }
  [[nodiscard]] QString page() const { return asText(readFile(*m_box / "r.html")); }

  std::optional<Sandbox> m_box;

 private slots:
  void init() { m_box.emplace(); }

  void thePageHasEverythingAndNeedsNothing() {
    QCOMPARE(cli("sample data").status, 0);
    const ProgramRun run = cli("report data -o r.html --json");
    QCOMPARE(run.status, 0);
    COMPARE_TEXT(run.json().find("errors")->dump(), "1");
    for (const char* part :
         {"<h2>Problems", "1337", "<h2>Episodes", ">observation<", "<svg", "data:image/png;base64,iVBOR"})
      VERIFY_CONTAINS(page().remove(','), QString(part).remove(','));
    QVERIFY(!page().contains(QRegularExpression("<script|<link|href=|url\\(|src=.(?!data:)")));
  }

  void onlyTheFilledRowsCount() {
    save(steps(), *m_box / "data", {.filledRows = 8});
    QCOMPARE(cli("report data -o r.html").status, 0);
    const QString row = page().split('\n').filter(">action<").last();
    VERIFY_CONTAINS(row, ">7<");
    VERIFY_CONTAINS(row, ">3.5<");
  }

  void damageIsToldAndTheRestIsShown() {
    save(everyKind(), *m_box / "kinds");
    QCOMPARE(cli("report kinds -o r.html").status, 0);
    save(steps(), *m_box / "data");
    befall(*m_box / "data/action.memmap", "deleted");
    QCOMPARE(cli("report data -o r.html").status, 2);  // the page exists
    QCOMPARE(cli("report data -o r.html --force").status, 1);
    VERIFY_CONTAINS(page(), "action.memmap");
    VERIFY_CONTAINS(page().split('\n').filter(">observation<").last(), "<svg");
    VERIFY_CONTAINS(cli("report data -o data/r.html").err, "inside");
  }

  void oddStringsStayText() {
    save(oddDict(), *m_box / "<i>data");
    QCOMPARE(cli("report '<i>data' -o r.html").status, 0);
    VERIFY_CONTAINS(page(), "&#60;b&#62;odd&#60;/b&#62;");
    VERIFY_CONTAINS(page(), "odd &#38;amp; %1 {}");
    QVERIFY(!page().contains(QRegularExpression("<b>|<i>|<img src|\\x1b|\\r")));
  }
};

TDSCOPE_TEST(ReportTest);

}  // namespace tdscope::test

#include "report_test.moc"
