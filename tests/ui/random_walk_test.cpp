#include <QLabel>

#include "tests/support/file_times.h"
#include "tests/support/fixtures.h"
#include "tests/support/lying_service.h"
#include "tests/support/mishaps.h"
#include "tests/support/test_host.h"
#include "tests/support/test_registry.h"
#include "tests/support/token_fixtures.h"
#include "tests/ui/stepped_time.h"
#include "tests/ui/window_test.h"

namespace tdscope::test {

class RandomWalkTest : public WindowTest {
  Q_OBJECT

  template <typename Items>
  auto anyOf(const Items& items) {
    return *std::next(std::begin(items), m_dice.between(0, std::ssize(items) - 1));
  }

  QPoint anyPointIn(const QWidget& widget) {
    return {static_cast<int>(m_dice.between(0, widget.width())), static_cast<int>(m_dice.between(0, widget.height()))};
  }

  /// These would start other programs, end the walk, or take room outside the test's folder.
  static bool isOffLimits(const QObject* object) {
    static const QStringList kNames{
        "showInFolder",  "benchmarkDataset", "showBenchmarks", "openSample", "welcomeSample",
        "keep",          "reserve",          "destination",    "openRemote", "welcomeRemote",
        "remoteEntries", "remotePath",       "parentFolder"};
    const auto* button = qobject_cast<const QToolButton*>(object);
    return kNames.contains(object->objectName()) || (button != nullptr && button->defaultAction() != nullptr);
  }

  void triggerAnyAction() {
    QList<QAction*> actions = ui().window().findChildren<QAction*>();
    actions.removeIf([](const QAction* action) {
      return action->objectName().isEmpty() || !action->isEnabled() || isOffLimits(action);
    });
    QAction* action = anyOf(actions);
    m_trace += action->objectName();
    action->trigger();
  }

  void useAnyWidgetIn(const QWidget& top) {
    QList<QWidget*> widgets = top.findChildren<QWidget*>();
    widgets.removeIf([](const QWidget* widget) {
      return !widget->isVisible() || !widget->isEnabled() || widget->focusPolicy() == Qt::NoFocus ||
             isOffLimits(widget);
    });
    if (!widgets.isEmpty()) use(anyOf(widgets));
  }

  void use(QWidget* widget) {
    m_trace += QString("%1 %2").arg(widget->metaObject()->className(), widget->objectName());
    static const QStringList kTexts{"",
                                    "0",
                                    "-1",
                                    "3:",
                                    "::-2",
                                    "..., 0",
                                    ":, 1",
                                    "None",
                                    "[0, 2]",
                                    "0:0",
                                    "99999",
                                    "1e308",
                                    "nan",
                                    "x",
                                    "2, 3",
                                    "action > 2",
                                    "y = norm(observation)",
                                    "next/done",
                                    "max(ratio)",
                                    "diff(action)",
                                    "0.5",
                                    "~/tokenizer.json",
                                    "(",
                                    "-9223372036854775808"};
    if (auto* field = qobject_cast<QLineEdit*>(widget)) {
      field->setText(anyOf(kTexts));
      return QTest::keyClick(field, Qt::Key_Return);
    }
    // A click would not return while the menu is open.
    if (const auto* button = qobject_cast<QToolButton*>(widget); button != nullptr && button->menu() != nullptr) {
      emit button->menu()->aboutToShow();
      if (!button->menu()->actions().isEmpty()) anyOf(button->menu()->actions())->trigger();
      return;
    }
    if (auto* button = qobject_cast<QAbstractButton*>(widget)) return button->click();
    const auto* scrolled = qobject_cast<QAbstractScrollArea*>(widget);
    QWidget* surface = scrolled != nullptr ? scrolled->viewport() : widget;
    switch (qobject_cast<QComboBox*>(widget) != nullptr ? 0 : m_dice.between(0, 4)) {
      case 0:
        return QTest::keyClick(
            widget, anyOf(std::array{Qt::Key_Up, Qt::Key_Down, Qt::Key_Left, Qt::Key_Right, Qt::Key_Home, Qt::Key_End,
                                     Qt::Key_Plus, Qt::Key_Minus, Qt::Key_0}));
      case 1: {
        const QPoint at = anyPointIn(*surface);
        QWheelEvent wheel(at, surface->mapToGlobal(at), {}, {0, static_cast<int>(m_dice.between(-9, 9)) * 120}, {}, {},
                          Qt::NoScrollPhase, false);
        return void(QApplication::sendEvent(surface, &wheel));
      }
      case 2: return WindowDriver::doubleClick(surface, anyPointIn(*surface));
      default: return QTest::mouseClick(surface, Qt::LeftButton, {}, anyPointIn(*surface));
    }
  }

  void selectAnyNode() {
    ui::Workspace& workspace = ui().window().workspace();
    if (workspace.count() == 0) return openAny();
    const auto place = static_cast<int>(m_dice.between(0, workspace.count() - 1));
    const Catalog& catalog = workspace.dataset(place)->catalog();
    workspace.select(place,
                     catalog.keyOf(static_cast<std::size_t>(m_dice.between(0, std::ssize(catalog.entries) - 1))));
  }

  void openAny() {
    if (qEnvironmentVariableIsSet("TDSCOPE_WALK_LIES")) return openLying(box() / anyOf(kDatasets));
    ui().window().opener().open({(m_host && m_dice.between(0, 3) > 0 ? "far:" : "") + (box() / anyOf(kDatasets))});
  }

  void openLying(const std::string& path) {
    const auto service =
        std::make_shared<LyingService>(connectTo(), static_cast<std::uint64_t>(m_dice.between(0, kGiB)));
    (void)errorOf([&] {
      ui().window().opener().adopt(service, service->ask(OpenRequest{path, {}, true}).opened.at(0));
    });
  }

  void damageOrMend() {
    const std::string name = anyOf(std::array{"action.memmap", "pixels.memmap", "next/done.memmap", "next/meta.json"});
    const std::string file = box() / ("shifting/" + name);
    const std::string sound = readFile(box() / ("good/" + name));
    if (fileStatus(file) && readFile(file) == sound) {
      befall(file, anyOf(kMishaps));
      if (fileStatus(file)) backdate(file);  // or opening would wait for a writer to finish it
    } else {
      writeFile(file, sound);
    }
  }

  void takeOneStep() {
    QWidget* dialog = QApplication::activeModalWidget();
    if (dialog == nullptr) dialog = ui().window().findChild<QDialog*>("shortcutList");
    const std::int64_t roll = m_dice.between(0, 99);
    if (dialog != nullptr && dialog->isVisible()) {
      if (roll < 12 || qobject_cast<QFileDialog*>(dialog) != nullptr) return static_cast<QDialog*>(dialog)->reject();
      return useAnyWidgetIn(*dialog);
    }
    if (roll < 50) return useAnyWidgetIn(ui().window());
    if (roll < 62) return triggerAnyAction();
    if (roll < 76) return selectAnyNode();
    if (roll < 92) {
      auto* tabs = ui().find<QTabBar>("viewTabs");
      if (tabs->isVisible()) QTest::mouseClick(tabs, Qt::LeftButton, {}, anyPointIn(*tabs) / 2);
      return;
    }
    if (roll < 96) return openAny();
    if (roll < 99) return damageOrMend();
    if (m_host && m_dice.between(0, 3) == 0 && fileStatus(*m_host / "server.pid") && m_host->isServerRunning())
      m_host->cutTheLink();
    ui().window().resize(static_cast<int>(m_dice.between(600, 1300)), static_cast<int>(m_dice.between(400, 800)));
  }

  /// Some steps meet the jobs of earlier ones waiting, and others meet their results.
  void letTimePass(SteppedTime& time) {
    if (m_dice.between(0, 2) == 0) time.fireTimersIn(ui().window());
    for (std::int64_t left = m_dice.between(0, 2) > 0 ? 100 : m_dice.between(0, 2); left > 0; --left) {
      QCoreApplication::processEvents();
      if (time.jobCount() == 0) break;
      time.runJob(m_dice.between(0, time.jobCount() - 1));
    }
  }

  void makeDatasets() {
    qputenv("HOME", box().path().c_str());  // where a dialog suggests putting what has no folder of its own
    for (const char* name : {"good", "damaged", "shifting"}) save(steps(), box() / name, {.filledRows = 8});
    save(steps(), box() / "ring", {.filledRows = 10, .oldestRow = 3});
    save(everyKind(), box() / "kinds");
    save(rollouts(), box() / "rollouts");
    writeFile(box() / "tokenizer.json", kSmallTokenizer);
    save(oddDict(), box() / "odd");
    const Tensor extremes =
        tensorOf<double>({NAN, HUGE_VAL, -1.7e308, 1.7e308, 5e-324, 0, -HUGE_VAL, 1}, DType::Float64, Shape{2, 2, 2});
    save({{2}, {{"x", extremes}, {"z", counting({2, 2}, DType::Complex64)}}}, box() / "extremes");
    befall(box() / "damaged/observation.memmap", "truncated");
    befall(box() / "damaged/next/meta.json", "truncated");
    backdate(box() / "damaged");
    writeFile(box() / "bare/x.memmap", std::string(48, 'x'));
  }

  /// Returns a line for each step: what it used, and what was then selected.
  QStringList walk(int steps) {
    const auto seed = static_cast<std::uint64_t>(qEnvironmentVariableIntValue("TDSCOPE_WALK_SEED"));
    std::optional<SteppedTime> time;
    if (!m_host) time.emplace();  // a login waits for this thread, and a link keeps its own time
    QStringList lines;
    for (int step = 0; step < steps; ++step) {
      m_dice = Dice(seed << 32U | static_cast<std::uint64_t>(step));
      m_trace.clear();
      takeOneStep();
      if (time) {
        letTimePass(*time);
      } else if (m_dice.between(0, 2) > 0) {
        (void)QTest::qWaitFor([] { return ui::GuiScheduler::instance().isIdle(); }, 30);
      }
      QCoreApplication::processEvents();
      QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
      const ui::Focus& focus = ui().window().workspace().focus();
      lines << QString("%1: %2 > %3[%4]")
                   .arg(step)
                   .arg(m_trace, focus.dataset ? focus.title() : "", asText(focus.subject.selection.index));
      if (qEnvironmentVariableIsSet("TDSCOPE_WALK_TRACE")) qInfo().noquote() << lines.back();
    }
    return lines;
  }

  static constexpr std::array kDatasets{"good",    "ring", "kinds",    "odd",     "extremes",
                                        "damaged", "bare", "shifting", "rollouts"};
  Dice m_dice{0};
  QString m_trace;
  std::optional<TestHost> m_host;  // only for scripts/check-release

 private slots:
  void aSeedGivesTheSameWalkAgain() {
    std::array<QStringList, 2> walks;
    for (QStringList& lines : walks) {
      makeDatasets();
      lines = walk(300);
      startAfresh();
    }
    QCOMPARE(walks[1], walks[0]);
    QVERIFY(walks[0].filter("/").size() > 10);  // it did reach nested keys
  }

  void thousandsOfActionsLeaveAWorkingWindow() {
    if (qEnvironmentVariableIsSet("TDSCOPE_WALK_REMOTE")) m_host.emplace();
    makeDatasets();
    (void)walk(3000);

    // The very window that took the walk must still open a dataset and read it. If it was left playing, it must play
    // slowly, or there would be a new job at every look.
    ui().find<QComboBox>("speed")->setCurrentIndex(0);
    WindowDriver::settle();
    for (QDialog* dialog : ui().window().findChildren<QDialog*>()) dialog->reject();
    while (ui().window().workspace().count() > 0) {
      ui().window().workspace().select(0, {});
      ui().trigger("release");
    }
    ui().drop({box() / "good/action.memmap"});
    ui().trigger("reload");
    const ui::Focus& focus = ui().window().workspace().focus();
    QVERIFY2(focus.subject.shape == Shape{8},
             qPrintable(focus.title() +
                        asText("[" + focus.subject.selection.index + "] " + formatShape(focus.subject.shape) + " ") +
                        ui().text("bannerText")));
    QCOMPARE(ui().find<QLabel>("statMax")->text(), "7");
    COMPARE_TEXT(readFile(box() / "good/action.memmap"), std::string(bytesOf(valuesOf<char>(counting({10})))));
  }
};

TDSCOPE_TEST(RandomWalkTest);

}  // namespace tdscope::test

#include "random_walk_test.moc"
