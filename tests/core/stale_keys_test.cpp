#include "core/open/open.h"
#include "core/service/snapshot.h"
#include "core/vocabulary/requests/actions.h"
#include "core/vocabulary/requests/entries.h"
#include "core/vocabulary/requests/grid.h"
#include "core/vocabulary/requests/histogram.h"
#include "core/vocabulary/requests/pictures.h"
#include "core/vocabulary/requests/record.h"
#include "core/vocabulary/requests/storage.h"
#include "core/vocabulary/requests/summaries.h"
#include "core/vocabulary/requests/table.h"
#include "tests/support/fixtures.h"
#include "tests/support/made_dataset.h"
#include "tests/support/mishaps.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

/// After a reload, a window may still ask about a key whose dict can no longer be read.
class StaleKeysTest : public QObject {
  Q_OBJECT

  template <typename... Requests>
  static std::vector<std::string> errorsOfAsking(const Snapshot& dataset, const Selection& selection) {
    return {errorOf([&] { (void)dataset.ask(Requests{.selection = selection}); })...};
  }

 private slots:
  void aKeyUnderADamagedDictGetsThatDictsError() {
    const Sandbox box;
    save(steps(), box / "data", {.filledRows = 10, .oldestRow = 3});
    befall(box / "data/next/meta.json", "truncated");
    const MadeDataset made(openDataset(box / "data"));
    const Snapshot dataset(made.service, made.opened);
    for (const Key& key : {Key{"next", "done"}, Key{"next"}, Key{"next", "far", "below"}}) {
      for (const Selection& selection : {Selection{key}, Selection{key, "1:", RowChoice{.oldestFirst = true}}}) {
        for (const std::string& error :
             errorsOfAsking<PythonRequest, StatisticsRequest, DistributionRequest, ChannelsRequest, HistogramRequest,
                            GridRequest, RangeRequest, PictureRequest>(dataset, selection))
          VERIFY_CONTAINS(error, "meta.json");
        for (const AnyAction& action :
             std::array<AnyAction, 3>{LikeRequest{{selection}}, MoveRequest{{selection}}, CopyRequest{{selection}}})
          VERIFY_ERROR(dataset.ask(PlanRequest{action}), "meta.json");
        // These may describe a damaged node instead of refusing it.
        (void)errorsOfAsking<CatalogRequest, TextRequest, ValuesRequest, TableRequest, RecordRequest, StorageRequest,
                             PagingRequest, LeafListRequest, ScopeListRequest, LeafScanRequest>(dataset, selection);
        QVERIFY(dataset.ask(DescribeRequest{selection}).kind == NodeKind::Damaged);
        COMPARE_TEXT(dataset.ask(FolderRequest{key}), box / "data");
      }
    }
  }
};

TDSCOPE_TEST(StaleKeysTest);

}  // namespace tdscope::test

#include "stale_keys_test.moc"
