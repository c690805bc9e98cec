#include <QDir>
#include <QRegularExpression>

#include "core/benchmarks/runner.h"
#include "core/tensor/create.h"
#include "core/tensor/sources/derived.h"
#include "tests/cli/run_program.h"
#include "tests/support/file_times.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_host.h"
#include "tests/support/test_registry.h"
#include "tests/support/token_fixtures.h"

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

  /// What the pages call `batch`, `tokenizer.json`, `models/base` and `run`.
  static void writeExamplesInto(const std::string& folder) {
    constexpr std::int64_t kRows = 3000;
    constexpr std::int64_t kLength = 104;
    const std::array<std::int64_t, 5> vocabulary{1, 3, 4, 5, 6};
    std::vector<std::int64_t> ids;
    std::vector<float> logProbs;
    for (std::int64_t i = 0; i < kRows * kLength; ++i) {
      ids.push_back(vocabulary.at(static_cast<std::size_t>(i % kLength % 5)));
      logProbs.push_back(static_cast<float>(i % 7919) / -1024);
    }
    save({{kRows},
          {{"input_ids", tensorOf(ids, DType::Int64, Shape{kRows, kLength})},
           {"log_probs", tensorOf(logProbs, DType::Float32, Shape{kRows, kLength})},
           {"old_log_probs", fullTensor(DType::Float32, {kRows, kLength}, -1)},
           {"reward", counting({kRows}, DType::Float32)},
           {"prompt", Value(Json::Array(kRows, "Name a city."), DataRole::PerRow)}}},
         folder + "/batch");
    for (const char* name : {"/tokenizer.json", "/models/base/tokenizer.json"})
      writeFile(folder + name, kSmallTokenizer);
    makeFolder(folder + "/run");
    for (const int step : {1, 2})
      save(TensorDict({}, {{"weight", fullTensor(DType::Float32, {4}, step)}}),
           folder + "/run/step_" + std::to_string(step) + ".safetensors");
  }

  /// Its first lines, less what differs from one run or machine to the next.
  static QString steadyPartOf(const QString& command, QString output) {
    constexpr int kMostLines = 12;
    if (command.contains(QRegularExpression("^tdscope-cli (bench|cache|devices|watch|--version)")))
      return output.section('\n', 0, 0).replace(QRegularExpression("[0-9][0-9.,:]*( [KMG]?i?B)?"), "#").simplified() +
             "\n";
    // File systems differ in their blocks.
    if (output.contains("ALLOCATED"))
      output.replace(QRegularExpression(" +([0-9.]+ \\w*B|ALLOCATED)(?=  [A-Za-z])"), "  #");
    output.replace(
        QRegularExpression("[0-9.]+ \\w*B(?= free| on disk)|(?<=[Pp]rivate memory )[^\n]*|\\d+ seconds?(?= ago)"), "#");
    return output.count('\n') <= kMostLines ? output : output.section('\n', 0, kMostLines - 1) + "\n...\n";
  }

 private slots:
  void initTestCase_data() {
    QTest::addColumn<QString>("page");
    QTest::newRow("README.md") << TDSCOPE_SOURCE_DIR "/README.md";
    QTest::newRow("CONTRIBUTING.md") << TDSCOPE_SOURCE_DIR "/CONTRIBUTING.md";
    for (const QFileInfo& page : QDir(TDSCOPE_SOURCE_DIR "/docs").entryInfoList({"*.md"}))
      QTest::newRow(qPrintable(page.fileName())) << page.filePath();
  }

  /// A page's commands run in order, in a folder that holds the sample as `buffer`. So do the home folder of any host,
  /// /scratch and /data. They must print what tests/cli/docs_output has for the page, which TDSCOPE_RECORD=1 writes
  /// anew, and any lines that the page itself shows after them.
  void everyCommandPrintsWhatItShould() {
    NEEDS_BENCHMARK_PROGRAM();
    if (!QFileInfo::exists(QCoreApplication::applicationDirPath() + "/tdscope")) QSKIP("this preset builds no window");
    QFETCH_GLOBAL(const QString, page);
    QStringList examples;
    for (const QString& block : matchesIn(textOf(page), "^```sh\\n([^`]*)^```"))
      examples << matchesIn(block, "^(tdscope.*\\n)");
    for (const QString& block : matchesIn(textOf(page), "^```console\\n([^`]*)^```"))
      examples << matchesIn(block, "^\\$ ((?:tdscope|salloc).*\\n(?:[^$].*\\n)*)");
    const std::string record =
        TDSCOPE_SOURCE_DIR "/tests/cli/docs_output/" + QFileInfo(page).baseName().toStdString() + ".txt";
    if (examples.isEmpty()) {
      QVERIFY(!fileStatus(record));
      return;
    }

    const Sandbox box;
    const TestHost host;
    if (File::openFolder(box.path()).livesInMemory()) SKIP_OUTSIDE_CI("the temporary folder is on tmpfs");
    const auto shell = [&](const QString& line) {
      return runShell(box.path(),
                      "export QT_QPA_PLATFORM=offscreen TDSCOPE_BENCH_{DIR=$PWD,MIB=4} XDG_{RUNTIME_DIR,CONFIG_HOME,"
                      "CACHE_HOME,STATE_HOME}=$PWD PATH=$PATH:" +
                          shellQuoted(host / "bin") + "; " + line.toStdString());
    };
    const auto closeWindow = qScopeGuard([&] { shell("tdscope --quit"); });
    for (const char* name : {"sbatch", "squeue", "scancel", "salloc", "srun", "docker"})
      std::filesystem::create_symlink(TDSCOPE_SOURCE_DIR "/tests/support/stand-in-cluster.bash", host / "bin/" + name);
    QCOMPARE(shell("tdscope-cli sample buffer").status, 0);
    writeExamplesInto(box.path());
    QCOMPARE(shell("cp -r buffer batch models " + asText(shellQuoted(host / "home"))).status, 0);
    backdate(host / "home");

    QString transcript;
    for (const QString& example : examples) {
      const QString command = example.section('\n', 0, 0).remove(QRegularExpression(" +#.*"));
      // A window that fails to open a dataset only shows that, unless it is to be pictured.
      const bool opensWindow = command.startsWith("tdscope ") && !command.contains("--quit");
      const ProgramRun run =
          shell(QString(command).replace(QRegularExpression("/(scratch|data)/"), asText(host / "home/")) +
                (opensWindow ? " --screenshot window.png" : ""));
      QVERIFY2(run.status == 0 || (run.status == 1 && !opensWindow), qPrintable(command + ": " + asText(run.err)));
      const QString output = asText((opensWindow ? "" : run.err) + run.out)
                                 .replace(asText(host / "home"), "~")
                                 .replace(asText(box.path()), ".");
      for (const QString& line : example.section('\n', 1).split('\n', Qt::SkipEmptyParts))
        QVERIFY2(line == "..." || output.split('\n').contains(line), qPrintable(command + " does not print: " + line));
      transcript += "$ " + command + "\n" + steadyPartOf(command, output);
    }
    if (qEnvironmentVariableIsSet("TDSCOPE_RECORD")) writeFile(record, transcript.toStdString());
    QCOMPARE(transcript.split('\n'), asText(readFile(record)).split('\n'));
  }

  /// The commands that build are run by the checks themselves.
  void everyFileThatIsNamedExists() {
    QFETCH_GLOBAL(const QString, page);
    for (const QString& path :
         matchesIn(textOf(page), "(?:^|[` ])((?:scripts|app|cmake|core|ui|tests|bench|examples)/[\\w/.-]*)"))
      QVERIFY2(QFileInfo::exists(TDSCOPE_SOURCE_DIR "/" + path), qPrintable(path));
  }

  /// An example that starts with a file's path is part of that file.
  void everyExcerptIsInItsFile() {
    QFETCH_GLOBAL(const QString, page);
    for (const QString& block : matchesIn(textOf(page), "(?s)^```\\w+\\n(?://|#) ((?:app|core|ui)/\\S+\\n.*?)^```")) {
      const QString file = textOf(TDSCOPE_SOURCE_DIR "/" + block.section('\n', 0, 0));
      QVERIFY2(file.simplified().contains(block.section('\n', 1).simplified()), qPrintable(block));
    }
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
