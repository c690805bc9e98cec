#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>

#include "core/analysis/statistics.h"
#include "core/dict/leaf_scan.h"
#include "core/tensor/reading/blocks.h"
#include "core/tensor/sources/fault_guard.h"
#include "core/tensor/sources/mapped_file.h"
#include "core/tensor/transfer.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class MappingTest : public QObject {
  Q_OBJECT

  static bool isMappedNow(const std::string& path) {
    return readFile("/proc/self/maps").find(path) != std::string::npos;
  }

 private slots:
  void mapsOnFirstUseAndUnmapsWithTheDataset() {
    const Sandbox box;
    const Tensor large = counting({10'000});
    DatasetPtr dataset = save({{}, {{"read", large}, {"unread", large}, {"small", counting({10})}}}, box / "data");
    QCOMPARE(realsOf(resolveValues(*dataset, {{"small"}, "-1"})), std::vector<double>{9});
    QVERIFY(!isMappedNow(box / "data"));
    QCOMPARE(realsOf(resolveValues(*dataset, {{"read"}, "-1"})), std::vector<double>{9999});
    QVERIFY(isMappedNow(box / "data/read.memmap"));
    QVERIFY(!isMappedNow(box / "data/unread.memmap"));
    dataset.reset();
    QVERIFY(!isMappedNow(box / "data"));
  }

  void truncationDuringAScanIsAnError() {
    const Sandbox box;
    const std::string content(24 * kMiB, 1);
    writeFile(box / "leaf", content);
    const Tensor leaf = mapFile(box / "leaf", DType::UInt8, {24 * kMiB});
    const Job cutsTheFile({}, [&](double) { std::filesystem::resize_file(box / "leaf", 4096); });
    VERIFY_ERROR(computeStatistics(leaf, cutsTheFile), box / "leaf: was truncated");
    writeFile(box / "leaf", content);
    QCOMPARE(computeStatistics(leaf).zeros, 0);
  }

  void aFileThatShrankAndGrewBackMidScanIsNotTrusted() {
    const Sandbox box;
    writeFile(box / "leaf", std::string(kMiB, 1));
    RegionReader reader(mapFile(box / "leaf", DType::UInt8, {kMiB}));
    std::filesystem::resize_file(box / "leaf", 0);
    std::vector<std::byte> bytes(kMiB);
    reader.copy({0, kMiB}, bytes.data());
    std::filesystem::resize_file(box / "leaf", kMiB);
    VERIFY_ERROR(reader.verify(), "could not be read in full");
  }

  void aCutInsideAPageIsNoticed() {
    const Sandbox box;
    for (const std::int64_t byteSize : {100, 100'000}) {  // the first is read, and the second mapped
      writeFile(box / "leaf", std::string(static_cast<std::size_t>(byteSize), 1));
      const Tensor leaf = mapFile(box / "leaf", DType::UInt8, {byteSize});
      std::filesystem::resize_file(box / "leaf", static_cast<std::uintmax_t>(byteSize - 1));
      VERIFY_ERROR(readAll(leaf), byteSize == 100 ? "truncated to 99 bytes" : "truncated to 99,999 bytes");
    }
  }

  void aReplacedOrDeletedFileIsAnError() {
    const Sandbox box;
    const DatasetPtr dataset = save(steps(), box / "data");
    writeFile(box / "other", std::string(80, 0));
    std::filesystem::rename(box / "other", box / "data/action.memmap");
    std::filesystem::remove(box / "data/pixels.memmap");
    VERIFY_ERROR(readAll(resolveValues(*dataset, {{"action"}})), "action.memmap: was replaced");
    VERIFY_ERROR(readAll(resolveValues(*dataset, {{"pixels"}})), "pixels.memmap: was deleted");
  }

  void aFaultInSomeoneElsesMappingStillKills() {
    const Sandbox box;
    writeFile(box / "empty", "");
    const SignalHandlerKeeper installsOurHandler;
    const File file = File::openToRead(box / "empty");
    const pid_t child = ::fork();
    if (child == 0) {
      ::close(STDERR_FILENO);
      (void)*static_cast<const volatile char*>(::mmap(nullptr, 1, PROT_READ, MAP_SHARED, file.descriptor(), 0));
      ::_exit(0);
    }
    int status = 0;
    ::waitpid(child, &status, 0);
    QVERIFY(status != 0);
  }

  void tenThousandLeavesFitIn256Descriptors() {
    const Sandbox box;
    const ScopedLimit limit(RLIMIT_NOFILE, 256);
    TensorDict many;
    const Tensor numbers = counting({10'000});
    for (std::int64_t i = 0; i < 10'000; ++i) many.set({std::to_string(i)}, numbers[{i}]);
    const std::vector<Leaf> leaves = leavesOf(save(many, box / "data")->root);
    std::atomic<std::int64_t> total{0};
    scanLeaves(leaves, {}, [&](std::size_t i, const Job&) {
      total += std::llround(computeStatistics(leaves[i].values).finite->mean);
    });
    QCOMPARE(total.load(), 9'999 * 10'000 / 2);
  }

  void aLeaseOutlivesItsPlaceInThePool() {
    const Sandbox box;
    writeFile(box / "first", "x");
    const Tensor first = mapFile(box / "first", DType::UInt8, {1});
    const auto lease = first.source()->lease();
    std::vector<Tensor> others;
    for (std::size_t i = 0; i <= mappingPoolCapacity(); ++i) {
      writeFile(box / ("other" + std::to_string(i) + "-"), "y");
      (void)readAll(others.emplace_back(mapFile(box / ("other" + std::to_string(i) + "-"), DType::UInt8, {1})));
    }
    QVERIFY(!isMappedNow(box / "other0-"));
    QCOMPARE(*lease->address(), std::byte{'x'});
  }

  void holesAreCountedAndNotRead() {
    NEEDS_TERABYTE_MAPPING();
    const Sandbox box;
    const std::int64_t count = 256 * kGiB;
    writeSparseFile(box / "leaf", count * 4);
    patchFile(box / "leaf", 700 * kGiB, bytesOf(std::vector<float>{3, -5}));
    const Tensor leaf = mapFile(box / "leaf", DType::Float32, {count / 4, 4});
    QVERIFY(storedByteSize(leaf) < 8 * kMiB);
    for (const char* index : {"", "::-1", ":, :2", "::-1, 1::-1"}) {
      const Tensor view = leaf[parseIndex(index)];
      const Statistics stats = computeStatistics(view);
      QCOMPARE(stats.zeros, view.elementCount() - 2);
      QCOMPARE(toDouble(stats.finite->min), -5.0);
    }
  }

  void readingSparseFilesOnTmpfsFillsNothing() {
    const Sandbox box("/dev/shm");
    writeSparseFile(box / "leaf", 16 * kMiB);
    std::vector<std::uint8_t> model(16 * kMiB);
    Dice dice(2);
    for (int i = 0; i < 40; ++i) {
      const std::int64_t at = dice.between(0, 16 * kMiB - 9000);
      const std::vector<std::uint8_t> bytes = dice.bytes(dice.between(1, 9000));
      patchFile(box / "leaf", at, bytesOf(bytes));
      std::ranges::copy(bytes, model.begin() + at);
    }
    const std::int64_t allocated = fileStatus(box / "leaf")->allocatedBytes;
    const Tensor mapped = mapFile(box / "leaf", DType::Int32, {4000, 1001});
    const Tensor dense = tensorOf(model, DType::Int32, Shape{4000, 1001});
    for (const char* text : {"", "::-3", ":, 7", "[3999, 5, 700]", "100:900, ::-2"}) {
      const Tensor view = mapped[parseIndex(text)];
      std::vector<std::byte> walked(static_cast<std::size_t>(view.byteSize()), std::byte{1});
      copyToMemory(view, walked, {});
      QVERIFY2(walked == readAll(dense[parseIndex(text)]) && walked == readAll(view), text);
    }
    QCOMPARE(fileStatus(box / "leaf")->allocatedBytes, allocated);
  }

  void viewsAreWalkedInStep() {
    const Tensor numbers = counting({700'000});
    const BlockReader reader({numbers, numbers[parseIndex("::-1")]});
    QVERIFY(reader.partCount() > 1);
    std::atomic<std::int64_t> matching{0};
    reader.forEach({}, [&](std::size_t, const Block& block) {
      const auto* forwards = reinterpret_cast<const std::int64_t*>(block.data[0]);
      const auto* backwards = reinterpret_cast<const std::int64_t*>(block.data[1]);
      for (std::int64_t i = 0; i < block.count(); ++i)
        matching += forwards[i] == block.positions.begin + i && forwards[i] + backwards[i] == 699'999 ? 1 : 0;
    });
    QCOMPARE(matching.load(), 700'000);
  }

  void aScanReportsProgressAndStops() {
    const Tensor numbers = counting({1'000'000});
    std::atomic<bool> reachedTheEnd{false};
    const auto watch = [&](double fraction) { reachedTheEnd = reachedTheEnd || fraction > 0.999; };
    (void)computeStatistics(numbers, Job({}, watch));
    QVERIFY(reachedTheEnd.exchange(false));
    const std::stop_source stop;
    const Job stopsAtOnce(stop.get_token(), [&](double fraction) {
      watch(fraction);
      stop.request_stop();
    });
    QVERIFY_THROWS_EXCEPTION(Cancelled, (void)computeStatistics(numbers, stopsAtOnce));
    QVERIFY(!reachedTheEnd);
  }
};

TDSCOPE_TEST(MappingTest);

}  // namespace tdscope::test

#include "mapping_test.moc"
