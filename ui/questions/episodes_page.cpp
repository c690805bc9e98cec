#include <QCheckBox>
#include <QPushButton>
#include <QTreeView>

#include "core/base/text.h"
#include "core/inspect/episodes.h"
#include "core/inspect/save_rows.h"
#include "ui/common/qt_text.h"
#include "ui/questions/question_page.h"
#include "ui/questions/side_plot.h"
#include "ui/views/plot/plot_view.h"
#include "ui/views/wording.h"

namespace tdscope::ui {
namespace {

struct FoundEpisodes {
  DatasetPtr dataset;
  Steps steps;
  EpisodeList episodes;
  bool canJoin = false;

  [[nodiscard]] Shape startOf(const Episode& episode) const { return steps.storedIndex(episode.pieces[0].first); }
};

class EpisodesPage final : public QuestionPage {
 public:
  explicit EpisodesPage(Workspace& workspace)
      : QuestionPage(workspace, "episodes", {tr("Episode"), tr("Start"), tr("Length"), tr("Return"), tr("Ending")},
                     "rrrrr"),
        m_byId(new QCheckBox(tr("Join by id"), this)),
        m_returns(new SidePlot("returnsPlot", tr("episode"), tr("return"), this)) {
    addButton("listEpisodes", tr("List episodes"), [this] { search(); });
    m_save = addButton("saveEpisodes", tr("Save selected…"), [this] { save(); });
    m_save->setEnabled(false);
    m_byId->setObjectName("joinById");
    m_byId->setToolTip(tr("Join fragments that have the same trajectory id, as flattened environments need"));
    addControl(m_byId);
    addBesideList(m_returns);
    PlotView::countAlong(m_returns->xAxis);
    list().setSelectionMode(QAbstractItemView::ExtendedSelection);
    connect(m_byId, &QCheckBox::toggled, this, &EpisodesPage::search);
    connect(list().selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this] { m_save->setEnabled(list().selectionModel()->hasSelection()); });
  }

  void begin() override {
    if (!wasAsked()) search();
  }

 private:
  void forget() override {
    QuestionPage::forget();
    if (m_found) Scheduler::instance().dispose(std::exchange(m_found, nullptr));
    workspace().setMarks(Mark::EpisodeStart, {});
    m_returns->clear();
    m_save->setEnabled(false);
  }

  void search() {
    ask(
        tr("Reading episodes"),
        [byId = m_byId->isChecked()](const DatasetPtr& source, const Job& job) {
          auto found = std::make_shared<FoundEpisodes>(FoundEpisodes{source, Steps(*source)});
          found->episodes = findEpisodes(found->steps, job);
          EpisodeList joined = found->episodes.joinedById();
          found->canJoin = !byId && joined.size() < found->episodes.size();
          if (byId) found->episodes = std::move(joined);
          return found;
        },
        [this](std::shared_ptr<const FoundEpisodes> found) { take(std::move(found)); });
  }

  void take(std::shared_ptr<const FoundEpisodes> found) {
    m_found = std::move(found);
    showItems(m_found->episodes.size(), [this](std::size_t item, int column) { return cellOf(item, column); });
    QVector<double> numbers;
    QVector<double> returns;
    std::vector<std::int64_t> starts;
    for (std::size_t i = 0; i < m_found->episodes.size(); ++i) {
      const Episode episode = m_found->episodes[i];
      numbers << static_cast<double>(numbers.size());
      returns << episode.totalReturn;
      if (m_found->steps.timeAxis() == 0) starts.push_back(m_found->startOf(episode)[0]);
    }
    workspace().setMarks(Mark::EpisodeStart, std::move(starts));
    constexpr qsizetype kMostDots = 300;
    QCPGraph& line = m_returns->addLine(numbers, returns);
    if (numbers.size() <= kMostDots) line.setScatterStyle({QCPScatterStyle::ssDisc, 5});
    summariseRows(shown(formatCount(numbers.size(), "episode", "episodes")) +
                  (m_found->canJoin ? tr(". Some stop with no done flag and their id recurs; Join by id joins them.")
                                    : tr(". Click one to play it.")));
  }

  [[nodiscard]] AnswerModel::Cell cellOf(std::size_t item, int column) const {
    const Episode episode = m_found->episodes[item];
    const auto counted = [](std::int64_t count) {
      return AnswerModel::Cell{countText(count), static_cast<double>(count)};
    };
    const Shape start = m_found->startOf(episode);
    QStringList agents;
    switch (column) {
      case 0: return counted(static_cast<std::int64_t>(item));
      case 1:
        return {start.size() == 1 ? countText(start[0]) : shown(formatShape(start)), static_cast<double>(start[0])};
      case 2: return counted(episode.length);
      case 3:
        for (const double each : episode.agentReturns) agents << numberText(each, 3);
        return {numberText(episode.totalReturn, 6) + (agents.isEmpty() ? "" : " (" + agents.join(", ") + ")"),
                episode.totalReturn};
      default: return {shown(describeEnding(episode))};
    }
  }

  void pick(std::size_t item) override {
    if (list().selectionModel()->selectedRows().size() > 1) return;
    // A ring that is followed live has moved on, and its rows have other ages.
    if (dataset()->rows.oldestRow != m_found->dataset->rows.oldestRow)
      return QTimer::singleShot(0, this, &EpisodesPage::search);
    const Episode episode = m_found->episodes[item];
    const Key key = followsRows(*dataset(), workspace().selection().key) ? workspace().selection().key : Key();
    if (const Node* node = dataset()->root.find(key); node != nullptr && node->as<TensorDict>() != nullptr)
      emit viewWanted(key, "record");
    workspace().setFollowsRowModel(true);
    workspace().select(workspace().current(), key, indexOf(episode, m_found->steps));
    workspace().setStoredRow(m_found->startOf(episode)[0]);
    emit playWanted();
  }

  void save() {
    std::vector<std::size_t> chosen;
    for (const QModelIndex& row : list().selectionModel()->selectedRows()) chosen.push_back(model().itemAt(row));
    std::ranges::sort(chosen);
    saveAs("-episodes", [found = m_found, chosen](const std::string& path, const Job& job) {
      std::vector<Shape> rows;
      for (const std::size_t item : chosen) addStoredRows(found->episodes[item], found->steps, rows);
      return saveCheckpoint(pickRows(*found->dataset, rows), path, job).warnings;
    });
  }

  QCheckBox* m_byId;
  SidePlot* m_returns;
  QPushButton* m_save;
  std::shared_ptr<const FoundEpisodes> m_found;
};

}  // namespace

QuestionPage* makeEpisodesPage(Workspace& workspace) { return new EpisodesPage(workspace); }

}  // namespace tdscope::ui
