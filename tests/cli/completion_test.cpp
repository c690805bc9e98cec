#include "tests/cli/run_program.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class CompletionTest : public QObject {
  Q_OBJECT

  /// What bash would offer for the last of these words, sorted and on one line.
  [[nodiscard]] std::string offered(const std::string& words) const {
    return runShell(m_box.path(), "source " + shellQuoted(TDSCOPE_SOURCE_DIR "/resources/completion.bash") +
                                      "; COMP_WORDS=(tdscope-cli " + words +
                                      "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1));"
                                      "_tdscope tdscope-cli \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\";"
                                      "printf '%s\\n' \"${COMPREPLY[@]}\" | LC_ALL=C sort | paste -sd' '")
        .out;
  }

  Sandbox m_box;

 private slots:
  void commandsOptionsKeysAndDevicesComplete() {
    TensorDict dict = steps();
    dict.set({"z $(exit)"}, counting({10}));
    save(dict, m_box / "data");
    COMPARE_TEXT(offered("s"), "sample series serve shard show stats\n");
    COMPARE_TEXT(offered("report --fo"), "--force\n");
    COMPARE_TEXT(offered("show data next/"), "next/done next/reward\n");
    COMPARE_TEXT(offered("convert data copy --select pi"), "pixels\n");
    COMPARE_TEXT(offered("show data z"), "z\\ \\$\\(exit\\)\n");
    COMPARE_TEXT(offered("to data r"), "ram\n");
  }
};

TDSCOPE_TEST(CompletionTest);

}  // namespace tdscope::test

#include "completion_test.moc"
