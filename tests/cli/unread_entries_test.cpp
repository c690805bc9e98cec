// A verdict covers only what was read.

#include <hdf5.h>

#include "core/base/text.h"
#include "tests/cli/workspace.h"
#include "tests/fuzz/sample_files.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class UnreadEntriesTest : public QObject {
  Q_OBJECT

  /// A reference to something that only the program that wrote it knows.
  static std::string objectOf(const std::string& argument) { return pickled::tuple({argument}) + "Q"; }
  static std::string checkpointWith(const std::string& entry) {
    return torchFileOf(pickled::dict({{"weight", pickled::tensor(0, {4}, {1})}, {"extra", entry}}));
  }
  static std::string fp4File(const std::string& packed) {
    return safetensorsOf(
        "{\"q\":{\"dtype\":\"F4\",\"shape\":[4],\"data_offsets\":[0,2]},"
        "\"x\":{\"dtype\":\"U8\",\"shape\":[2],\"data_offsets\":[2,4]}}",
        packed + "\x01\x02");
  }

  /// With "packed", whose one chunk went through a filter that nobody has, and a plain "x" with two attributes.
  static void writeFilteredHdf5(const std::string& path, const std::string& chunk) {
    constexpr H5Z_filter_t kPrivateFilter = 40'001;
    const hsize_t count = 4;
    const hsize_t origin = 0;
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_LATEST);  // no checksums, so a test can patch it
    const hid_t file = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access);
    const hid_t space = H5Screate_simple(1, &count, nullptr);
    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(creation, 1, &count);
    H5Pset_filter(creation, kPrivateFilter, H5Z_FLAG_OPTIONAL, 0, nullptr);
    const hid_t packed = H5Dcreate2(file, "packed", H5T_STD_I32LE, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    QVERIFY(H5Dwrite_chunk(packed, H5P_DEFAULT, 0, &origin, chunk.size(), chunk.data()) >= 0);
    const hid_t plain = H5Dcreate2(file, "x", H5T_STD_I32LE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    QVERIFY(H5Dwrite(plain, H5T_STD_I32LE, H5S_ALL, H5S_ALL, H5P_DEFAULT, countingInts(4).data()) >= 0);
    const hid_t attribute = H5Acreate2(plain, "units", H5T_STD_I32LE, space, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t reference = H5Acreate2(plain, "peer", H5T_STD_REF_OBJ, space, H5P_DEFAULT, H5P_DEFAULT);
    for (const hid_t id : {reference, attribute, plain, packed, creation, space, file, access}) H5Idec_ref(id);
  }

 private slots:
  void opaqueObjectsAreComparedByWhatIsStored() {
    const Workspace box;
    writeFile(box / "a.pt", checkpointWith(objectOf(pickled::integer(1))));
    writeFile(box / "same.pt", checkpointWith(objectOf(pickled::integer(1))));
    writeFile(box / "b.pt", checkpointWith(objectOf(pickled::integer(2))));
    QCOMPARE(box.cli("diff a.pt same.pt").status, 0);
    const ProgramRun run = box.cli("diff a.pt b.pt");
    QCOMPARE(run.status, 1);
    VERIFY_CONTAINS(run.out, "extra");
  }

  void anUnreadObjectIsANoteAndUnreadTensorDataAWarning() {
    const Workspace box;
    writeFile(box / "object.pt", checkpointWith("]q\x01h\x01"
                                                "a"));
    const ProgramRun noted = box.cli("check object.pt --json");
    QCOMPARE(noted.status, 0);
    VERIFY_CONTAINS(noted.out, "\"note\",\"key\":[\"extra\",\"0\"],\"message\":\"was not read");

    writeFile(box / "tensor.pt", checkpointWith(objectOf(pickled::tensor(4, {4}, {1}))));
    const ProgramRun warned = box.cli("check tensor.pt --json");
    QCOMPARE(warned.status, 1);
    VERIFY_CONTAINS(warned.out, "\"warning\",\"key\":[\"extra\"],\"message\":\"its tensor data was not read");
  }

  void aFileOfWhichNothingWasReadDoesNotPass() {
    const Workspace box;
    writeFile(box / "x.pt", torchFileOf(objectOf(pickled::integer(1))));
    const ProgramRun run = box.cli("check x.pt");
    QCOMPARE(run.status, 1);
    VERIFY_CONTAINS(run.out, "nothing was checked");
  }

  void anUnsupportedDtypeIsOpaqueAndStillCompared() {
    const Workspace box;
    writeFile(box / "a.safetensors", fp4File("ab"));
    writeFile(box / "b.safetensors", fp4File("ac"));
    const ProgramRun listed = box.cli("ls a.safetensors --json");
    QCOMPARE(listed.status, 0);
    COMPARE_TEXT(listed.field({"q"}, "kind"), "\"opaque\"");
    VERIFY_CONTAINS(listed.out, "F4");
    QCOMPARE(box.cli("diff a.safetensors a.safetensors").status, 0);
    QCOMPARE(box.cli("diff a.safetensors b.safetensors").status, 1);
  }

  void aMissingHdf5FilterIsOpaqueAndStillCompared() {
    const Workspace box;
    writeFilteredHdf5(box / "a.h5", "one");
    writeFilteredHdf5(box / "b.h5", "two");
    const ProgramRun listed = box.cli("ls a.h5 --json");
    COMPARE_TEXT(listed.field({"packed"}, "kind"), "\"opaque\"");
    VERIFY_CONTAINS(listed.out, "filter (40001)");
    QCOMPARE(box.cli("diff a.h5 a.h5").status, 0);
    QCOMPARE(box.cli("diff a.h5 b.h5").status, 1);
    COMPARE_TEXT(listed.field({"x"}, "attributes"), "{\"units\":[0,0,0,0]}");
    VERIFY_CONTAINS(box.answer("diff a.h5 a.h5", "not_compared"), "HDF5 attributes: x (peer)");
    VERIFY_CONTAINS(box.answer("convert a.h5 copy --allow-loss", "warnings"),
                    "does not keep HDF5 attributes: x (peer)");
  }

  void aLaterHdf5VersionIsOpaque() {
    const Workspace box;
    writeFilteredHdf5(box / "a.h5", "one");
    // The message that gives the layout of "packed": type 8, and after its 8-byte head, version 3 and class 2.
    const std::size_t layout = readFile(box / "a.h5").find(std::string("\x08\0\x18\0\0\0\0\0\x03\x02", 10));
    QVERIFY(layout != std::string::npos);
    patchFile(box / "a.h5", static_cast<std::int64_t>(layout) + 8, "\x09");
    const ProgramRun listed = box.cli("ls a.h5 --json");
    COMPARE_TEXT(listed.field({"packed"}, "kind") + listed.field({"x"}, "kind"), "\"opaque\"\"tensor\"");
    VERIFY_CONTAINS(listed.out, "later version");
  }

  void loneArraysAreComparedWhateverTheirFilesAreCalled() {
    const Workspace box;
    for (const char* name : {"before.npy", "after.npy"})
      writeFile(box / name, npyOf("{'descr': '<i4', 'fortran_order': False, 'shape': (3,), }", countingInts(3)));
    QCOMPARE(box.cli("diff before.npy after.npy").status, 0);
  }

  void sparseFilesShowWhatTheyTakeAndWhatTheyWouldNeed() {
    const Workspace box;
    save(TensorDict({1}, {{"x", counting({1, kMiB}, DType::UInt8)}}), box / "row");
    QCOMPARE(box.cli("like row huge --batch 8000000").status, 0);
    patchFile(box / "huge/x.memmap", 0, std::string(kMiB, 1));
    const ProgramRun listed = box.cli("ls huge --json");
    // The file system may add a few blocks of its own.
    const std::int64_t allocated = parseInteger(listed.field({"x"}, "allocated_bytes"), "allocated_bytes");
    QVERIFY(allocated >= kMiB && allocated < kMiB + 64 * kKiB);
    VERIFY_CONTAINS(box.cli("ls huge").out, "ALLOCATED");
    VERIFY_CONTAINS(box.cli("check huge").out, "yet to be written, but their disk has");
  }
};

TDSCOPE_TEST(UnreadEntriesTest);

}  // namespace tdscope::test

#include "unread_entries_test.moc"
