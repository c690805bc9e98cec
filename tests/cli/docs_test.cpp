#include <QDir>
#include <QRegularExpression>

#include "core/benchmarks/runner.h"
#include "tests/cli/run_program.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_host.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class DocsTest : public QObject {
  Q_OBJECT

  static QStringList matchesIn(const QString& text, const QString& pattern) {
    QStringList found;
    for (const auto& match : QRegularExpression(pattern, QRegularExpression::MultilineOption).globalMatch(text))
      found << match.captured(1);
    return found;
  }

  static QString textOf(const QString& page) { return asText(readFile(page.toStdString())); }

 private slots:
  void initTestCase_data() {
    QTest::addColumn<QString>("page");
    QTest::newRow("README.md") << TDSCOPE_SOURCE_DIR "/README.md";
    for (const QFileInfo& page : QDir(TDSCOPE_SOURCE_DIR "/docs").entryInfoList({"*.md"}))
      QTest::newRow(qPrintable(page.fileName())) << page.filePath();
  }

  /// A page's commands run in order, in a folder that holds the sample as `buffer`. So does the home folder of any
  /// host.
  void everyCommandRuns() {
    NEEDS_BENCHMARK_PROGRAM();
    if (!QFileInfo::exists(QCoreApplication::applicationDirPath() + "/tdscope")) QSKIP("this preset builds no window");
    QFETCH_GLOBAL(const QString, page);
    const Sandbox box;
    const auto shell = [&](const QString& line) {
      return runShell(box.path(),
                      "export QT_QPA_PLATFORM=offscreen TDSCOPE_BENCH_{DIR=$PWD,MIB=4} XDG_{RUNTIME_DIR,CONFIG_HOME,"
                      "CACHE_HOME,STATE_HOME}=$PWD; " +
                          line.toStdString());
    };
    const TestHost host;
    QCOMPARE(shell("tdscope-cli sample " + asText(host / "home/buffer")).status, 0);
    const auto closeWindow = qScopeGuard([&] { shell("tdscope --quit"); });
    QCOMPARE(shell("tdscope-cli sample buffer").status, 0);
    for (const QString& block : matchesIn(textOf(page), "^```sh\\n([^`]*)^```")) {
      for (const QString& command : matchesIn(block, "^(tdscope.*)")) {
        const ProgramRun run = shell(command);
        QVERIFY2(run.status == 0 || run.status == 1, qPrintable(command + ": " + asText(run.err)));
      }
    }
  }

  /// The commands that build are run by the checks themselves.
  void everyFileThatIsNamedExists() {
    QFETCH_GLOBAL(const QString, page);
    for (const QString& path :
         matchesIn(textOf(page), "(?:^|[` ])((?:scripts|app|core|ui|tests|bench|examples)/[\\w/.-]*)"))
      QVERIFY2(QFileInfo::exists(TDSCOPE_SOURCE_DIR "/" + path), qPrintable(path));
  }

  void everyLinkLeadsSomewhere() {
    QFETCH_GLOBAL(const QString, page);
    // A lambda in an example looks like a link.
    const QString prose = textOf(page).remove(QRegularExpression("(?s)```.*?```"));
    for (const QString& link : matchesIn(prose, "\\]\\(([^):]+)\\)")) {
      const QString file = link.startsWith('#') ? page : QFileInfo(page).dir().filePath(link.section('#', 0, 0));
      QVERIFY2(QFileInfo::exists(file), qPrintable(link));
      const QString heading = link.section('#', 1).replace('-', ' ');
      QVERIFY2(heading.isEmpty() || textOf(file).contains("# " + heading + "\n", Qt::CaseInsensitive),
               qPrintable(link));
    }
  }
};

TDSCOPE_TEST(DocsTest);

}  // namespace tdscope::test

#include "docs_test.moc"
