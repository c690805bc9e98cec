#include "tests/ui/window_driver.h"

namespace tdscope::test {
namespace {

void attachTester(QAbstractItemModel* model) {
  if (model->findChild<QAbstractItemModelTester*>() == nullptr) new QAbstractItemModelTester(model, model);
}

}  // namespace

WindowDriver::WindowDriver() {
  QSettings().clear();
  restart();
}

WindowDriver::~WindowDriver() {
  m_window.reset();
  settle();
}

void WindowDriver::restart() {
  if (m_window) m_window->close();
  m_window.reset();
  settle();
  m_window.emplace(m_settings.emplace()).show();
  QVERIFY(QTest::qWaitForWindowActive(&*m_window));
  attachTester(find<QTreeView>("tree")->model());
}

QString WindowDriver::text(const char* name) const {
  const auto* widget = m_window->findChild<QWidget*>(name) != nullptr ? find(name) : nullptr;
  return widget != nullptr && widget->isVisible() ? widget->property("text").toString() : QString();
}

void WindowDriver::settle() {
  constexpr int kPatienceMilliseconds = 60'000;
  // Twice, since a finished job may leave a queued request behind.
  for (int round = 0; round < 2; ++round) {
    QCoreApplication::processEvents();
    QVERIFY(QTest::qWaitFor([] { return ui::GuiScheduler::instance().isIdle(); }, kPatienceMilliseconds));
  }
}

bool WindowDriver::drop(const std::vector<std::string>& paths) {
  QList<QUrl> urls;
  for (const std::string& path : paths)
    urls << (path.starts_with('/') ? QUrl::fromLocalFile(asText(path)) : QUrl(asText(path)));
  QMimeData data;
  data.setUrls(urls);
  return dropAt(m_window->rect().center(), data);
}

bool WindowDriver::dropAt(QPoint place, const QMimeData& data) const {
  // To the native window, which passes them on as it does a real drag's.
  QDragEnterEvent enter(place, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, Qt::ShiftModifier);
  QCoreApplication::sendEvent(m_window->windowHandle(), &enter);
  if (!enter.isAccepted()) return false;
  QDropEvent release(place, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, Qt::ShiftModifier);
  QCoreApplication::sendEvent(m_window->windowHandle(), &release);
  settle();
  return release.isAccepted() && release.dropAction() == Qt::CopyAction;
}

QModelIndex WindowDriver::treeRow(const QStringList& names) const {
  const QAbstractItemModel* model = find<QTreeView>("tree")->model();
  QModelIndex index;
  for (const QString& name : names) {
    index = model->match(model->index(0, 0, index), Qt::DisplayRole, name, 1, Qt::MatchExactly).value(0);
    if (!index.isValid()) break;
  }
  return index;
}

void WindowDriver::clickRow(const QStringList& names) const {
  auto* tree = find<QTreeView>("tree");
  const QModelIndex row = treeRow(names);
  QVERIFY2(row.isValid(), qPrintable(names.join('/')));
  tree->scrollTo(row);
  QTest::mouseClick(tree->viewport(), Qt::LeftButton, {}, tree->visualRect(row).center());
  settle();
}

void WindowDriver::clickTab(const QString& title) const {
  auto* tabs = find<QTabBar>("viewTabs");
  int tab = 0;
  while (tab < tabs->count() && tabs->tabText(tab) != title) ++tab;
  QVERIFY2(tabs->isTabVisible(tab), qPrintable(title));
  QTest::mouseClick(tabs, Qt::LeftButton, {}, tabs->tabRect(tab).center());
  settle();
}

void WindowDriver::click(const char* name) const {
  QWidget* widget = find(name);
  QTRY_VERIFY2_WITH_TIMEOUT(widget->isEnabled() && widget->isVisible(), name, 60'000);
  QTest::mouseClick(widget, Qt::LeftButton, {}, QPoint(8, widget->height() / 2));
  settle();
}

void WindowDriver::doubleClick(QWidget* widget, QPoint place) {
  QTest::mouseClick(widget, Qt::LeftButton, {}, place);
  QTest::mouseDClick(widget, Qt::LeftButton, {}, place);
  QTest::mouseRelease(widget, Qt::LeftButton, {}, place);
}

void WindowDriver::type(const char* name, const QString& text) const {
  auto* field = find<QLineEdit>(name);
  field->selectAll();
  QTest::keyClick(field, Qt::Key_Backspace);
  QTest::keyClicks(field, text);
  settle();
}

void WindowDriver::enter(const char* name, const QString& text) const {
  type(name, text);
  QTest::keyClick(find(name), Qt::Key_Return);
  settle();
}

void WindowDriver::choose(const char* comboBox, const QString& title) const {
  auto* box = find<QComboBox>(comboBox);
  const int wanted = box->findText(title);
  QVERIFY2(box->isVisible() && wanted >= 0, qPrintable(title));
  while (box->currentIndex() != wanted) QTest::keyClick(box, box->currentIndex() < wanted ? Qt::Key_Down : Qt::Key_Up);
  settle();
}

void WindowDriver::dragKey(const QStringList& names, QWidget* target) const {
  auto* tree = find<QTreeView>("tree");
  const QModelIndex before = tree->currentIndex();
  QTest::mousePress(tree->viewport(), Qt::LeftButton, {}, tree->visualRect(treeRow(names)).center());
  settle();
  const std::unique_ptr<QMimeData> data(tree->model()->mimeData({treeRow(names)}));
  dropAt(target->mapTo(&*m_window, target->rect().center()), *data);
  tree->setCurrentIndex(before);
  QTest::mouseRelease(tree->viewport(), Qt::LeftButton, {}, tree->visualRect(before).center());
  settle();
}

void WindowDriver::trigger(const char* action) const {
  m_window->findChild<QAction*>(action)->trigger();
  settle();
}

void WindowDriver::answerFileDialog(const char* name, const std::string& path) const {
  // All at once: typed key by key into a dialog that lacks the focus, the name is overwritten by what it matches.
  auto* dialog = find<QDialog>(name);
  dialog->findChild<QLineEdit*>("fileNameEdit")->setText(asText(path));
  dialog->accept();
  settle();
}

QString WindowDriver::cell(const char* view, int row, int column) const {
  QAbstractItemModel* model = find<QAbstractItemView>(view)->model();
  attachTester(model);
  return model->index(row, column).data().toString();
}

}  // namespace tdscope::test
