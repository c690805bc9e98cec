#include <unistd.h>

#include <cmath>

#include "core/open/open.h"
#include "core/views/plots/grid_query.h"
#include "core/views/statistics/summary_query.h"
#include "core/views/storage_query.h"
#include "core/views/subject.h"
#include "core/views/table_query.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class QueryTest : public QObject {
  Q_OBJECT

  static DatasetPtr holding(const Tensor& tensor) {
    TensorDict dict;
    dict.set({"x"}, tensor);
    return inMemory(dict);
  }

 private slots:
  void theCacheKeepsToItsBudget() {
    BudgetCache cache(10'000);
    for (int i = 0; i < 20; ++i) {
      cache.store(CacheKey<int>(std::to_string(i)), std::make_shared<int>(i), 2000);
      QVERIFY(cache.find(CacheKey<int>("0")) && cache.usedBytes() <= 10'000);
    }
    QVERIFY(!cache.find(CacheKey<int>("1")));
    QCOMPARE(*cache.find(CacheKey<int>("19")), 19);
    QVERIFY(!cache.find(CacheKey<double>("19")));
  }

  void aSnapshotKeepsItsAnswersAndAReloadGetsNewOnes() {
    const Sandbox box;
    const DatasetPtr first = save(steps(), box / "data");
    const auto largest = [](const Dataset& dataset, const char* index) {
      return toDouble(queryStatistics(dataset, {{{"action"}, index}}, {}).finite->max);
    };
    QCOMPARE(largest(*first, ""), 9.0);
    QCOMPARE(largest(*first, "[1, 2]"), 2.0);
    QCOMPARE(largest(*first, "[1, 3]"), 3.0);
    patchFile(box / "data/action.memmap", 0, bytesOf(std::vector<std::int64_t>{99}));
    QCOMPARE(largest(*first, ""), 9.0);
    QCOMPARE(largest(*openDataset(box / "data"), ""), 99.0);
  }

  void zoomsFromTheSummaryEqualADirectScan() {
    std::vector<float> values(1'500'000);
    Dice dice(4);
    for (float& value : values) value = static_cast<float>(dice.normal());
    const Tensor matrix = tensorOf(values, DType::Float32, Shape{500'000, 3});
    const DatasetPtr dataset = holding(matrix);
    for (const Range rows : {Range{0, 500'000}, {123'457, 400'001}, {499'000, 600'000}, {-5, 90}}) {
      const GridAnswer answer = queryGrid(*dataset, {{{"x"}}, rows, {0, 3}, 100, 3}, {});
      const ExtremesGrid& grid = answer.grid;
      const std::int64_t end = answer.firstRow + grid.height * grid.rowStep;
      QVERIFY(grid.height <= 101 && answer.firstRow <= std::max<std::int64_t>(rows.begin, 0) &&
              end >= std::min<std::int64_t>(rows.end, 500'000));
      QVERIFY(grid.cells == computeExtremes(matrix[{Slice{answer.firstRow, end}}], grid.rowStep, 1).cells);
    }
  }

  void aLongScanIsDraftedFirstAndThenMissesNothing() {
    const Sandbox box;
    writeSparseFile(box / "leaf", 4 * kGiB);
    patchFile(box / "leaf", 4 * 777'777'777LL, bytesOf(std::vector<float>{42, NAN}));
    std::vector<GridAnswer> drafts;
    const GridAnswer answer =
        queryGrid(*holding(mapFile(box / "leaf", DType::Float32, {kGiB})), {{{"x"}}, {0, kGiB}, {0, 1}, 1024, 1}, {},
                  [&](GridAnswer draft) { drafts.push_back(std::move(draft)); });
    QVERIFY(drafts.size() == 1 && drafts[0].fidelity == Fidelity::Sampled && answer.fidelity == Fidelity::Exact);
    QVERIFY(answer.grid.at(777'777'777 / answer.grid.rowStep, 0) == (Extremes{0, 42, true, false}));
  }

  void tablePagesAreClipped() {
    const TablePage page = queryTable(*inMemory(steps()), {{{"pixels"}, ":, 1:, :, 0"}, {9, 50}, {-3, 2}});
    QCOMPARE(page.cells, (std::vector<std::string>{"154", "157"}));
  }

  void slicedRowsKeepTheirNumbers() {
    const RowAxis rows = describe(*inMemory(steps()), {{"observation"}, "3::2, 0"}).rows;
    QVERIFY(rows.linked && rows.count == 4 && rows.rowAt(1) == 5 && rows.positionOf(9) == 3);
    QVERIFY(!describe(*inMemory(steps()), {{"observation"}, "3"}).rows.linked);
  }

  void storageShowsHolesAndWhatIsCached() {
    const Sandbox box("/var/tmp");
    writeSparseFile(box / "leaf", 64 * kMiB);
    patchFile(box / "leaf", 0, std::string(16 * kMiB, 1));
    const File file = File::openToRead(box / "leaf");
    if (file.livesInMemory()) SKIP_OUTSIDE_CI("pages of a tmpfs cannot be evicted");
    ::fsync(file.descriptor());
    const DatasetPtr dataset = holding(mapFile(box / "leaf", DType::UInt8, {64 * kMiB}));
    const auto measure = [&] { return queryStorage(*dataset, {{{"x"}}, 4}, {}).residency.value(); };
    QCOMPARE(measure().onDisk, (std::vector<float>{1, 0, 0, 0}));
    changePaging(*dataset, {.paging = Paging::Evict}, {});
    QCOMPARE(measure().inMemory[0], 0.0F);
    changePaging(*dataset, {.paging = Paging::Prefetch}, {});
    QVERIFY(measure().inMemory[0] == 1 && measure().inMemory[3] == 0);
    changePaging(*dataset, {.paging = Paging::Evict}, {});
    QCOMPARE(measure().inMemory[0], 0.0F);
  }
};

TDSCOPE_TEST(QueryTest);

}  // namespace tdscope::test

#include "query_test.moc"
