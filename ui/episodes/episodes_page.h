#pragma once
#include "ui/episodes/episode_book.h"
#include "ui/questions/dataset_page.h"

class QLineEdit;
class QMenu;
class QTableView;

namespace tdscope::ui {

class EpisodeModel;
class ExpressionEdit;

/// A dataset's episodes: to watch, filter, sort, mark and save.
class EpisodesPage final : public DatasetPage {
  Q_OBJECT
 public:
  EpisodesPage(Workspace& workspace, int id, std::shared_ptr<EpisodeBook> episodes);
  ~EpisodesPage() override;

  void begin() override;
  /// The same, and plays the first once it is listed, unless one is chosen.
  void beginReview();
  /// Of the selected ones. Keeping or dropping one goes on to the next.
  void decide(Decision decision);
  void editNote();
  void step(int by);

 signals:
  void overlayPanelWanted();

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  [[nodiscard]] QWidget* makeControls();
  void setUpTable();
  void fillMenu(QMenu& menu);
  void change(const std::function<void(EpisodeQuery&)>& edit);
  void sortBy(int column);

  void takeList(qint64 chosenRow);
  void showFetched();
  void fitColumns(int topRow);
  void describe();
  [[nodiscard]] std::vector<std::int64_t> selectedRows(std::size_t most) const;
  void takeSelection();
  void select(int row);
  void play(int row);
  void playNumber(std::int64_t number);

  // In episode_exports.cpp.
  void save();
  void exportVideo();
  void exportMarks();
  void importMarks();
  [[nodiscard]] Exportable exportable() const override;

  std::shared_ptr<EpisodeBook> m_episodes;
  EpisodeModel* m_model;
  QTableView* m_table;
  ExpressionEdit* m_filter;
  QLineEdit* m_note;
  QList<QWidget*> m_needSelection;
  EpisodeQuery m_shownQuery;
  std::int64_t m_shownFirstNumber = 0;
  QString m_news;  // for the next summary, in place of its hint
  bool m_isReselecting = false;
  bool m_playsFirst = false;
  bool m_hasFittedColumns = false;
  LatestJob m_picking;
};

}  // namespace tdscope::ui
