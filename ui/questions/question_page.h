#pragma once
#include <QWidget>

#include "ui/jobs/job_set.h"
#include "ui/questions/answer_model.h"
#include "ui/state/workspace.h"

class QHBoxLayout;
class QLabel;
class QPushButton;
class QTreeView;

namespace tdscope::ui {

/// One question about the current dataset: its controls, a line that sums up the answer, and a list to click in.
class QuestionPage : public QWidget {
  Q_OBJECT
 public:
  /// For when the user turns to the page.
  virtual void begin() = 0;
  /// None, or the tab with the details would be as tall as the lists.
  [[nodiscard]] QSize sizeHint() const override { return {0, 0}; }
  [[nodiscard]] QSize minimumSizeHint() const override { return {0, 0}; }

 signals:
  void viewWanted(const tdscope::Key& key, const QString& view);
  /// Both are for once the selection that the page has just made is on screen.
  void overlayWanted(const tdscope::ui::NodeRef& node);
  void playWanted();

 protected:
  /// The list's object name is `name` and "List", and the summary's `name` and "Summary".
  QuestionPage(Workspace& workspace, const QString& name, const QStringList& titles, const QString& alignments);

  /// The dataset was reloaded, or another is current, or none.
  virtual void forget();
  virtual void pick(std::size_t item) = 0;

  [[nodiscard]] Workspace& workspace() const { return m_workspace; }
  /// Null while nothing is open.
  [[nodiscard]] OpenDatasetPtr dataset() const;
  [[nodiscard]] QTreeView& list() const { return *m_list; }
  [[nodiscard]] AnswerModel& model() const { return *m_model; }
  [[nodiscard]] bool wasAsked() const { return m_wasAsked; }
  void addControl(QWidget* control, int stretch = 0);
  QPushButton* addButton(const char* name, const QString& text, const std::function<void()>& act);
  void addBesideList(QWidget* widget);
  void showItems(std::size_t count, AnswerModel::Cells cells);
  void summarise(const QString& text);
  /// The same for an answer that rests on the dataset's filled length and order, which may be guessed.
  void summariseRows(const QString& text);
  virtual void showFailure(const QString& message) { summarise(message); }

  /// Forgets the last answer, and runs `query(dataset, job)`, which may capture values only.
  template <typename Query, typename Take>
  void ask(const QString& label, Query query, Take take) {
    if (!dataset()) return;
    forget();
    m_wasAsked = true;
    summarise(label + "…");
    m_job.start(
        label, [source = dataset(), query](const Job& job) { return query(source, job); }, take,
        [this](const JobFailure& failure) { showFailure(failure.message); });
  }
  /// Makes a dataset at the path, on a worker, and returns any warnings.
  using Write = std::function<std::vector<std::string>(const std::string&, const Job&)>;
  /// Asks for the path first. Unless it `isAlwaysFolder`, the extension says whether the dataset is a file.
  void saveAs(const QString& suffix, bool isAlwaysFolder, Write write);

 private:
  Workspace& m_workspace;
  AnswerModel* m_model;
  QTreeView* m_list;
  QLabel* m_summary;
  QHBoxLayout* m_controls;
  QHBoxLayout* m_body;
  int m_datasetId = -1;
  bool m_wasAsked = false;
  LatestJob m_job{Lane::Scan};
  JobSet m_saving;
};

[[nodiscard]] QuestionPage* makeProblemsPage(Workspace& workspace);
[[nodiscard]] QuestionPage* makeFindPage(Workspace& workspace);
[[nodiscard]] QuestionPage* makeEpisodesPage(Workspace& workspace);
[[nodiscard]] QuestionPage* makeComparePage(Workspace& workspace);

}  // namespace tdscope::ui
