#pragma once
#include <qcustomplot.h>

#include <QApplication>
#include <QClipboard>
#include <QMenu>
#include <QToolButton>

#include "core/vocabulary/requests/table.h"
#include "tests/support/made_dataset.h"
#include "tests/ui/window_driver.h"

namespace tdscope::test {

/// Gives each test function a fresh window and folder.
class WindowTest : public QObject {
  Q_OBJECT

 protected:
  [[nodiscard]] WindowDriver& ui() { return *m_ui; }
  [[nodiscard]] const Sandbox& box() const { return *m_box; }

  static TensorDict holding(const Tensor& values) {
    TensorDict dict(DictTraits{{values.size(0)}});
    dict.set({"x"}, values);
    return dict;
  }

  /// Opens a dataset of one leaf, saved on disk, and selects it.
  void show(const Tensor& values) {
    save(holding(values), box() / "one");
    ui().drop({box() / "one/x.memmap"});
  }
  void add(DatasetPtr dataset, const Key& key = {}) {
    const MadeDataset made(std::move(dataset));
    ui().window().workspace().add(std::make_shared<const ui::OpenDataset>(made.service, made.opened, Job()), key);
  }
  /// As show(), with no file, for values that are made when read.
  void showUnsaved(const Tensor& values) {
    add(std::make_shared<const Dataset>(Dataset{.name = "one", .root = holding(values)}));
    WindowDriver::settle();
    ui().clickRow({"one", "x"});
  }
  void showSteps(const std::string& name = "run", const RowModel& rows = {}) {
    save(steps(), box() / name, rows);
    ui().drop({box() / name});
  }

  [[nodiscard]] ui::Workspace& workspace() { return ui().window().workspace(); }
  [[nodiscard]] int rowsOf(const char* list) { return ui().find<QAbstractItemView>(list)->model()->rowCount(); }
  void clickItem(const char* list, int row, Qt::KeyboardModifiers keys = {}) {
    auto* view = ui().find<QAbstractItemView>(list);
    view->scrollTo(view->model()->index(row, 0));
    QTest::mouseClick(view->viewport(), Qt::LeftButton, keys, view->visualRect(view->model()->index(row, 0)).center());
    WindowDriver::settle();
  }
  std::vector<double> realsAt(const Selection& selection) {
    return workspace().focus().dataset->ask(TableRequest{selection, {0, 1000}, {0, 1000}}).reals;
  }

  /// Chooses from the menu of a button that takes an answer away, and returns what the clipboard then holds.
  QString exportButton(const char* button, const char* action) {
    QMenu* menu = ui().find<QToolButton>(button)->menu();
    emit menu->aboutToShow();
    menu->findChild<QAction*>(action)->trigger();
    WindowDriver::settle();
    return QApplication::clipboard()->text();
  }

  void closeWindow() { m_ui.reset(); }

  [[nodiscard]] QCustomPlot* plot() { return ui().find<QCustomPlot>("plot"); }
  /// Whether the plot has painted `colour` within two pixels of a point.
  [[nodiscard]] bool isPainted(const QColor& colour, QPointF pixel) {
    plot()->replot();
    const QImage image = plot()->grab(QRect(pixel.toPoint() - QPoint(2, 2), QSize(5, 5))).toImage();
    for (int i = 0; i < image.width() * image.height(); ++i) {
      if (image.pixelColor(i % image.width(), i / image.width()) == colour) return true;
    }
    return false;
  }
  [[nodiscard]] QPointF pixelAt(double x, double y, int lane = 0) {
    plot()->replot();
    return {plot()->xAxis->coordToPixel(x), plot()->axisRect(lane)->axis(QCPAxis::atLeft)->coordToPixel(y)};
  }

 private:
  std::optional<Sandbox> m_box;
  std::optional<WindowDriver> m_ui;

 protected:
  void startAfresh() {
    cleanup();
    init();
  }

 private slots:
  void init() {
    m_box.emplace();
    m_ui.emplace();
  }
  void cleanup() { closeWindow(); }
};

}  // namespace tdscope::test
