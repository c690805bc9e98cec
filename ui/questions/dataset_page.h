#pragma once
#include <QWidget>

#include "core/vocabulary/loss.h"
#include "ui/common/export_button.h"
#include "ui/jobs/job_set.h"
#include "ui/state/workspace.h"

class QHBoxLayout;
class QLabel;

namespace tdscope::ui {

/// What a panel shows of one open dataset. Each has a page of its own, so an answer is still there after a visit to
/// another.
class DatasetPage : public QWidget {
  Q_OBJECT
 public:
  /// In place of an id, for a page that is about whichever dataset is current.
  static constexpr int kCurrent = -1;

  /// For when the user turns to the page.
  virtual void begin() {}

 signals:
  void viewWanted(const tdscope::Key& key, const QString& view);
  /// For an answer that needs most of the window, for as long as its tab is in front.
  void roomWanted();
  /// These are for once the selection that the page has just made is on screen.
  void overlayWanted(const tdscope::ui::NodeRef& node);
  void playWanted();
  void pointingWanted(const tdscope::FoundValue& value);

 protected:
  /// The summary's object name is `name` and "Summary". `id` is as Workspace::idOf() gives it.
  DatasetPage(Workspace& workspace, int id, const QString& name);

  [[nodiscard]] Workspace& workspace() const { return m_workspace; }
  /// -1 once it is closed.
  [[nodiscard]] int place() const { return m_id == kCurrent ? m_workspace.current() : m_workspace.placeOf(m_id); }
  /// Null once it is closed.
  [[nodiscard]] OpenDatasetPtr dataset() const { return place() < 0 ? nullptr : m_workspace.dataset(place()); }

  /// A line that sums up the answer, for the page to lay out.
  [[nodiscard]] QLabel& summary() const { return *m_summary; }
  /// The same, beside the button that takes the answer away.
  [[nodiscard]] QHBoxLayout* makeFoot();
  [[nodiscard]] ExportButton& exportButton() const { return *m_takeAway; }
  [[nodiscard]] virtual Exportable exportable() const { return {}; }
  void summarise(const QString& text);
  /// The same for an answer that rests on the dataset's filled length and order, which may be guessed.
  void summariseRows(const QString& text);

  /// Makes a dataset at the path, on a worker.
  using Write = std::function<Caveats(const std::string& path, bool allowsLoss, const Job&)>;
  using Saved = std::function<void(const std::string& path)>;
  /// Asks for the path first, and before any loss of data.
  void saveAs(const QString& suffix, Write write, Saved saved = {});
  /// For anything else that the user asked to have written.
  [[nodiscard]] LatestJob& anotherJob() { return m_writing.another(); }

 private:
  struct Saving {
    OpenDatasetPtr source;
    Write write;
    Saved saved;
    std::string path;
    bool downloads = false;
  };
  void startSaving(const Saving& saving, bool allowsLoss);

  Workspace& m_workspace;
  int m_id;
  QLabel* m_summary;
  ExportButton* m_takeAway;
  JobSet m_writing;
};

}  // namespace tdscope::ui
