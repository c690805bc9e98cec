// A copy says what it drops or changes.

#include <filesystem>

#include "tests/cli/workspace.h"
#include "tests/fuzz/sample_files.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class CopyWarningsTest : public QObject {
  Q_OBJECT

 private slots:
  void aWholeCopyWarnsOfNothing() {
    const Workspace box;
    save(steps(), box / "data");
    COMPARE_TEXT(box.answer("convert data copy", "warnings"), "[]");
  }

  void whatAPickleHoldsBesideItsTensorsIsNamed() {
    const Workspace box;
    const std::string tensor = pickled::tensor(0, {4}, {1});
    const std::string parameter =
        pickled::call(pickled::name("torch._utils", "_rebuild_parameter"), {tensor, "\x88", "}"});
    writeFile(box / "x.pt", torchFileOf(pickled::dict({{"weight", parameter}, {"layers", pickled::list({tensor})}})));
    const std::string warnings = box.answer("convert x.pt copy", "warnings");
    VERIFY_CONTAINS(warnings, "does not keep classes: weight (torch.nn.Parameter)");
    VERIFY_CONTAINS(warnings, "lists and tuples");
  }

  void dimensionNamesAreNamed() {
    const Workspace box;
    writeFile(
        box / "x.consolidated",
        consolidatedOf(countingInts(2),
                       "{\"cls\":\"TensorDict\",\"non_tensors\":{},\"leaves\":{\"x\":[\"torch.int32\",[2],0,8,0]},"
                       "\"cls_metadata\":{\"device\":null,\"names\":[\"time\"],\"batch_size\":[2]}}"));
    VERIFY_CONTAINS(box.answer("convert x.consolidated copy.safetensors", "warnings"), "dimension names");
  }

  void whatAFormatCannotHoldIsNamed() {
    const Workspace box;
    save(everyKind(), box / "data");
    writeFile(box / "data/notes.txt", "kept beside the data");
    const std::string warnings = box.answer("convert data copy.safetensors --allow-loss", "warnings");
    for (const char* loss : {"tensorclasses", "lazy stacks", "batch sizes", "notes.txt"})
      VERIFY_CONTAINS(warnings, loss);
    VERIFY_CONTAINS(box.answer("convert data plain --plain", "warnings"), "does not keep tensorclasses");
  }

  void namesAreWrittenRawWhereEveryTensordictTakesThem() {
    const Workspace box;
    TensorDict dict;
    for (const Key& key : {Key{"left arm", "joint angle"}, Key{"50%"}, Key{"a/b"}}) dict.set(key, counting({2}));
    save(dict, box / "data");
    const std::string warnings = box.answer("convert data copy", "warnings");
    for (const char* file : {"left arm/joint angle.memmap", "50%.memmap", "a%2Fb.memmap"})
      QVERIFY2(std::filesystem::exists(box / "copy/" + file), file);
    VERIFY_CONTAINS(warnings, "tensordict 0.12 will silently leave out");
    QVERIFY2(warnings.find("arm") == std::string::npos, warnings.c_str());
    QCOMPARE(box.cli("diff data copy").status, 0);
  }

  void aSourceThatIsBeingWrittenIsNoticed() {
    const Workspace box;
    save(steps(), box / "data");
    const ProgramRun run = box.shell(
        "while echo $RANDOM | dd of=data/action.memmap conv=notrunc status=none; do :; done & writer=$!; "
        "tdscope-cli convert data copy; status=$?; kill $writer; exit $status");
    QCOMPARE(run.status, 2);
    VERIFY_CONTAINS(run.err, "one state of the source, which changed meanwhile");
    QVERIFY(!fileStatus(box / "copy"));
  }

  // tests/peer runs these lines in Python.
  void thePythonLineIsRightOrWithheld_data() {
    QTest::addColumn<QString>("command");
    QTest::addColumn<QString>("member");
    QTest::addColumn<QString>("wanted");
    QTest::newRow("a stack's members in safetensors")
        << "convert data x.safetensors"
        << "python"
        << "'agents.1.x': td['agents'].tensordicts[1]['x'].contiguous()})";
    QTest::newRow("a cast in a stack") << "like data x --select agents --dtype agents=half"
                                       << "python"
                                       << "{('agents', 'x'): torch.float16}";
    QTest::newRow("a cast of one member") << "like data x --dtype agents/0=half"
                                          << "python_differences"
                                          << "different dtypes";
    QTest::newRow("like a jagged leaf") << "like data x"
                                        << "python"
                                        << ".apply(torch.zeros_like).memmap('x')";
    QTest::newRow("a slice of a jagged leaf") << "convert data x --index 1:"
                                              << "python_differences"
                                              << "cannot slice a jagged leaf";
    QTest::newRow("a slice without it") << "convert data x --index 1: --select agents"
                                        << "python"
                                        << ".select('agents')[1:]";
  }
  void thePythonLineIsRightOrWithheld() {
    QFETCH(QString, command);
    QFETCH(QString, member);
    QFETCH(QString, wanted);
    const Workspace box;
    const auto agent = [](std::int64_t width) {
      return TensorDict({3}, {{"x", counting({3, width}, DType::Float32)}});
    };
    save(TensorDict({3}, {{"agents", TensorDict::lazyStack({agent(2), agent(5)}, 1)},
                          {"tokens", Jagged(counting({7}), 1, {2, 4, 1})},
                          {"task", Value("reach")}}),
         box / "data");
    VERIFY_CONTAINS(box.answer(command.toStdString() + " --dry-run", member.toStdString()), wanted);
  }
};

TDSCOPE_TEST(CopyWarningsTest);

}  // namespace tdscope::test

#include "copy_warnings_test.moc"
