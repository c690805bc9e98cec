#include "core/tensor/hand_over.h"

#include <filesystem>

#include "core/base/memory.h"
#include "core/tensor/sources/file_pages.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class HandOverTest : public QObject {
  Q_OBJECT

  static std::span<char> bytesIn(const Handover& values) {
    return {static_cast<char*>(values.first.get()), static_cast<std::size_t>(values.shape[0])};
  }

  static Handover handOver(const Tensor& file, std::int64_t begin, std::int64_t end, Copying copying = Copying::Never) {
    return handOverValues(file[{Slice{begin, end}}], copying);
  }

  Sandbox m_box;

 private slots:
  void aWriteReachesNoOtherHolderNowOrLater() {
    constexpr std::int64_t kBytes = 60'000;
    Dice dice(3);
    const std::string stored(bytesOf(dice.bytes(kBytes)));
    writeFile(m_box / "shared", stored);
    const Tensor file = mapFile(m_box / "shared", DType::UInt8, {kBytes});
    std::vector<std::pair<Handover, std::string>> held;
    for (int step = 0; step < 4000; ++step) {
      const std::int64_t begin = dice.between(0, kBytes - 1);
      const std::int64_t end = std::min(kBytes, begin + dice.between(1, step % 3 == 0 ? 9000 : 300));
      const Handover values = handOver(file, begin, end);
      QVERIFY(
          std::ranges::equal(bytesIn(values), stored.substr(static_cast<std::size_t>(begin), bytesIn(values).size())));
      std::ranges::fill(bytesIn(values), static_cast<char>(step));
      held.emplace_back(values, std::string(bytesIn(values).size(), static_cast<char>(step)));
      while (std::ssize(held) > dice.between(0, 40)) {
        const auto going = held.begin() + dice.between(0, std::ssize(held) - 1);
        QVERIFY(std::ranges::equal(bytesIn(going->first), going->second));
        held.erase(going);
      }
    }
    QVERIFY(readFile(m_box / "shared") == stored);
  }

  void moreRowsCanBeHeldThanTheKernelAllowsMappings() {
    constexpr std::int64_t kRows = 70'000;
    writeFile(m_box / "rows", std::string(kRows * 10, 'x'));
    const std::int64_t spare = spareMappings();
    std::optional<Tensor> file = mapFile(m_box / "rows", DType::UInt8, {kRows * 10});
    std::vector<Handover> held;
    for (std::int64_t row = 0; row < kRows; ++row) held.push_back(handOver(*file, row * 10, row * 10 + 10));
    QCOMPARE(spareMappings(), spare - 1);
    file.reset();
    QCOMPARE(bytesIn(held.back()).back(), 'x');
    held.clear();
    QCOMPARE(spareMappings(), spare);
  }

  void whatWasWrittenIsFreedThoughANeighbourIsHeld() {
    writeSparseFile(m_box / "large", 64 * kMiB);
    const Tensor file = mapFile(m_box / "large", DType::UInt8, {64 * kMiB});
    const Handover first = handOver(file, 0, 10);
    for (std::int64_t at = 10; at < 4 * kMiB; at += 1000)
      std::ranges::fill(bytesIn(handOver(file, at, at + 1000)), 'x');
    const auto* rest = static_cast<const char*>(first.first.get()) + pageBytes();
    QCOMPARE(std::count(rest, rest + 4 * kMiB, 'x'), 0);
  }

  void aFileThatHasChangedSinceTheLastRowIsAnError() {
    writeFile(m_box / "changed", "0123456789");
    const Tensor file = mapFile(m_box / "changed", DType::UInt8, {10});
    const Handover first = handOver(file, 0, 2);
    std::filesystem::resize_file(m_box / "changed", 5);
    VERIFY_ERROR(handOver(file, 4, 6), "changed: was truncated to 5 bytes");
    std::filesystem::remove(m_box / "changed");
    VERIFY_ERROR(handOver(file, 2, 4), "changed: was deleted");
  }
};

TDSCOPE_TEST(HandOverTest);

}  // namespace tdscope::test

#include "hand_over_test.moc"
