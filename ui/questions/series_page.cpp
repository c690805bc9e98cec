#include <QCheckBox>
#include <QComboBox>
#include <QHeaderView>
#include <QMenu>
#include <QToolButton>
#include <QTreeView>

#include <set>

#include "core/operations/questions.h"
#include "core/vocabulary/requests/summaries.h"
#include "ui/common/turning_box.h"
#include "ui/questions/question_page.h"
#include "ui/questions/series_map.h"
#include "ui/questions/side_plot.h"

namespace tdscope::ui {
namespace {

/// The selection would hide the shades of the very row that is being looked at.
class ShadeKeepingDelegate final : public RoomyDelegate {
 public:
  using RoomyDelegate::RoomyDelegate;

  void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
    RoomyDelegate::initStyleOption(option, index);
    if (option->backgroundBrush.style() != Qt::NoBrush) option->state.setFlag(QStyle::State_Selected, false);
  }
};

/// Layers by step, over the checkpoints that are open.
class SeriesPage final : public QuestionPage {
 public:
  SeriesPage(Workspace& workspace, int id)
      : QuestionPage(workspace, id, "series", {tr("Layer")}, "l"),
        m_measure(new QComboBox(this)),
        m_filter(new QLineEdit(this)),
        m_auxiliary(new QCheckBox(tr("Optimizer and counters"), this)),
        m_curve(new SidePlot("seriesCurve", {}, {}, this)),
        m_distributions(new SidePlot("seriesDistributions", tr("value"), tr("density"), this)) {
    m_measure->setObjectName("seriesMeasure");
    m_measure->setAccessibleName(tr("What the map shows"));
    m_measure->addItems(SeriesMap::measureTitles());
    addField(m_measure);
    m_filter->setObjectName("seriesFilter");
    m_filter->setAccessibleName(tr("Filter layers"));
    m_filter->setPlaceholderText(m_filter->accessibleName());
    m_filter->setClearButtonEnabled(true);
    addField(m_filter, 1);
    m_auxiliary->setObjectName("seriesAuxiliary");
    addField(m_auxiliary);
    m_auxiliary->hide();
    connect(m_auxiliary, &QCheckBox::clicked, this, &SeriesPage::showMap);
    auto* chooser = new QToolButton(this);
    chooser->setObjectName("chooseCheckpoints");
    chooser->setText(tr("Checkpoints"));
    chooser->setPopupMode(QToolButton::InstantPopup);
    addField(chooser);
    auto* menu = new QMenu(chooser);
    chooser->setMenu(menu);
    connect(menu, &QMenu::aboutToShow, this, [this, menu] { listCheckpoints(*menu); });
    addButton("runSeries", tr("Read"), [this] { read(); });
    auto* plots = new TurningBox(0, this);
    for (SidePlot* plot : {m_curve, m_distributions}) plots->add(plot, 1);
    addBelowList(m_plots = plots);
    m_plots->hide();
    list().setItemDelegate(new ShadeKeepingDelegate(&list()));
    list().header()->setStretchLastSection(false);
    list().header()->setSectionResizeMode(QHeaderView::Interactive);
    connect(m_measure, &QComboBox::currentIndexChanged, this, &SeriesPage::showMap);
    connect(m_filter, &QLineEdit::textChanged, this, &SeriesPage::showMap);
    summarise(tr("Open several checkpoints, and press Read."));
  }

  void begin() override {
    if (m_series) emit roomWanted();
    if (!wasAsked() && chosenPlaces().size() > 1) read();
  }

 private:
  [[nodiscard]] bool mayBeCheckpoint(int at) const {
    return dataset() && workspace().dataset(at)->sharesMachineWith(*dataset());
  }

  /// Unless the user has said otherwise: all that are, like this one, weights or else steps.
  [[nodiscard]] bool isChosen(int at) const {
    if (!mayBeCheckpoint(at)) return false;
    const auto said = m_chosen.find(workspace().idOf(at));
    if (said != m_chosen.end()) return said->second;
    const OpenDataset& other = *workspace().dataset(at);
    return at == place() || (!other.isTemporary && other.stepLayout.empty() == dataset()->stepLayout.empty());
  }

  [[nodiscard]] std::vector<int> chosenPlaces() const {
    std::vector<int> places;
    for (int at = 0; at < workspace().count(); ++at) {
      if (isChosen(at)) places.push_back(at);
    }
    return places;
  }

  void listCheckpoints(QMenu& menu) {
    menu.clear();
    for (int at = 0; at < workspace().count(); ++at) {
      QAction* action = menu.addAction(withLiteralAmpersands(workspace().nameOf(*workspace().dataset(at))), this,
                                       [this, id = workspace().idOf(at)](bool isOn) { m_chosen[id] = isOn; });
      action->setCheckable(true);
      action->setChecked(isChosen(at));
      action->setEnabled(mayBeCheckpoint(at));
    }
  }

  void forget() override {
    QuestionPage::forget();
    m_counting.abandon();
    m_series = nullptr;
    m_plots->hide();
  }

  void read() {
    const std::vector<int> places = chosenPlaces();
    std::vector<Snapshot> checkpoints;
    std::vector<int> ids;
    for (const int at : places) {
      checkpoints.push_back(*workspace().newest(at));
      ids.push_back(workspace().idOf(at));
    }
    ask(
        tr("Reading"), [checkpoints](const OpenDatasetPtr&, const Job& job) { return askForSeries(checkpoints, job); },
        [this, ids, reproduction = reproduceSeries(checkpoints)](Series series) {
          m_series = std::make_shared<const Series>(std::move(series));
          m_ids = ids;
          m_auxiliary->setVisible(std::ranges::any_of(m_series->layers, &SeriesLayer::isAuxiliary));
          if (std::ranges::all_of(m_series->layers, &SeriesLayer::isAuxiliary)) m_auxiliary->setChecked(true);
          m_reproduction = reproduction;
          list().header()->setSortIndicator(-1, Qt::AscendingOrder);
          showMap();
          emit roomWanted();
        });
    for (const int at : places) restOn(at);
  }

  void showMap() {
    if (!m_series) return;
    const QHeaderView& header = *list().header();
    const bool wasSorted = header.sortIndicatorSection() >= 0;
    const int column = wasSorted ? header.sortIndicatorSection() : SeriesMap::kPeakColumn;
    const Qt::SortOrder order = wasSorted ? header.sortIndicatorOrder() : Qt::DescendingOrder;
    m_map = std::make_shared<const SeriesMap>(m_series, static_cast<SeriesMeasure>(m_measure->currentIndex()),
                                              KeyFilter(m_filter->text()), m_auxiliary->isChecked());
    const QStringList titles = m_map->titles();
    model().setColumns(titles, "l" + QString(titles.size() - 1, 'r'));
    showItems(m_map->layers().size(), [map = m_map](std::size_t item, int at) { return map->cell(item, at); });
    offer([map = m_map] { return tableOf(map->series()).sheet().reordered(map->layers()); }, m_reproduction);
    list().sortByColumn(column, order);
    for (int at = 0; at < titles.size(); ++at) list().resizeColumnToContents(at);
    list().setColumnWidth(0, std::min(list().columnWidth(0), 40 * fontMetrics().averageCharWidth()));
    m_plots->hide();
    summarise(m_map->summary());
  }

  void pick(std::size_t item) override {
    const SeriesLayer& layer = m_series->layers[m_map->layers()[item]];
    m_plots->show();
    layout()->activate();
    list().scrollTo(list().currentIndex());
    m_curve->clear();
    m_curve->xAxis->setLabel(m_map->hasStepNumbers() ? tr("step") : tr("checkpoint"));
    m_curve->yAxis->setLabel(m_measure->currentText().toLower());
    const auto [steps, values] = m_map->curveOf(layer);
    m_curve->addLine(steps, values).setScatterStyle(QCPScatterStyle(QCPScatterStyle::ssDisc, 5));
    const int clicked = list().currentIndex().column() - SeriesMap::kFirstStepColumn;
    showDistributions(layer, clicked >= 0 ? static_cast<std::size_t>(clicked) : layer.greatestChange().value_or(0));
  }

  /// At the first step, and on both sides of the change to `step`.
  void showDistributions(const SeriesLayer& layer, std::size_t step) {
    std::vector<std::tuple<QString, OpenDatasetPtr, Selection>> sides;
    for (const std::size_t at : std::set<std::size_t>{0, std::max<std::size_t>(step, 1) - 1, step}) {
      const std::size_t given = at < layer.cells.size() ? m_series->steps[at].place : m_ids.size();
      const int open = given < m_ids.size() ? workspace().placeOf(m_ids[given]) : -1;
      if (open < 0 || !layer.cells[at].magnitudes) continue;
      const Key& key = layer.cells[at].key.empty() ? layer.key : layer.cells[at].key;
      sides.emplace_back(m_map->stepTitle(at), workspace().dataset(open), Selection{key});
    }
    m_distributions->clear();
    using Named = std::vector<std::pair<QString, Histogram>>;
    m_counting.start(
        tr("Counting"),
        [sides](const Job& job) {
          constexpr std::size_t kBins = 64;
          Named counted;
          for (const auto& [name, side, selection] : sides)
            counted.emplace_back(name, side->ask(DistributionRequest{selection, kBins}, job).histogram);
          return counted;
        },
        [this](const Named& counted) {
          for (const auto& [name, bins] : counted) m_distributions->addDensity(bins, name);
        },
        [this](const JobFailure& failure) { summarise(failure.message); });
  }

  QComboBox* m_measure;
  QLineEdit* m_filter;
  QCheckBox* m_auxiliary;
  SidePlot* m_curve;
  SidePlot* m_distributions;
  QWidget* m_plots = nullptr;
  std::map<int, bool> m_chosen;  // by id, where the user has said
  std::vector<int> m_ids;        // of the checkpoints that were read, as they were given
  std::shared_ptr<const Series> m_series;
  std::shared_ptr<const SeriesMap> m_map;
  Reproduction m_reproduction;
  LatestJob m_counting{Lane::Scan};
};

}  // namespace

DatasetPage* makeSeriesPage(Workspace& workspace, int id) { return new SeriesPage(workspace, id); }

}  // namespace tdscope::ui
