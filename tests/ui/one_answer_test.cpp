#include <QDir>

#include "tests/cli/run_program.h"
#include "tests/support/step_fixtures.h"
#include "tests/support/test_registry.h"
#include "tests/ui/window_test.h"

namespace tdscope::test {

/// Asks every question in the window, and then runs the command and the Python that the window offers for it. The
/// latter needs the interpreter that TDSCOPE_TEST_PYTHON names, as scripts/test-python does.
class OneAnswerTest : public WindowTest {
  Q_OBJECT

  using Table = QList<QStringList>;
  static constexpr std::int64_t kRows = 24;

  /// Two environments, whose episodes take 5 steps, in batches of 3 steps each if they are flattened. The reward is the
  /// step's number in its episode, and unfilled rows hold 1000.
  static TensorDict buffer(const RowModel& rows, bool isFlattened, float shift = 0) {
    std::vector<float> rewards(kRows, 1000);
    std::vector<float> actions(2 * kRows, 1000);
    std::vector<std::int64_t> ids(kRows, 1000);
    std::vector<std::uint8_t> done(kRows, 1);
    for (std::int64_t age = 0; age < rows.filledRows.value_or(kRows); ++age) {
      const auto row = static_cast<std::size_t>((age + rows.oldestRow) % kRows);
      const std::int64_t time = isFlattened ? age / 6 * 3 + age % 3 : age;
      rewards[row] = static_cast<float>(time % 5);
      actions[2 * row] = static_cast<float>(age) + shift;
      actions[2 * row + 1] = age == 7 ? std::nanf("") : static_cast<float>(-age * age);
      ids[row] = isFlattened ? time / 5 * 2 + age / 3 % 2 : time / 5;
      done[row] = time % 5 == 4 ? 1 : 0;
    }
    TensorDict dict(
        {kRows}, {{"action", tensorOf(actions, DType::Float32, Shape{kRows, 2})}, {"input_ids", counting({kRows, 4})}});
    dict.set({"next", "reward"}, tensorOf(rewards, DType::Float32));
    dict.set({"next", "done"}, tensorOf(done, DType::Bool));
    dict.set({"collector", "traj_ids"}, tensorOf(ids, DType::Int64));
    return dict;
  }

  static Table tableOf(const QString& text, QChar separator) {
    Table table;
    for (const QString& line : text.split('\n', Qt::SkipEmptyParts)) {
      QStringList& cells = table.emplace_back(QStringList(QString()));
      bool isQuoted = false;
      for (const QChar letter : line) {
        isQuoted = isQuoted != (letter == '"');
        if (letter == separator && !isQuoted) {
          cells << QString();
        } else if (letter != '"') {
          cells.back() += letter;
        }
      }
    }
    return table;
  }

  /// The cells under the titles that both have, in no order of rows.
  static QString sharedPart(const Table& table, const Table& other) {
    QStringList rows;
    for (const QStringList& row : table.mid(1)) {
      QMap<QString, QString> cells;
      for (qsizetype i = 0; i < row.size(); ++i) {
        if (other[0].contains(table[0][i]) && !row[i].isEmpty()) cells[table[0][i]] = row[i];
      }
      if (cells.size() > 1 && cells.value("channel") != "all") rows << cells.values().join(' ');
      if (cells.value("channel") == "all" && !other[0].contains("channel")) rows << cells.values().join(' ');
    }
    rows.sort();
    return rows.join('\n');
  }

  void comparePython(const char* button, const std::string& command) {
    const std::string python = qEnvironmentVariable("TDSCOPE_TEST_PYTHON").toStdString();
    if (python.empty()) return;
    writeFile(box() / "asked.py", exportButton(button, "copyProgram").toStdString());
    const ProgramRun run =
        runShell(box().path(), command + " --json | " + shellQuoted(python) + " " +
                                   shellQuoted(TDSCOPE_SOURCE_DIR "/tests/python/same_answer.py") + " asked.py");
    QVERIFY2(run.status == 0, (command + "\n" + run.err).c_str());
  }

  /// Returns the window's table.
  QString compareAll(const char* button) {
    const QString shown = exportButton(button, "copyTable");
    const std::string command = exportButton(button, "copyCommand").toStdString();
    m_commands << asText(command);
    const ProgramRun run = runShell(box().path(), command + " --csv");
    [&] {
      QVERIFY2(run.status < 2, (command + "\n" + run.err).c_str());
      const Table ofWindow = tableOf(shown, '\t');
      const Table ofCommand = tableOf(asText(run.out), ',');
      QVERIFY2(!sharedPart(ofWindow, ofCommand).isEmpty(), qPrintable(shown + asText(run.out)));
      QCOMPARE(sharedPart(ofCommand, ofWindow), sharedPart(ofWindow, ofCommand));
      comparePython(button, command);
    }();
    return shown;
  }

  void compareValues() {
    QStringList shown;
    for (const QStringList& row : tableOf(exportButton("viewExportButton", "copyTable"), '\t').mid(1))
      shown << row.back();
    const std::string command = exportButton("viewExportButton", "copyCommand").toStdString();
    m_commands << asText(command);
    QStringList listed;
    const Json answer = runShell(box().path(), command + " --json").json();
    for (const Json& value : *answer.get<Json::Array>("values")) listed << QString::number(*value.as<double>());
    QCOMPARE(listed, shown);
    comparePython("viewExportButton", command);
  }

  void reopenWith(const char* action, const char* field, const QString& text) {
    ui().trigger(action);
    ui().type(field, text);
    ui().click("acceptReading");
  }

  QStringList m_commands;

 private slots:
  void everyQuestionHasOneAnswer_data() {
    QTest::addColumn<QString>("options");
    QTest::addColumn<QString>("episodes");  // the start, the length and the return of each
    QTest::newRow("part-filled") << ""
                                 << "0 5 10|5 5 10|10 5 10|15 2 1";
    QTest::newRow("wrapped") << ""
                             << "13 5 10|18 5 10|23 5 10|4 5 10|9 4 6";
    QTest::newRow("flattened") << ""
                               << "0 5 10|3 5 10|8 5 10|11 5 10|19 2 1|22 2 1";
    QTest::newRow("wrapped, oldest first") << "--oldest-first"
                                           << "0 5 10|5 5 10|10 5 10|15 5 10|20 4 6";
    QTest::newRow("part-filled, read otherwise") << "--derive 'twice = 2 * action' --length 12"
                                                 << "0 5 10|5 5 10|10 2 1";
  }

  void everyQuestionHasOneAnswer() {
    QFETCH(const QString, options);
    QFETCH(const QString, episodes);
    const QString tag = QTest::currentDataTag();
    const RowModel rows{.filledRows = tag.startsWith("part") ? 17 : kRows,
                        .oldestRow = tag.startsWith("wrapped") ? 13 : 0};
    save(buffer(rows, tag == "flattened", 0.5F), box() / "run_2", rows);
    save(buffer(rows, tag == "flattened"), box() / "run_1", rows);
    m_commands.clear();
    ui().drop({box() / "run_2", box() / "run_1"});
    ui().clickRow({"run_1", "action"});
    if (options.contains("oldest")) ui().click("filledOnly");
    if (options.contains("derive")) {
      reopenWith("derive", "definition", "twice = 2 * action");
      reopenWith("overrideRows", "rowsLength", "12");
    }

    ui().clickRow({"run_1"});
    ui().clickTab("Overview");
    QVERIFY(!compareAll("viewExportButton").contains("1000"));
    ui().clickRow({"run_1", "action"});
    ui().clickTab("Channels");
    compareAll("viewExportButton");
    ui().clickRow({"run_1", "next", "reward"});
    ui().clickTab("Table");
    compareValues();
    ui().type("indexEdit", "-7:");
    compareValues();
    ui().type("indexEdit", "");

    ui().trigger("check");
    const QString nanRow = tag == "wrapped" ? "20" : "7";
    VERIFY_CONTAINS(compareAll("problemsExportButton"), "[" + nanRow + ",");
    ui().trigger("findRows");
    ui().type("findColumns", "next/reward");
    ui().enter("findExpression", "isnan(action)");
    COMPARE_TEXT(tableOf(compareAll("foundExportButton"), '\t').at(1).at(0), nanRow);
    ui().choose("findMode", "Highest");
    ui().enter("findExpression", "diff(action[:, 0]) + next/reward");
    compareAll("foundExportButton");

    ui().trigger("showEpisodes");
    ui().click("addColumn");
    ui().type("columnDefinition", "far = last(action[:, 0]) - first(action[:, 0])");
    ui().click("acceptEpisodes");
    QStringList listed;
    for (const QStringList& row : tableOf(compareAll("episodesExportButton"), '\t').mid(1))
      listed << row.mid(1, 3).join(' ');
    COMPARE_TEXT(listed.join('|'), episodes);

    ui().clickRow({"run_1", "input_ids"});
    ui().clickTab("Tokens");
    compareAll("viewExportButton");
    // No option is needed but those that the user has chosen.
    for (const QString& command : m_commands) {
      QVERIFY2(command.contains(options) && !command.contains("filled") && !command.contains("by-id"),
               qPrintable(command));
      QVERIFY2(command.contains("--oldest-first") == options.contains("oldest"), qPrintable(command));
    }

    ui().trigger("compare");
    ui().click("runCompare");
    compareAll("differencesExportButton");
    ui().trigger("showSeries");
    ui().click("seriesAuxiliary");
    compareAll("seriesExportButton");
  }

  void aTimelineIsReproducedAsSteps() {
    save(demonstrations(), box() / "demos");
    ui().drop({box() / "demos"});
    ui().clickRow({"demos", "rewards"});
    ui().clickTab("Table");
    compareValues();
    VERIFY_CONTAINS(m_commands.back(), "--steps");
  }
};

TDSCOPE_TEST(OneAnswerTest);

}  // namespace tdscope::test

#include "one_answer_test.moc"
