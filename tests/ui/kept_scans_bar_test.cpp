#include "tests/support/scan_fixtures.h"
#include "tests/support/test_registry.h"
#include "tests/ui/window_test.h"

namespace tdscope::test {

class KeptScansBarTest : public WindowTest {
  Q_OBJECT

 private slots:
  void aPreparedDatasetShowsItsAgeUntilItIsRescanned() {
    if (File::openFolder(box().path()).livesInMemory()) SKIP_OUTSIDE_CI("the temporary folder is on tmpfs");
    save(steps(), box() / "data");
    ui().drop({box() / "data"});
    ui().trigger("prepare");
    VERIFY_CONTAINS(ui().text("bannerText"), "may still be being written");

    backdate(box() / "data");
    ui().trigger("reload");
    ui().trigger("prepare");
    VERIFY_CONTAINS(ui().text("bannerText"), "in 5 leaves");
    QCOMPARE(ui().text("keptAge"), "");
    ui().trigger("reload");
    VERIFY_CONTAINS(ui().text("keptAge"), "scanned ");

    ui().click("rescan");
    QCOMPARE(ui().text("keptAge"), "");
    ui().trigger("reload");
    QCOMPARE(ui().text("keptAge"), "");
  }
};

TDSCOPE_TEST(KeptScansBarTest);

}  // namespace tdscope::test

#include "kept_scans_bar_test.moc"
