#include <QSettings>

#include "tests/support/test_registry.h"
#include "tests/ui/window_test.h"
#include "ui/state/dataset_preferences.h"

namespace tdscope::test {

class ReleasedSettingsTest : public WindowTest {
  Q_OBJECT

  static void use(const std::string& file) {
    writeFile(QSettings().fileName().toStdString(), readFile(TDSCOPE_SOURCE_DIR "/tests/released/" + file));
    QSettings().sync();
  }

 private slots:
  void datasetPreferencesOpenWhole() {
    use("efe24bc/config_home/tdscope/tdscope.conf");
    const ui::Settings settings;
    const ui::DatasetPreferences preferences(settings);
    const std::string address = settings.recentPaths().at(0);
    QCOMPARE(preferences.columnsOf(address), std::vector<std::string>{"peak = max(abs(action))"});
    COMPARE_TEXT(preferences.optionsFor(address).stepKeys.reward, "action");
    QVERIFY(
        (preferences.optionsFor(address).names == std::vector<LeafNames>{{{"action"}, {"time", "joint"}, {"torque"}}}));
  }

  void pinsViewsAndRecentPathsOpenWhole_data() {
    QTest::addColumn<QString>("file");
    QTest::newRow("0c92184") << "0c92184/config_home/tdscope/tdscope.conf";
    QTest::newRow("efe24bc") << "efe24bc/pins.conf";
  }

  void pinsViewsAndRecentPathsOpenWhole() {
    QFETCH(const QString, file);
    use(file.toStdString());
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
