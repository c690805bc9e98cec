#pragma once
#include <map>

#include "ui/questions/answer_model.h"
#include "ui/questions/dataset_page.h"

class QHBoxLayout;
class QPushButton;
class QTreeView;

namespace tdscope::ui {

/// One question about a dataset: its controls, a line that sums up the answer, and a list to click in. The answer stays
/// until it is asked for again, and says when the data has changed since.
class QuestionPage : public DatasetPage {
  Q_OBJECT
 protected:
  /// The list's object name is `name` and "List".
  QuestionPage(Workspace& workspace, int id, const QString& name, const QStringList& titles, const QString& alignments);

  /// The question is about to be asked again, or has changed.
  virtual void forget();
  virtual void pick(std::size_t item) = 0;

  [[nodiscard]] QTreeView& list() const { return *m_list; }
  [[nodiscard]] AnswerModel& model() const { return *m_model; }
  [[nodiscard]] bool wasAsked() const { return !m_revisions.empty(); }

  void addField(QWidget* field, int stretch = 0);
  QPushButton* addButton(const char* name, const QString& text, const std::function<void()>& act);
  void addBesideList(QWidget* widget);
  void addBelowList(QWidget* widget);
  void showItems(std::size_t count, AnswerModel::Cells cells);
  /// `sheet` has a row for each item, and may capture values only. It is taken away in the order of the list.
  void offer(std::function<Sheet()> sheet, Reproduction reproduction);
  virtual void showFailure(const QString& message) { summarise(message); }

  /// Forgets the last answer, and runs `query(dataset, job)`, which may capture values only.
  template <typename Query, typename Take>
  void ask(const QString& label, Query query, Take take) {
    if (!dataset()) return;
    forget();
    restOn(place());
    summarise(label + "…");
    m_job.start(
        label, [source = workspace().newest(place()), query](const Job& job) { return query(source, job); }, take,
        [this](const JobFailure& failure) { showFailure(failure.message); });
  }
  /// The answer is out of date once that dataset changes.
  void restOn(int place);

 private:
  void showStaleness();
  [[nodiscard]] Exportable exportable() const override;

  AnswerModel* m_model;
  QTreeView* m_list;
  QLabel* m_stale;
  QHBoxLayout* m_fields;
  QHBoxLayout* m_buttons;
  QHBoxLayout* m_body;
  QString m_name;
  std::function<Sheet()> m_sheet;
  Reproduction m_reproduction;
  std::map<int, int> m_revisions;  // by the id of each dataset that was asked
  LatestJob m_job{Lane::Scan};
};

[[nodiscard]] DatasetPage* makeProblemsPage(Workspace& workspace, int id);
[[nodiscard]] DatasetPage* makeFindPage(Workspace& workspace, int id);
[[nodiscard]] DatasetPage* makeComparePage(Workspace& workspace, int id);
[[nodiscard]] DatasetPage* makeSeriesPage(Workspace& workspace, int id);

}  // namespace tdscope::ui
