#include <QSettings>

#include "tests/support/test_registry.h"
#include "tests/ui/window_test.h"

namespace tdscope::test {

class ReleasedSettingsTest : public WindowTest {
  Q_OBJECT

 private slots:
  void pinsViewsAndRecentPathsOpenWhole() {
    const std::string release = TDSCOPE_SOURCE_DIR "/tests/released/0c92184";
    writeFile(QSettings().fileName().toStdString(), readFile(release + "/config_home/tdscope/tdscope.conf"));
    QSettings().sync();
    ui::Settings settings;
    const ui::Arrangement arrangement(settings);
    QCOMPARE(arrangement.viewOf({"observation"}), "heatmap");
    QCOMPARE(arrangement.viewOf({"next", "reward"}), "histogram");
    QCOMPARE(arrangement.pins().size(), 2U);
    QCOMPARE(arrangement.pins()[0].key, Key{"a b"});
    QCOMPARE(arrangement.pins()[1].key, Key{"a/b"});
    QVERIFY(settings.recentPaths().at(0).ends_with("/folder"));
  }
};

TDSCOPE_TEST(ReleasedSettingsTest);

}  // namespace tdscope::test

#include "released_settings_test.moc"
