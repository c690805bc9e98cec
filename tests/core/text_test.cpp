#include "core/base/text.h"

#include <QProcess>

#include <cmath>

#include "core/base/memory.h"
#include "core/serial/json.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class TextTest : public QObject {
  Q_OBJECT

 private slots:
  void formatsNumbersForPeople() {
    COMPARE_TEXT(formatCount(-1234567), "-1,234,567");
    COMPARE_TEXT(formatCount(100), "100");
    COMPARE_TEXT(formatBytes(1023), "1023 B");
    COMPARE_TEXT(formatBytes(3 * kGiB / 2), "1.50 GiB");
  }

  void printableDisarmsTerminalsAndKeepsLetters() {
    COMPARE_TEXT(printable("größe 观察"), "größe 观察");
    COMPARE_TEXT(printable("a\x1b[31m\nb"), "a\\x1b[31m\\nb");
    COMPARE_TEXT(printable("\xff\xc2\x9b\xe2\x80"), "\\xff\\x9b\\xe2\\x80");
  }

  void shellReadsBackWhatWasQuoted() {
    for (const std::string word : {"plain", "", "it's $HOME `x` \\ \"q\" *", "two\nlines 'and' \\n", "\xff\x1b"}) {
      QProcess shell;
      shell.start("bash", {"-c", QString::fromStdString("printf %s " + shellQuoted(word))});
      QVERIFY(shell.waitForFinished());
      QCOMPARE(shell.readAllStandardOutput().toStdString(), word);
    }
  }

  void quotesForPython() { COMPARE_TEXT(pythonQuoted("it's\\\n\xff"), "'it\\'s\\\\\\n\\udcff'"); }

  void keysRoundTrip() {
    for (const Key& key :
         std::vector<Key>{{}, {"next", "reward"}, {"a/b", "c"}, {""}, {"[x]"}, {"-x"}, {"line\nbreak"}, {"größe"}}) {
      QCOMPARE(parseKey(formatKey(key)), key);
    }
    VERIFY_ERROR(parseKey("[1]"), "list of strings");
  }

  void jsonKeepsOrderAndExactNumbers() {
    const std::string text =
        R"({"z":-9223372036854775808,"a":18446744073709551615,"m":[0.1,1.0,null,true,"\u00e9\n"]})";
    COMPARE_TEXT(Json::parse("\xEF\xBB\xBF" + text + "\r\n").dump(), text);
  }

  void jsonReadsPythonsNonFiniteNumbersButWritesStrictly() {
    const Json json = Json::parse("[NaN,-Infinity,\"NaN \\\" Infinity\"]");
    COMPARE_TEXT(json.dump(), "[\"nan\",\"-inf\",\"NaN \\\" Infinity\"]");
    COMPARE_TEXT(json.dump(Json::NonFinite::AsPython), "[NaN,-Infinity,\"NaN \\\" Infinity\"]");
  }

  void jsonKeepsIntegersPast64Bits() {
    const std::string text = "[18446744073709551616,-9223372036854775809,NaN]";
    COMPARE_TEXT(Json::parse(text).dump(Json::NonFinite::AsPython), text);
  }

  void jsonKeepsNestedContainersApart() {
    const std::string text = R"([1,{"a":[2,[],{"b":{},"b":[3]}],"c":{"d":4}},[5,[6]],7])";
    COMPARE_TEXT(Json::parse(text).dump(), text);
  }

  void jsonSaysWhereItGoesWrong() {
    VERIFY_ERROR(Json::parse("{\n\"a\": 1,]"), "near line 2");
    VERIFY_ERROR(Json::parse("{\"a\": [1, 2"), "at its end");
    for (const char* text :
         {"",  " ",  R"(["\udcff"])", "1,2",  "1]",    "1],[2", "[1",    "[1]]", "[1,]", "{\"a\"}", "{\"a\":}", "01",
          "-", "1.", "nul",           "NaNa", "[1 2]", "\"a",   "{} {}", "+1",   "[,]"})
      VERIFY_ERROR(Json::parse(text), "not valid JSON");
  }

  void jsonRefusesBottomlessNesting() {
    const auto nested = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
    COMPARE_TEXT(Json::parse(nested(Json::kMaxDepth)).dump(), nested(Json::kMaxDepth));
    VERIFY_ERROR(Json::parse(nested(Json::kMaxDepth + 1)), "limit");
    VERIFY_ERROR(Json::parse(std::string(100'000, '[')), "limit");
  }

  void headroomHeedsTheTightestControlGroup() {
    const Sandbox root;
    writeFile(root / "proc/meminfo", "MemTotal: 9000000 kB\nMemAvailable:  8000000 kB\n");
    QCOMPARE(memoryHeadroom(root.path()).bytes, 8'000'000 * kKiB);
    writeFile(root / "proc/self/cgroup", "0::/jobs/mine\n");
    writeFile(root / "sys/fs/cgroup/jobs/mine/memory.max", "max\n");
    writeFile(root / "sys/fs/cgroup/jobs/memory.max", "1000\n");
    writeFile(root / "sys/fs/cgroup/jobs/memory.current", "700\n");
    writeFile(root / "sys/fs/cgroup/jobs/memory.stat", "anon 400\ninactive_file 200\nactive_file 100\n");
    QCOMPARE(memoryHeadroom(root.path()).bytes, 600);
    VERIFY_CONTAINS(memoryHeadroom(root.path()).limit, "cgroup");
    writeFile(root / "sys/fs/cgroup/jobs/memory.high", "900\n");
    QCOMPARE(memoryHeadroom(root.path()).bytes, 500);
  }
};

TDSCOPE_TEST(TextTest);

}  // namespace tdscope::test

#include "text_test.moc"
