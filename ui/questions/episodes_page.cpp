#include <QCheckBox>
#include <QPushButton>
#include <QTreeView>

#include <numeric>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/vocabulary/requests/episodes.h"
#include "ui/common/qt_text.h"
#include "ui/questions/question_page.h"
#include "ui/questions/side_plot.h"
#include "ui/views/plot/plot_view.h"
#include "ui/views/wording.h"

namespace tdscope::ui {
namespace {

/// All of a dataset's episodes, as the list shows them.
struct ListedEpisodes {
  OpenDatasetPtr dataset;
  FoundEpisodes found;
  std::vector<EpisodePage> pages;

  /// For a worker.
  ListedEpisodes(OpenDatasetPtr source, bool joinsById, const Job& job)
      : dataset(std::move(source)), found(dataset->ask(EpisodesRequest{joinsById}, job)) {
    for (std::int64_t first = 0; first < found.count; first += kEpisodesPerPage) {
      std::vector<std::int64_t> places(static_cast<std::size_t>(std::min(kEpisodesPerPage, found.count - first)));
      std::iota(places.begin(), places.end(), first);
      pages.push_back(dataset->ask(EpisodePageRequest{found.list, places}, job));
      if (pages.back().episodes.size() != places.size())
        throw Error(ErrorKind::Format, "the list of episodes is incomplete");
    }
  }

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(found.count); }
  [[nodiscard]] const EpisodeSummary& at(std::size_t item) const {
    return pages[item / kEpisodesPerPage].episodes[item % kEpisodesPerPage];
  }
  [[nodiscard]] std::span<const double> agentReturnsOf(std::size_t item) const {
    return pages[item / kEpisodesPerPage].agentReturnsOf(item % kEpisodesPerPage);
  }
  [[nodiscard]] Shape startOf(std::size_t item) const { return unravel(at(item).start, found.batchSize); }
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
    // The list was held by the server that has gone.
    connect(&workspace, &Workspace::datasetRefreshed, this, [this] {
      if (m_found && dataset() && m_found->dataset->service() != dataset()->service()) search();
    });
    connect(list().selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this] { m_save->setEnabled(list().selectionModel()->hasSelection()); });
  }

  void begin() override {
    if (!wasAsked()) search();
  }

 private:
  void forget() override {
    QuestionPage::forget();
    m_picking.abandon();
    if (m_found) GuiScheduler::instance().dispose(std::exchange(m_found, nullptr));
    workspace().setMarks(Mark::EpisodeStart, {});
    m_returns->clear();
    m_save->setEnabled(false);
  }

  void search() {
    ask(
        tr("Reading episodes"),
        [byId = m_byId->isChecked()](const OpenDatasetPtr& source, const Job& job) {
          return std::make_shared<const ListedEpisodes>(source, byId, job);
        },
        [this](std::shared_ptr<const ListedEpisodes> found) { take(std::move(found)); });
  }

  void take(std::shared_ptr<const ListedEpisodes> found) {
    m_found = std::move(found);
    showItems(m_found->size(), [this](std::size_t item, int column) { return cellOf(item, column); });
    QVector<double> numbers;
    QVector<double> returns;
    std::vector<std::int64_t> starts;
    for (std::size_t i = 0; i < m_found->size(); ++i) {
      const EpisodeSummary& episode = m_found->at(i);
      numbers << static_cast<double>(numbers.size());
      returns << episode.totalReturn;
      if (m_found->found.timeAxis == 0) starts.push_back(m_found->startOf(i)[0]);
    }
    workspace().setMarks(Mark::EpisodeStart, std::move(starts));
    constexpr qsizetype kMostDots = 300;
    QCPGraph& line = m_returns->addLine(numbers, returns);
    if (numbers.size() <= kMostDots) line.setScatterStyle({QCPScatterStyle::ssDisc, 5});
    summariseRows(shown(formatCount(numbers.size(), "episode", "episodes")) +
                  (m_found->found.canJoin
                       ? tr(". Some stop with no done flag and their id recurs; Join by id joins them.")
                       : tr(". Click one to play it.")));
  }

  [[nodiscard]] AnswerModel::Cell cellOf(std::size_t item, int column) const {
    const EpisodeSummary& episode = m_found->at(item);
    const auto counted = [](std::int64_t count) {
      return AnswerModel::Cell{countText(count), static_cast<double>(count)};
    };
    const Shape start = m_found->startOf(item);
    QStringList agents;
    switch (column) {
      case 0: return counted(static_cast<std::int64_t>(item));
      case 1:
        return {start.size() == 1 ? countText(start[0]) : shown(formatShape(start)), static_cast<double>(start[0])};
      case 2: return counted(episode.length);
      case 3:
        for (const double each : m_found->agentReturnsOf(item)) agents << numberText(each, 3);
        return {numberText(episode.totalReturn, 6) + (agents.isEmpty() ? "" : " (" + agents.join(", ") + ")"),
                episode.totalReturn};
      default: return {shown(episode.describeEnding())};
    }
  }

  void pick(std::size_t item) override {
    if (list().selectionModel()->selectedRows().size() > 1) return;
    // A ring that is followed live has moved on, and its rows have other ages.
    if (dataset()->rows.oldestRow != m_found->dataset->rows.oldestRow) {
      QTimer::singleShot(0, this, &EpisodesPage::search);
      return;
    }
    m_picking.ask(
        {}, m_found->dataset, EpisodeIndexRequest{m_found->found.list, static_cast<std::int64_t>(item)},
        [this, row = m_found->startOf(item)[0]](const std::string& index) { play(index, row); },
        [this](const JobFailure& failure) { summarise(failure.message); });
  }

  void play(const std::string& index, std::int64_t firstRow) {
    const Key key = dataset()->followsRows(workspace().selection().key) ? workspace().selection().key : Key();
    if (dataset()->catalog().find(key)->isDict()) emit viewWanted(key, "record");
    workspace().setFollowsRowModel(true);
    workspace().select(workspace().current(), key, index);
    workspace().setStoredRow(firstRow);
    emit playWanted();
  }

  void save() {
    std::vector<std::int64_t> chosen;
    for (const QModelIndex& row : list().selectionModel()->selectedRows())
      chosen.push_back(static_cast<std::int64_t>(model().itemAt(row)));
    std::ranges::sort(chosen);
    saveAs("-episodes", true, [listed = m_found, chosen](const std::string& path, const Job& job) {
      return listed->dataset->ask(SaveEpisodesRequest{listed->found.list, chosen, path}, job).warnings;
    });
  }

  QCheckBox* m_byId;
  SidePlot* m_returns;
  QPushButton* m_save;
  std::shared_ptr<const ListedEpisodes> m_found;
  LatestJob m_picking;
};

}  // namespace

QuestionPage* makeEpisodesPage(Workspace& workspace) { return new EpisodesPage(workspace); }

}  // namespace tdscope::ui
