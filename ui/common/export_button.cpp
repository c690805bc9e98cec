#include "ui/common/export_button.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QClipboard>
#include <QMenu>
#include <QShortcut>
#include <QToolButton>

#include "core/base/error.h"
#include "core/base/output_file.h"
#include "core/base/staged_output.h"
#include "core/base/text.h"
#include "ui/common/controls.h"
#include "ui/dialogs/file_dialogs.h"

namespace tdscope::ui {

ExportButton::ExportButton(std::function<Exportable()> exportable, QWidget* parent)
    : QObject(parent), m_exportable(std::move(exportable)), m_parent(parent) {}

void ExportButton::addTo(QMenu& menu) {
  const Exportable exportable = m_exportable();
  const auto add = [&](const char* name, const QString& text, bool isEnabled, auto act) {
    QAction* action = menu.addAction(text, this, act);
    action->setObjectName(name);
    action->setEnabled(isEnabled);
  };
  const auto addCopy = [&](const char* name, const QString& text, const std::string& content) {
    add(name, text, !content.empty(), [this, content] {
      QApplication::clipboard()->setText(QString::fromStdString(content));
      emit told(tr("Copied: %1").arg(QString::fromStdString(content).simplified()));
    });
  };
  if (exportable.sheet) {
    add("copyTable", tr("Copy the whole table"), true, [this, exportable] { copyTable(exportable); });
    add("exportTable", tr("Export the table as CSV or JSON…"), true, [this, exportable] { exportTable(exportable); });
  }
  if (exportable.sheet && exportable.reproduction.command.empty()) return;
  addCopy("copyCommand", tr("Copy the command that gives this"), exportable.reproduction.command);
  addCopy("copyProgram", tr("Copy the Python that gives this"), exportable.reproduction.python);
}

QToolButton* ExportButton::makeButton(const QString& objectName, QWidget* parent) {
  QToolButton* button = iconButton(objectName, "export", tr("Copy, export or reproduce this"), parent);
  auto* menu = new QMenu(button);
  connect(menu, &QMenu::aboutToShow, this, [this, menu] {
    menu->clear();
    addTo(*menu);
  });
  // Its actions hold the dataset, which should go once it is closed. The one that was chosen runs first.
  connect(
      menu, &QMenu::aboutToHide, menu,
      [menu] {
        if (!menu->isVisible()) menu->clear();
      },
      Qt::QueuedConnection);
  button->setMenu(menu);
  button->setPopupMode(QToolButton::InstantPopup);
  button->setStyleSheet("QToolButton { padding: 0; } QToolButton::menu-indicator { image: none; }");
  return button;
}

void ExportButton::serve(QAbstractItemView& list) {
  list.setContextMenuPolicy(Qt::CustomContextMenu);
  connect(&list, &QWidget::customContextMenuRequested, this, [this, &list](QPoint at) {
    auto* menu = new QMenu(&list);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    addTo(*menu);
    menu->popup(list.viewport()->mapToGlobal(at));
  });
  new QShortcut(
      QKeySequence::Copy, &list, this, [this] { copyTable(m_exportable()); }, Qt::WidgetShortcut);
}

void ExportButton::copyTable(const Exportable& exportable) {
  if (!exportable.sheet) return;
  m_jobs.another().start(
      tr("Copying"),
      [make = exportable.sheet](const Job& job) {
        const Sheet sheet = make(job);
        return std::pair{QString::fromStdString(sheet.asTabSeparated()), std::ssize(sheet.rows)};
      },
      [this](const std::pair<QString, std::ptrdiff_t>& made) {
        QApplication::clipboard()->setText(made.first);
        emit told(tr("Copied %1.").arg(shown(formatCount(made.second, "row", "rows"))));
      },
      [this](const JobFailure& failure) { emit told(tr("Not copied: %1").arg(failure.message)); });
}

void ExportButton::exportTable(const Exportable& exportable) {
  const std::string source = exportable.dataset ? exportable.dataset->protectedLocalPath() : "";
  const auto write = [make = exportable.sheet, source](const std::string& file, const Job& job) {
    const std::string extension = fileExtension(file);
    if (extension != ".csv" && extension != ".json")
      throw Error(ErrorKind::Argument, "the name should end in .csv or .json", file);
    // The file dialog has asked about replacing.
    writeStaged({file, OutputKind::File, source, true}, job, [&](const std::string& staged) {
      writeNewFile(staged, extension == ".csv" ? make(job).asCsv() : make(job).asJson());
    });
    return file;
  };
  askWhereToSave(m_parent, exportable.name, {{"csv", tr("Comma-separated text")}, {"json", tr("JSON")}},
                 [this, write](const std::string& file) {
                   m_jobs.another().start(
                       tr("Exporting"), [write, file](const Job& job) { return write(file, job); },
                       [this](const std::string& written) { emit told(tr("Exported to %1").arg(shown(written))); },
                       [this](const JobFailure& failure) { emit told(tr("Not exported: %1").arg(failure.message)); });
                 });
}

std::function<Sheet(const Job&)> sheetOfModel(const QAbstractItemModel& model) {
  const auto textOf = [](const QVariant& value) { return value.toString().trimmed().toStdString(); };
  const auto sheet = std::make_shared<Sheet>();
  for (int column = 0; column < model.columnCount(); ++column)
    sheet->titles.push_back(textOf(model.headerData(column, Qt::Horizontal)));
  for (int row = 0; row < model.rowCount(); ++row) {
    Sheet::Row& cells = sheet->rows.emplace_back();
    for (int column = 0; column < model.columnCount(); ++column) {
      const QVariant exact = model.index(row, column).data(kExactRole);
      if (exact.typeId() == QMetaType::Double) {
        cells.emplace_back(exact.toDouble());
      } else if (exact.typeId() == QMetaType::LongLong) {
        cells.emplace_back(std::int64_t{exact.toLongLong()});
      } else {
        cells.emplace_back(textOf(model.index(row, column).data()));
      }
    }
  }
  return [sheet](const Job&) { return *sheet; };
}

}  // namespace tdscope::ui
