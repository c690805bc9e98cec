#include <atomic>

#include "core/tensor/sources/derived.h"
#include "tests/cli/run_program.h"
#include "tests/support/fixtures.h"
#include "tests/support/mishaps.h"
#include "tests/support/test_registry.h"
#include "tests/ui/window_test.h"
#include "ui/views/view.h"

namespace tdscope::test {

class FaultsTest : public WindowTest {
  Q_OBJECT

  /// Reading this takes far longer than any test, as it has no holes.
  static TensorDict endless() {
    const Tensor ones = tensorOf<float>({1}, DType::Float32);
    const Tensor repeated(ones.source(), DType::Float32, Layout{0, {{kGiB * kGiB / 64, 0, nullptr}, {2, 0, nullptr}}});
    TensorDict dict(DictTraits{{repeated.size(0)}});
    dict.set({"x"}, repeated);
    dict.set({"next", "done"}, castLazily(repeated[parseIndex(":, :1")], DType::Bool));
    return dict;
  }

  /// Zeros, whose reading stalls from the moment that `folder` holds anything until the test lets it go on.
  class StallingSource final : public Source {
   public:
    explicit StallingSource(std::string folder) : Source(64 * kMiB), m_folder(std::move(folder)) {}
    [[nodiscard]] Storage storage() const override { return {.kind = StorageKind::Streamed}; }
    [[nodiscard]] std::unique_ptr<Lease> lease() const override { return std::make_unique<StallingLease>(*this); }

    mutable std::atomic<bool> isStalled{false};
    std::atomic<bool> mayGoOn{false};

   private:
    struct StallingLease final : Lease {
      explicit StallingLease(const StallingSource& owner) : source(owner) {}
      void read(std::int64_t /*byteOffset*/, std::span<std::byte> out) override {
        std::ranges::fill(out, std::byte{0});
        if (listFolder(source.m_folder).empty()) return;
        source.isStalled = true;
        source.mayGoOn.wait(false);
      }
      const StallingSource& source;
    };

    std::string m_folder;
  };

  static bool isRunning(const QString& label) {
    return std::ranges::any_of(ui::GuiScheduler::instance().active(),
                               [&](const auto& job) { return job->label == label.toStdString(); });
  }

  /// What the user would read in `text`, where Qt guesses whether it is markup.
  static QString asRendered(const QString& text) {
    return Qt::mightBeRichText(text) ? QTextDocumentFragment::fromHtml(text).toPlainText() : text;
  }

  /// Returns how many labels and tooltips held the string with markup. Fails if any lost it.
  int countLiteralMarkup() {
    QStringList seen;
    for (const QWidget* widget : ui().window().findChildren<QWidget*>()) {
      seen << asRendered(widget->toolTip());
      if (const auto* label = qobject_cast<const QLabel*>(widget))
        seen << (label->textFormat() == Qt::PlainText ? label->text() : asRendered(label->text()));
      if (const auto* view = qobject_cast<const QAbstractItemView*>(widget)) addToolTips(*view->model(), {}, seen);
    }
    for (const QString& text : seen.filter("odd")) {
      // An <img> that was taken for markup leaves this character.
      if (text.contains(QChar::ObjectReplacementCharacter) || text.contains('\x1b'))
        QTest::qFail(qPrintable(text), __FILE__, __LINE__);
    }
    return static_cast<int>(seen.filter("<b>odd</b>").size());
  }

  static void addToolTips(const QAbstractItemModel& model, const QModelIndex& parent, QStringList& seen) {
    for (int row = 0; row < model.rowCount(parent); ++row) {
      for (QModelIndex cell = model.index(row, 0, parent); cell.isValid();
           cell = cell.siblingAtColumn(cell.column() + 1))
        seen << asRendered(cell.data(Qt::ToolTipRole).toString());
      addToolTips(model, model.index(row, 0, parent), seen);
    }
  }

 private slots:
  void aMishapWhileFramesArePaintedIsToldAndReloadRecovers_data() { addMishapRows(); }
  void aMishapWhileFramesArePaintedIsToldAndReloadRecovers() {
    QFETCH(QString, mishap);
    show(counting({200, 32, 32, 3}, DType::UInt8));
    const std::string file = box() / "one/x.memmap";
    const std::string content = readFile(file);
    ui().trigger("playOrPause");
    QTRY_VERIFY(ui().text("rowEdit") != "0");
    befall(file, mishap.toStdString());
    QTRY_VERIFY2(ui().text("viewFailure").contains("x.memmap: was " + mishap), qPrintable(ui().text("viewFailure")));
    writeFile(file, content);
    ui().click("retryView");
    QVERIFY(ui().find("imageView")->isVisible());
    QCOMPARE(ui().text("statMax"), "255");
  }

  void closingStopsEveryJob_data() {
    QTest::addColumn<QString>("action");
    QTest::addColumn<QString>("label");
    QTest::addColumn<bool>("wholeWindow");
    for (const auto& [action, label] : {std::pair{"filterKeys", "Statistics"},
                                        {"check", "Checking"},
                                        {"findRows", "Searching"},
                                        {"showEpisodes", "Reading episodes"}}) {
      for (const bool wholeWindow : {false, true})
        QTest::addRow("%s, %s", label, wholeWindow ? "window" : "dataset") << action << label << wholeWindow;
    }
  }
  void closingStopsEveryJob() {
    QFETCH(QString, action);
    QFETCH(QString, label);
    QFETCH(bool, wholeWindow);
    ui::MainWindow& window = ui().window();
    add(inMemory(endless()), {"x"});
    QTRY_VERIFY(window.workspace().focus().dataset);
    window.findChild<QAction*>(action)->trigger();
    if (action == "findRows") QTest::keyClicks(ui().find("findExpression"), "x > 2\r");
    QTRY_VERIFY(isRunning(label));
    if (wholeWindow) {
      closeWindow();
    } else {
      ui().trigger("release");
    }
    QVERIFY(ui::GuiScheduler::instance().isIdle());
  }

  void closingTheWindowDuringAWriteLeavesNothing_data() {
    QTest::addColumn<QString>("action");
    for (const char* action : {"saveCopy", "createLike", "moveToDevice", "exportValues"})
      QTest::newRow(action) << action;
  }
  void closingTheWindowDuringAWriteLeavesNothing() {
    QFETCH(QString, action);
    // Create like reads no value, but it does copy a pickle.
    const auto source = std::make_shared<StallingSource>(box().path());
    const auto letGo = [source] {
      source->mayGoOn = true;
      source->mayGoOn.notify_all();
    };
    const auto neverLeftStalled = qScopeGuard(letGo);
    TensorDict dict;
    dict.set({"x"}, Tensor(source, DType::UInt8, Shape{source->byteSize()}));
    dict.set({"pickle"}, Opaque{"a pickled Python object", DataRole::Shared, source});
    add(inMemory(dict), {"x"});
    WindowDriver::settle();
    ui().trigger(qPrintable(action));
    if (action == "exportValues") {
      ui().find<QLineEdit>("fileNameEdit")->setText(asText(box() / "new.csv"));
      ui().find<QDialog>("exportDialog")->accept();
    } else {
      if (auto* devices = ui().window().findChild<QComboBox*>("device"))
        devices->setCurrentIndex(devices->findData("disk:FOLDER"));
      ui().find<QLineEdit>("destination")->setText(asText(box() / "new"));
      QTRY_VERIFY_WITH_TIMEOUT(ui().find("runAction")->isEnabled(), 120'000);
      ui().find<QPushButton>("runAction")->click();
    }
    QTRY_VERIFY_WITH_TIMEOUT(source->isStalled, 120'000);
    // The write goes on only once the window is gone, so it cannot finish first.
    connect(&ui().window(), &QObject::destroyed, this, [this, letGo] { QTimer::singleShot(0, this, letGo); });
    closeWindow();
    QCOMPARE(listFolder(box().path()), std::vector<std::string>());
  }

  void oddStringsStayText() {
    const std::string name = kOddStrings[0].substr(kOddStrings[0].find("<img")) + " odd";
    save(oddDict(), box() / name);
    ui().drop({box() / name});
    QVERIFY(countLiteralMarkup() > 0);
    for (const Key& key :
         {Key{kOddStrings[0]}, {kOddStrings[0] + " dict", kOddStrings[0]}, {kOddStrings[1]}, {"texts"}, {}}) {
      ui().window().workspace().select(0, key);
      for (const ui::ViewKind* view : ui::allViews()) {
        ui().window().arrangement().chooseView(key, view->name);
        WindowDriver::settle();
        QVERIFY(countLiteralMarkup() > 0);
      }
    }
    for (const char* action : {"pinView", "check", "goToKey", "createLike"}) ui().trigger(action);
    QTRY_VERIFY(ui().find("runAction")->isEnabled());
    QVERIFY(countLiteralMarkup() > 0);
  }

  void aDecimalCommaChangesNothing() {
    if (!makeCommaLocale(box().path())) SKIP_OUTSIDE_CI("the locales package is missing");
    TensorDict dict = holding(tensorOf<float>({0.5, 1.25, 1000.75}, DType::Float32));
    dict.set({"rates"}, Value(Json::parse("[0.25, NaN]")));
    save(dict, box() / "data");
    for (const std::string arguments :
         {"", "--select x --view table", "--select x --view line", "--select x --view histogram"}) {
      const std::string command = "tdscope data " + arguments + " --screenshot ";
      QCOMPARE(
          runShell(box().path(), "LC_ALL=C.UTF-8 " + command + "a.png; LOCPATH=$PWD LC_ALL=de_DE " + command + "b.png")
              .status,
          0);
      const QRect views(0, 0, 1400, 600);  // what lies below tells of memory, which varies
      QVERIFY2(QImage(asText(box() / "a.png")).copy(views) == QImage(asText(box() / "b.png")).copy(views),
               arguments.c_str());
    }
  }

  void aFolderWhoseNameIsNotUtf8Opens() {
    save(steps(), box() / "caf\xe9");
    ui().window().opener().open({box() / "caf\xe9"});
    WindowDriver::settle();
    ui().clickRow({"caf\\xe9", "action"});
    ui().trigger("reload");
    QCOMPARE(ui().text("statMax"), "9");
  }
};

TDSCOPE_TEST(FaultsTest);

}  // namespace tdscope::test

#include "faults_test.moc"
