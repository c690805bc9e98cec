#include "core/base/text.h"
#include "tests/cli/workspace.h"
#include "tests/fuzz/sample_files.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class AttributesTest : public QObject {
  Q_OBJECT

  static TensorDict annotated(int seed, const std::string& secondName) {
    TensorDict dict(DictTraits{.batchSize = {4, 2},
                               .names = {"time", secondName},
                               .attributes = attributesFrom({{"seed", seed}, {"env", "Lift\x1b"}})});
    dict.set({"x"}, Node(counting({4, 2})).withAttributes(attributesFrom({{"units", "m"}})));
    return dict;
  }

 private slots:
  void theyAreListedAndAreNoEntries() {
    const Workspace box;
    save(annotated(1, ""), box / "a");
    const ProgramRun listed = box.cli("ls a --json");
    COMPARE_TEXT(listed.field({}, "names") + listed.field({"x"}, "attributes"), "[\"time\",null]{\"units\":\"m\"}");
    COMPARE_TEXT(box.cli("ls a --keys").out, "x\n");
    const std::string text = box.cli("ls a").out;
    VERIFY_CONTAINS(text, "@units");
    QVERIFY(text.find('\x1b') == std::string::npos);
  }

  void theyAreCompared() {
    const Workspace box;
    save(annotated(1, "env"), box / "a");
    save(annotated(2, "agent"), box / "b");
    const ProgramRun run = box.cli("diff a b");
    QCOMPARE(run.status, 1);
    VERIFY_CONTAINS(run.out, "seed 1 to 2");
    VERIFY_CONTAINS(run.out, "[\"time\",\"env\"] to [\"time\",\"agent\"]");
  }

  void copiesKeepThemOrSayThatTheyCannot() {
    const Workspace box;
    save(annotated(1, "env"), box / "a");
    for (const std::string copy : {"folder", "b.tdz", "b.zarr"}) {
      QCOMPARE(box.cli("convert a " + copy).status, 0);
      QCOMPARE(box.cli("diff a " + copy).status, 0);
    }
    QCOMPARE(box.cli("to a disk:row --index 1 --dtype float32").status, 0);
    const ProgramRun row = box.cli("ls row --json");
    COMPARE_TEXT(row.field({}, "names") + row.field({"x"}, "attributes"), "[\"env\"]{\"units\":\"m\"}");

    const std::string warnings = box.answer("convert a b.safetensors", "warnings");
    for (const char* lost : {"dimension names", "other than the root's: x", "become text: seed"})
      VERIFY_CONTAINS(warnings, lost);
    VERIFY_CONTAINS(box.cli("ls b.safetensors --json").field({}, "attributes"), "\"seed\":\"1\"");
  }

  void numberedNamesGoByTheirNumbersUnlessTheWriterChoseAnOrder() {
    const Workspace box;
    const auto keysOf = [&](const std::vector<std::string>& names) {
      std::vector<std::string> entries;
      for (const std::string& name : names)
        entries.push_back('"' + name + "\":{\"dtype\":\"U8\",\"shape\":[1],\"data_offsets\":[0,1]}");
      writeFile(box / "w", safetensorsOf("{" + join(entries, ",") + "}", "a"));
      return box.cli("ls w --keys").out;
    };
    COMPARE_TEXT(keysOf({"h.1.w", "h.10.b", "h.10.w", "h.9.w", "out"}), "h.1.w\nh.9.w\nh.10.b\nh.10.w\nout\n");
    COMPARE_TEXT(keysOf({"out", "h.9.w", "embed"}), "out\nh.9.w\nembed\n");
  }
};

TDSCOPE_TEST(AttributesTest);

}  // namespace tdscope::test

#include "attributes_test.moc"
