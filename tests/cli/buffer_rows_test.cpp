// Which rows of a replay buffer are filled, in which order, and whether that is known or guessed.

#include "core/tensor/sources/derived.h"
#include "tests/cli/workspace.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class BufferRowsTest : public QObject {
  Q_OBJECT

  static std::string metadataWithLength(const std::string& length) {
    return "{\"metadata\": {}, \"is_pytree\": false, \"len\": " + length + "}";
  }
  static void dump(const TensorDict& storage, const std::string& path, const std::string& length) {
    save(storage, path + "/storage");
    writeFile(path + "/storage/storage_metadata.json", metadataWithLength(length));
  }
  /// Episodes of one step, whose reward is their id.
  static TensorDict stepsWithIds(const std::vector<std::int64_t>& ids) {
    TensorDict dict(DictTraits{{std::ssize(ids)}});
    dict.set({"collector", "traj_ids"}, tensorOf(ids, DType::Int64));
    dict.set({"next", "reward"}, castLazily(tensorOf(ids, DType::Int64), DType::Float32));
    dict.set({"next", "done"}, castLazily(tensorOf(ids, DType::Int64), DType::Bool));
    return dict;
  }

 private slots:
  void aLengthMayBeWrittenAsAFloat() {
    const Workspace box;
    dump(steps(), box / "buffer", "6.0");
    COMPARE_TEXT(box.answer("ls buffer", "filled_rows"), "6");
  }

  void metadataThatIsBeingRewrittenIsReadAgain() {
    const Workspace box;
    dump(steps(), box / "buffer", "6");
    if (box.shell("strace -o /dev/null true").status != 0) SKIP_OUTSIDE_CI("strace is missing, or may not trace here");
    // The file is emptied again and again, until the reader has come back for it.
    const ProgramRun run = box.shell(
        "file=buffer/storage/meta.json; whole=$(<$file); : > $file; : > trace; "
        "ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -f -o trace -e trace=nanosleep,clock_nanosleep "
        "tdscope-cli ls buffer --json & "
        "until grep -q nanosleep trace || ! kill -0 $!; do : > $file; done; echo \"$whole\" > $file; wait $!");
    QCOMPARE(run.status, 0);
    COMPARE_TEXT(run.field({"action"}, "dtype"), "\"int64\"");
  }

  void aLengthMayCountStepsOverSeveralDimensions() {
    const Workspace box;
    dump(TensorDict({30, 2, 2}, {{"x", counting({30, 2, 2})}}), box / "buffer", "20");
    writeFile(box / "buffer/writer/metadata.json", "{\"cursor\": 5, \"write_count\": 5}");
    COMPARE_TEXT(box.answer("ls buffer", "filled_rows"), "5");
  }

  void aGuessedLengthIsCalledOneByEveryCommandThatUsesIt() {
    const Workspace box;
    save(stepsWithIds({1, 2, 3, 0, 0, 0}), box / "scratch");
    COMPARE_TEXT(box.answer("ls scratch", "filled_rows"), "3");
    VERIFY_CONTAINS(box.cli("ls scratch").out, "3 of 6 rows filled (estimated)");
    for (const char* command :
         {"stats scratch --filled", "show scratch next/done --filled", "check scratch", "episodes scratch",
          "find scratch next/done", "diff scratch scratch --filled", "convert scratch copy --filled",
          "export scratch next/done --filled -o x.npy", "report scratch -o x.html && cat x.html"}) {
      const ProgramRun run = box.cli(command);
      QVERIFY2((run.out + run.err).find("is a guess") != std::string::npos, command);
    }
    VERIFY_CONTAINS(box.answer("episodes scratch", "guesses"), "The filled length");
    COMPARE_TEXT(box.cli("episodes scratch --length 3").err, "");
  }

  void aWrappedScratchFoldersOrderIsInferredFromItsIds() {
    const Workspace box;
    save(stepsWithIds({7, 8, 3, 4, 5, 6}), box / "scratch");
    const ProgramRun run = box.cli("episodes scratch --json");
    const Json answer = run.json();
    Json::Array returns;
    for (const Json& episode : *answer.get<Json::Array>("episodes")) returns.push_back(*episode.find("return"));
    COMPARE_TEXT(Json(returns).dump(), "[3.0,4.0,5.0,6.0,7.0,8.0]");
    VERIFY_CONTAINS(run.err, "The order of the rows is a guess");
  }

  void aFullDumpWithNoCursorSaysThatItsOrderIsUnknown() {
    const Workspace box;
    dump(steps(), box / "buffer", "10");
    VERIFY_CONTAINS(box.cli("check buffer").out, "cursor");
  }

  void oneDenseLeafDoesNotMakeAScratchFolderLookFull() {
    const Workspace box;
    save(steps(), box / "model");
    QCOMPARE(box.cli("like model scratch --batch 1000000").status, 0);
    writeFile(box / "scratch/action.memmap", std::string(8 * 2000, 1) + std::string(8 * 998'000, 0));
    COMPARE_TEXT(box.answer("ls scratch", "filled_rows"), "2000");
  }

  void aPartFilledCompactBufferMayHoldOldFlagsInItsUnfilledRows() {
    const Workspace box;
    TensorDict stored;
    stored.set({"_storage_shape"}, Value(Shape{5}));
    stored.set({"is_full"}, Value(false));
    stored.set({"shift"}, Value(2));
    stored.set({"done"}, tensorOf<std::uint8_t>({0, 0, 0, 1, 0}, DType::Bool));
    stored.set({"observation"}, counting({7}));
    dump(stored, box / "buffer", "2");
    COMPARE_TEXT(box.answer("show buffer next/observation --filled", "values"), "[1,2]");
  }
};

TDSCOPE_TEST(BufferRowsTest);

}  // namespace tdscope::test

#include "buffer_rows_test.moc"
