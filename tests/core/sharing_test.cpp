#include "core/vocabulary/requests/sharing.h"

#include "core/service/snapshot.h"
#include "core/vocabulary/requests/entries.h"
#include "core/vocabulary/requests/storage.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class SharingTest : public QObject {
  Q_OBJECT

  static HeldEntry leafAt(const std::string& name, const void* first, std::int64_t byteStride,
                          const std::string& device = "cpu") {
    return {.name = name,
            .kind = NodeKind::Tensor,
            .tensor = {reinterpret_cast<std::uintptr_t>(first), 1, {3}, {byteStride}, device}};
  }

  static ShareRequest treeOf(std::vector<HeldEntry> leaves) {
    leaves.insert(leaves.begin(), HeldEntry{.childCount = std::ssize(leaves), .traits = {{3}}});
    return {.name = "held", .entries = leaves};
  }

  [[nodiscard]] Snapshot opened(const std::string& path) const {
    return {m_service, m_service->ask(OpenSharedRequest{path})};
  }

  ServicePtr m_service = throughLoopback(std::make_shared<LocalService>());

 private slots:
  void aMappedViewIsReadFromItsFileAndTheRestFromTheSnapshot() {
    const Sandbox box;
    writeFile(box / "x", std::string("\0\1\2\3\4\5\6", 7));
    const Tensor mapped = mapFile(box / "x", DType::UInt8, {7});
    const auto lease = mapped.source()->lease();
    std::optional<SharedSnapshot> snapshot =
        m_service->ask(treeOf({leafAt("backwards", lease->address() + 6, -2), leafAt("far", nullptr, 1, "cuda:1")}));
    QCOMPARE(snapshot->toFill.size(), 1U);
    File::openToChange(snapshot->path).writeAt(snapshot->toFill[0].byteOffset, "\7\10\11");
    const Snapshot dataset = opened(snapshot->path);
    snapshot.reset();

    COMPARE_TEXT(dataset.ask(ValuesRequest{{{"backwards"}}}).dump(), "[6,4,2]");
    COMPARE_TEXT(dataset.ask(ValuesRequest{{{"far"}}}).dump(), "[7,8,9]");
    COMPARE_TEXT(dataset.ask(StorageRequest{{{"backwards"}}}).claimed.file, box / "x");
    const StorageReport far = dataset.ask(StorageRequest{{{"far"}}});
    QCOMPARE(far.observed.storage, StorageKind::Device);
    COMPARE_TEXT(far.claimed.device, "cuda:1");

    const Snapshot derived(m_service, dataset.ask(ReopenRequest{{.derived = {"sum = far + backwards"}}}));
    QVERIFY(derived.isShared);
    COMPARE_TEXT(derived.ask(ValuesRequest{{{"sum"}}}).dump(), "[13,12,11]");
  }

  void aBufferBringsItsRowsAndOnlyTheFilledOnesAreCopied() {
    const std::vector<std::byte> values(3);
    ShareRequest tree = treeOf({leafAt("x", values.data(), 1)});
    tree.buffer = {2, 1, 2};
    QCOMPARE(m_service->ask(tree).toFill.at(0).rows, 2);
    tree.buffer = {3, 1, 1};
    QCOMPARE(opened(m_service->ask(tree).path).rows.oldestRow, 1);
    tree.buffer = {3, 1, std::nullopt};
    QCOMPARE(opened(m_service->ask(tree).path).rows.order, RingOrder::Unknown);
  }

  void whatIsNoSnapshotOrNoTreeIsAnError() {
    const Sandbox box;
    writeFile(box / "other", std::string(100, 'x'));
    VERIFY_ERROR(opened(box / "other"), "other: was not shared by this version");
    VERIFY_ERROR(opened(m_service->ask(ShareRequest{.entries = {{.childCount = 2}}}).path), "fewer entries");
  }
};

TDSCOPE_TEST(SharingTest);

}  // namespace tdscope::test

#include "sharing_test.moc"
