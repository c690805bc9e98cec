#include <QComboBox>
#include <QLabel>
#include <QVBoxLayout>

#include "core/base/error.h"
#include "core/vocabulary/requests/entries.h"
#include "ui/common/theme.h"
#include "ui/episodes/side_pages.h"
#include "ui/views/line/envelope.h"
#include "ui/views/line/lanes.h"
#include "ui/views/plot/plot_view.h"

namespace tdscope::ui {
namespace {

constexpr std::size_t kMostOverlaid = 16;
constexpr std::int64_t kMostOverlayChannels = 64;

struct OverlaidEpisode {
  QString name;
  GridAnswer values;
};

struct Overlay {
  Subject subject;  ///< Of the first episode.
  std::int64_t longest = 0;
  std::vector<OverlaidEpisode> episodes;
};

/// For a worker. With no key, it takes the reward, or else the action.
Overlay readOverlay(const ListedEpisodes& listed, Key key, const std::vector<std::int64_t>& rows, std::int64_t channel,
                    const Job& job) {
  constexpr std::int64_t kMostCells = 2048;
  const OpenDataset& dataset = *listed.dataset;
  if (key.empty()) {
    const ReviewKeys usual = dataset.ask(ReviewKeysRequest{}, job);
    key = usual.reward.empty() ? usual.action : usual.reward;
  }
  if (key.empty()) throw Error(ErrorKind::Argument, "select a key with numbers for each step");
  const EpisodePage page = dataset.ask(EpisodePageRequest{listed.found.list, rows}, job);
  Overlay overlay;
  for (std::size_t i = 0; i < std::min(rows.size(), page.episodes.size()); ++i) {
    const EpisodeSummary& episode = page.episodes[i];
    const Selection selection{key, dataset.ask(EpisodeIndexRequest{listed.found.list, rows[i]}, job)};
    if (i == 0) overlay.subject = dataset.ask(DescribeRequest{selection}, job);
    const std::int64_t column = channel < overlay.subject.columnCount() ? channel : 0;
    const GridRequest request{selection, {0, episode.length}, {column, column + 1}, kMostCells,
                              1,         kMostOverlayChannels};
    overlay.episodes.push_back(
        {episode.name.empty() ? countText(episode.number) : shown(episode.name), dataset.ask(request, job)});
    overlay.longest = std::max(overlay.longest, episode.length);
  }
  return overlay;
}

class OverlayPage final : public DatasetPage {
 public:
  OverlayPage(Workspace& workspace, int id, std::shared_ptr<EpisodeBook> episodes)
      : DatasetPage(workspace, id, "overlay"),
        m_episodes(std::move(episodes)),
        m_channel(new QComboBox(this)),
        m_plot(new QCustomPlot(this)),
        m_lanes(*m_plot) {
    m_channel->setObjectName("overlayChannel");
    m_channel->setAccessibleName(tr("The channel to overlay"));
    m_channel->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_channel->hide();
    m_plot->setObjectName("overlayPlot");
    m_plot->setAccessibleName(tr("Episodes from their first step"));
    m_plot->setFocusPolicy(Qt::NoFocus);
    m_plot->setMinimumSize(1, 1);  // QCustomPlot complains of having no pixels
    m_plot->setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
    m_plot->axisRect()->setRangeDrag(Qt::Horizontal);
    m_plot->axisRect()->setRangeZoom(Qt::Horizontal);
    PlotView::countAlong(m_plot->xAxis);
    connect(m_plot, &QCustomPlot::beforeReplot, this, [this] {
      m_plot->xAxis->ticker()->setTickCount(std::clamp(m_plot->width() / 110, 2, 7));
      m_plot->yAxis->ticker()->setTickCount(std::clamp(m_plot->height() / 80, 2, 7));
    });
    m_lanes.setCount(1);
    m_lanes.setRowLabel(tr("step in its episode"));
    auto* head = new QHBoxLayout;
    head->addWidget(&summary(), 1);
    head->addWidget(m_channel);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(3);
    layout->addLayout(head);
    layout->addWidget(m_plot, 1);
    restyle();

    connect(m_episodes.get(), &EpisodeBook::selectionChanged, this, &OverlayPage::read);
    connect(&workspace, &Workspace::selectionChanged, this, &OverlayPage::read);
    connect(m_channel, &QComboBox::activated, this, &OverlayPage::read);
    connect(m_plot, &QCustomPlot::mouseDoubleClick, this, [this] {
      m_plot->xAxis->setRange(m_home);
      m_plot->replot();
    });
    connect(m_plot, &QCustomPlot::legendClick, this, [this](QCPLegend*, QCPAbstractLegendItem* item) {
      if (auto* entry = qobject_cast<QCPPlottableLegendItem*>(item))
        entry->plottable()->setVisible(!entry->plottable()->visible());
      m_plot->replot();
    });
  }

 private:
  void showEvent(QShowEvent* /*event*/) override { read(); }
  void changeEvent(QEvent* event) override {
    if (event->type() == QEvent::PaletteChange) restyle();
  }

  void read() {
    if (!isVisible() || !dataset() || place() != workspace().current()) return;
    const ListedEpisodesPtr& listed = m_episodes->listed();
    std::vector<std::int64_t> rows = m_episodes->selectedRows();
    if (!listed || rows.empty()) return showProblem(tr("Select episodes in the list, with Ctrl or Shift."));
    const bool isCut = rows.size() > kMostOverlaid;
    rows.resize(std::min(rows.size(), kMostOverlaid));
    const CatalogEntry* entry = listed->dataset->catalog().find(workspace().selection().key);
    const bool hasLines =
        entry != nullptr && entry->kind == NodeKind::Tensor && entry->followsRows && entry->isReadable();
    m_job.start(
        tr("Drawing"),
        [listed, rows, key = hasLines ? workspace().selection().key : Key(),
         channel = std::max(m_channel->currentIndex(), 0)](const Job& job) {
          return readOverlay(*listed, key, rows, channel, job);
        },
        [this, isCut](const Overlay& overlay) {
          draw(overlay);
          summarise(shown(formatKey(overlay.subject.selection.key)) + ": " +
                    (isCut ? tr("the first %1 selected").arg(kMostOverlaid)
                           : tr("%1 selected").arg(overlay.episodes.size())));
        },
        [this](const JobFailure& failure) { showProblem(failure.message); });
  }

  void showProblem(const QString& message) {
    m_job.abandon();
    m_plot->clearPlottables();
    restyle();
    summarise(message);
  }

  void draw(const Overlay& overlay) {
    const int channel = m_channel->currentIndex();
    m_channel->clear();
    for (std::int64_t column = 0; column < std::min(overlay.subject.columnCount(), kMostOverlayChannels); ++column) {
      const std::string name = overlay.subject.columnName(column).substr(0, 40);
      m_channel->addItem(name.empty() ? "[:, " + shown(overlay.subject.columnLabel(column)) + "]" : shown(name));
    }
    m_channel->setCurrentIndex(channel >= 0 && channel < m_channel->count() ? channel : 0);
    m_channel->setVisible(m_channel->count() > 1);

    m_plot->clearPlottables();
    std::optional<ValueRange> range;
    for (const OverlaidEpisode& episode : overlay.episodes) {
      auto* line = new Envelope(m_plot->xAxis, m_plot->yAxis);
      line->setName(episode.name);
      line->setCells(episode.values, 0, {.count = overlay.longest});
      line->addToLegend();
      if (const auto usual = usualRange(line->cells())) range = usual->joined(range.value_or(*usual));
    }
    const bool isZoomed = m_plot->xAxis->range() != m_home && m_home.size() > 0;
    m_home = {-0.5, static_cast<double>(std::max<std::int64_t>(overlay.longest, 1)) - 0.5};
    m_plot->xAxis->setRange(isZoomed ? m_plot->xAxis->range().bounded(m_home.lower, m_home.upper) : m_home);
    m_plot->yAxis->setRange(PlotView::padded(range.value_or(ValueRange()), 0.06));
    restyle();
  }

  void restyle() {
    m_plot->setBackground(palette().base());
    m_plot->legend->setTextColor(palette().text().color());
    for (QCPAxis* axis : {m_plot->xAxis, m_plot->yAxis}) PlotView::styleAxis(axis);
    for (int i = 0; i < m_plot->plottableCount(); ++i) m_plot->plottable(i)->setPen(QPen(seriesColour(i), 1.3));
    m_plot->replot(QCustomPlot::rpQueuedReplot);
  }

  std::shared_ptr<EpisodeBook> m_episodes;
  QComboBox* m_channel;
  QCustomPlot* m_plot;
  Lanes m_lanes;
  QCPRange m_home;
  LatestJob m_job;
};

}  // namespace

DatasetPage* makeOverlayPage(Workspace& workspace, int id, std::shared_ptr<EpisodeBook> episodes) {
  return new OverlayPage(workspace, id, std::move(episodes));
}

}  // namespace tdscope::ui
