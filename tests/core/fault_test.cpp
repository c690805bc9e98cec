#include <hdf5.h>
#include <sys/stat.h>

#include <mutex>

#include "core/actions/move.h"
#include "core/actions/save_copy.h"
#include "core/analysis/statistics.h"
#include "core/container/writable_mapping.h"
#include "core/dict/walk.h"
#include "core/open/open.h"
#include "tests/support/fixtures.h"
#include "tests/support/mishaps.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class FaultTest : public QObject {
  Q_OBJECT

  /// Has the mishap happen once the job is under way.
  static Job during(const std::string& file, const QString& mishap) {
    return Job({}, [=, once = std::make_shared<std::once_flag>()](double) {
      std::call_once(*once, befall, file, mishap.toStdString());
    });
  }

  static TensorDict ones(std::int64_t byteSize) {
    return {{}, {{"x", tensorOf(std::vector<std::uint8_t>(static_cast<std::size_t>(byteSize), 1), DType::UInt8)}}};
  }

  static std::int64_t residentFileBytes() {
    const std::string status = readFile("/proc/self/status");
    const auto kibAfter = [&](const std::string& label) {
      return std::stoll(status.substr(status.find(label) + label.size()));
    };
    return (kibAfter("RssFile:") + kibAfter("RssShmem:")) * kKiB;
  }

  /// Over whatever file is there, as h5py's mode "w" does. libhdf5 would refuse while this process reads it.
  static void writeHdf5(const std::string& path, const std::function<void(hid_t)>& fill) {
    const hid_t file = H5Fcreate((path + ".made").c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    fill(file);
    H5Fclose(file);
    writeFile(path, readFile(path + ".made"));
  }

  static void addChunked(hid_t file, const char* name, hid_t type, hsize_t count) {
    const hid_t space = H5Screate_simple(1, &count, nullptr);
    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(creation, 1, &count);
    H5Pset_deflate(creation, 1);  // or its one chunk would be mapped
    const hid_t dataset = H5Dcreate2(file, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    H5Dwrite(dataset, H5T_NATIVE_INT64, space, space, H5P_DEFAULT,
             readAll(counting({static_cast<std::int64_t>(count)})).data());
    for (const hid_t id : {dataset, creation, space}) H5Idec_ref(id);
  }

 private slots:
  void aScanSaysWhatHappenedAndReopeningRecovers_data() { addMishapRows(); }
  void aScanSaysWhatHappenedAndReopeningRecovers() {
    QFETCH(QString, mishap);
    for (const std::string name : {"folder", "x.tdz", "x.safetensors", "x.h5"}) {
      const Sandbox box;
      const auto write = [&] {
        std::filesystem::remove_all(box / name);
        if (name != "x.h5") return void(runCopy(*inMemory(ones(12 * kMiB)), {{}, box / name}));
        writeHdf5(box / name, [](hid_t file) { addChunked(file, "x", H5T_STD_I64LE, kMiB); });
      };
      write();
      const std::string file = box / (name == "folder" ? "folder/x.memmap" : name);
      const Tensor leaf = resolveValues(*openDataset(box / name), {{"x"}});
      VERIFY_ERROR(computeStatistics(leaf, during(file, mishap)), file + ": was " + mishap.toStdString());
      write();
      QVERIFY(computeStatistics(resolveValues(*openDataset(box / name), {{"x"}})).finite.value().mean >= 1);
    }
  }

  void aMoveSaysWhatHappenedAndLeavesNothing_data() { addMishapRows(); }
  void aMoveSaysWhatHappenedAndLeavesNothing() {
    QFETCH(QString, mishap);
    for (const std::string device : {"ram", "shm", "opencl:0", "cuda:0"}) {
      const Sandbox box;
      const DatasetPtr source = save(ones(6 * kMiB), box / "data");
      const MoveRequest request{.device = device, .dtype = DType::Int16};
      VERIFY_ERROR(runMove(*source, request, during(box / "data/x.memmap", mishap)), "x.memmap: was " + mishap);
      QCOMPARE(listFolder(box.path()), std::vector<std::string>{"data"});
    }
  }

  void aWriteReadsTheSourceAgainAndLeavesNothingUnlessThatIsWhole_data() { addMishapRows(); }
  void aWriteReadsTheSourceAgainAndLeavesNothingUnlessThatIsWhole() {
    QFETCH(QString, mishap);
    const Sandbox box;
    const DatasetPtr source = save(ones(6 * kMiB), box / "data");
    const std::string error = errorOf(
        [&] { return runMove(*source, {.device = "disk:" + box / "moved"}, during(box / "data/x.memmap", mishap)); });
    if (mishap == "replaced") {
      QVERIFY(error.empty() && readFile(box / "moved/x.memmap") == readFile(box / "data/x.memmap"));
    } else {
      VERIFY_CONTAINS(error, mishap == "deleted" ? "x.memmap: is missing" : "x.memmap: is too short");
      QCOMPARE(listFolder(box.path()), std::vector<std::string>{"data"});
    }
  }

  void aNewFileWithTheOldOnesInodeIsNoticed() {
    const Sandbox box;
    const DatasetPtr dataset = save(ones(8), box / "data");
    const std::string file = box / "data/x.memmap";
    const FileIdentity before = fileStatus(file).value().identity;
    if (before.birthNanoseconds == 0) SKIP_OUTSIDE_CI("this file system does not record when a file was made");
    // The clock of file times ticks only every few milliseconds.
    while (fileStatus(file).value().identity.birthNanoseconds == before.birthNanoseconds) {
      std::filesystem::remove(file);
      writeFile(file, "other!!!");
    }
    VERIFY_ERROR(readAll(resolveValues(*dataset, {{"x"}})), "was replaced");
  }

  void anHdf5FileThatIsRewrittenInPlaceReloadsAndOverrunsNothing() {
    const Sandbox box;
    writeHdf5(box / "x.h5", [](hid_t file) { addChunked(file, "x", H5T_STD_U8LE, 100); });
    RegionReader reading(resolveValues(*openDataset(box / "x.h5"), {{"x"}}));
    QCOMPARE(*reading.view({7, 8}), std::byte{7});
    const Tensor unread = resolveValues(*openDataset(box / "x.h5"), {{"x"}});
    writeHdf5(box / "x.h5", [](hid_t file) { addChunked(file, "x", H5T_STD_I64LE, 200); });
    QCOMPARE(realsOf(resolveValues(*openDataset(box / "x.h5"), {{"x"}})), realsOf(counting({200})));
    VERIFY_ERROR(readAll(unread), "was rewritten");
  }

  void hdf5LinksLeadOnlyToRegularFilesAndCannotMultiply() {
    const Sandbox box;
    writeHdf5(box / "other.h5", [](hid_t file) { addChunked(file, "x", H5T_STD_U8LE, 1); });
    writeHdf5(box / "x.h5", [&](hid_t file) {
      H5Lcreate_external((box / "other.h5").c_str(), "/", file, "out", H5P_DEFAULT, H5P_DEFAULT);
      H5Lcreate_soft("/out/x", file, "sly", H5P_DEFAULT, H5P_DEFAULT);
    });
    QCOMPARE(openDataset(box / "x.h5")->root.at({"sly"}).kind(), NodeKind::Tensor);
    std::filesystem::remove(box / "other.h5");
    QCOMPARE(::mkfifo((box / "other.h5").c_str(), 0600), 0);
    QCOMPARE(openDataset(box / "x.h5")->root.at({"sly"}).kind(), NodeKind::Damaged);

    writeHdf5(box / "doubling.h5", [](hid_t file) {
      std::string path;
      for (int level = 0; level < 60; ++level, path += "/a") {
        H5Gclose(H5Gcreate2(file, (path + "/a").c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
        H5Lcreate_hard(file, (path + "/a").c_str(), file, (path + "/b").c_str(), H5P_DEFAULT, H5P_DEFAULT);
      }
    });
    VERIFY_ERROR(openDataset(box / "doubling.h5"), "links repeat entries past the limit of 1,000,000");
  }

  void scannedPagesLeaveTheResidentSet() {
    // Mapping one file many times stands in for many files.
    const Sandbox box;
    save(ones(32 * kMiB), box / "data");
    std::vector<Node> members;
    while (members.size() < 32) members.push_back(openDataset(box / "data")->root);
    const TensorDict stack = TensorDict::lazyStack(members, 0);
    const std::int64_t before = residentFileBytes();
    for (const Leaf& leaf : leavesOf(stack)) QCOMPARE(computeStatistics(leaf.values).zeros, 0);
    QVERIFY(residentFileBytes() - before < 400 * kMiB);
    QCOMPARE(computeStatistics(*stack.child("x")->values()).count, kGiB);
    QVERIFY(residentFileBytes() - before < 400 * kMiB);
  }

  void aLazyStackOfManyMembersFitsIn256Descriptors() {
    const Sandbox box;
    const ScopedLimit limit(RLIMIT_NOFILE, 256);
    const DatasetPtr stack = save(TensorDict::lazyStack(std::vector<Node>(1000, ones(3)), 0), box / "data");
    QCOMPARE(realsOf(resolveValues(*stack, {{"x"}})), std::vector<double>(3000, 1));
  }

  void aFailedOpenGivesTheSystemsOwnReason() {
    VERIFY_ERROR(mapTemporaryFile(DType::UInt8, {1}, "/no/such/folder"), "No such file or directory");
  }
};

TDSCOPE_TEST(FaultTest);

}  // namespace tdscope::test

#include "fault_test.moc"
