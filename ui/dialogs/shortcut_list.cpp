#include "ui/dialogs/shortcut_list.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QGroupBox>
#include <QLabel>
#include <QMainWindow>
#include <QMenuBar>

#include "ui/common/qt_text.h"

namespace tdscope::ui {
namespace {

using ShortcutRows = QList<std::pair<QString, QString>>;

QGroupBox* shortcutGroup(const QString& title, const ShortcutRows& rows) {
  auto* group = new QGroupBox(title);
  auto* form = new QFormLayout(group);
  form->setVerticalSpacing(3);
  form->setHorizontalSpacing(14);
  for (const auto& [keys, meaning] : rows) form->addRow(mutedLabel({}, group, keys), plainLabel({}, group, meaning));
  return group;
}

}  // namespace

QDialog* makeShortcutList(QMainWindow& window) {
  auto* dialog = new QDialog(&window);
  dialog->setObjectName("shortcutList");
  dialog->setWindowTitle(QDialog::tr("Keyboard shortcuts"));
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  QList<QGroupBox*> groups;
  for (const QAction* menu : window.menuBar()->actions()) {
    ShortcutRows rows;
    for (const QAction* action : menu->menu()->actions()) {
      if (!action->shortcut().isEmpty())
        rows.append({action->shortcut().toString(QKeySequence::NativeText), withoutMnemonic(action->text())});
    }
    if (rows.size() > 1) groups << shortcutGroup(withoutMnemonic(menu->text()), rows);
  }
  groups << shortcutGroup(QDialog::tr("In a view"), {{"Ctrl+1 … Ctrl+9", QDialog::tr("The view in that tab")},
                                                     {"+  −  0", QDialog::tr("Zoom in, zoom out, fit")},
                                                     {QDialog::tr("Arrows"), QDialog::tr("Move the row cursor")},
                                                     {QDialog::tr("Shift+Arrows"), QDialog::tr("Pan")},
                                                     {"Ctrl+C", QDialog::tr("Copy table cells")},
                                                     {QDialog::tr("Menu"), QDialog::tr("The context menu")}});
  constexpr int kColumns = 3;
  auto* grid = new QGridLayout(dialog);
  for (int i = 0; i < groups.size(); ++i) grid->addWidget(groups[i], i / kColumns, i % kColumns);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  grid->addWidget(buttons, grid->rowCount(), 0, 1, kColumns);
  return dialog;
}

}  // namespace tdscope::ui
