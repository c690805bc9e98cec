#pragma once
#include <QObject>

#include "core/vocabulary/loss.h"
#include "ui/common/theme.h"
#include "ui/dialogs/file_dialogs.h"
#include "ui/jobs/job_set.h"
#include "ui/views/view.h"

namespace tdscope::ui {

/// Asks for a file, and writes values, a picture or a report into it on a worker.
class Exporter final : public QObject {
  Q_OBJECT
 public:
  explicit Exporter(QWidget* window) : QObject(window), m_window(window) {}

  void exportValues(const Focus& focus);
  void exportPicture(const Focus& focus, View& view);
  void exportReport(const Focus& focus);

 signals:
  void finished(tdscope::ui::Tone tone, const QString& message);

 private:
  /// Runs on a worker.
  using Write = std::function<Caveats(const std::string& file, bool allowsLoss, const Job&)>;
  void ask(const Focus& focus, const SaveFormats& formats, Write write);
  void start(const Write& write, const std::string& file, bool allowsLoss);

  QWidget* m_window;
  JobSet m_jobs;
};

}  // namespace tdscope::ui
