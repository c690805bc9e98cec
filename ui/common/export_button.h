#pragma once
#include <QObject>

#include <functional>

#include "core/operations/questions.h"
#include "core/vocabulary/sheet.h"
#include "ui/jobs/job_set.h"
#include "ui/state/open_dataset.h"

class QAbstractItemModel;
class QAbstractItemView;
class QMenu;
class QToolButton;

namespace tdscope::ui {

/// What can be taken away from an answer. Any part may be missing.
struct Exportable {
  OpenDatasetPtr dataset;                  ///< Whose files an export must stay out of.
  QString name;                            ///< For a file.
  std::function<Sheet(const Job&)> sheet;  ///< Runs on a worker, so it may capture values only.
  Reproduction reproduction;
};

/// Copies or exports a whole table, and copies the command or the Python that gives it again.
class ExportButton final : public QObject {
  Q_OBJECT
 public:
  /// `exportable` is called whenever a menu opens.
  ExportButton(std::function<Exportable()> exportable, QWidget* parent);

  void addTo(QMenu& menu);
  [[nodiscard]] QToolButton* makeButton(const QString& objectName, QWidget* parent);
  /// Becomes the list's context menu, and takes Ctrl+C in it.
  void serve(QAbstractItemView& list);

 signals:
  /// What was done, or why not.
  void told(const QString& message);

 private:
  void copyTable(const Exportable& exportable);
  void exportTable(const Exportable& exportable);

  std::function<Exportable()> m_exportable;
  QWidget* m_parent;
  JobSet m_jobs;
};

/// A model's role for a cell with every digit: a double or a qlonglong. Without it, the text is taken.
inline constexpr int kExactRole = Qt::UserRole + 100;
/// For a small table that has no answer behind it. It reads the model at once.
[[nodiscard]] std::function<Sheet(const Job&)> sheetOfModel(const QAbstractItemModel& model);

}  // namespace tdscope::ui
