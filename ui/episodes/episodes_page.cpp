#include "ui/episodes/episodes_page.h"

#include <QGuiApplication>
#include <QHeaderView>
#include <QLabel>
#include <QMenu>
#include <QStyledItemDelegate>
#include <QTableView>
#include <QToolButton>

#include "core/base/text.h"
#include "ui/common/controls.h"
#include "ui/common/expression_edit.h"
#include "ui/common/turning_box.h"
#include "ui/episodes/episode_dialogs.h"
#include "ui/episodes/episode_model.h"
#include "ui/episodes/return_curve.h"
#include "ui/state/episode_index.h"

namespace tdscope::ui {

namespace {

/// Keeps a text from running into the number at its left.
class SpacedDelegate final : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
    QStyledItemDelegate::initStyleOption(option, index);
    if (option->displayAlignment.testFlag(Qt::AlignLeft) && option->icon.isNull()) option->text.prepend(' ');
  }
};

}  // namespace

EpisodesPage::EpisodesPage(Workspace& workspace, int id, std::shared_ptr<EpisodeBook> episodes)
    : DatasetPage(workspace, id, "episodes"),
      m_episodes(std::move(episodes)),
      m_model(new EpisodeModel(this)),
      m_table(new QTableView(this)),
      m_filter(new ExpressionEdit("episodeFilter", tr("Filter, such as return > 0"), this)),
      m_note(new QLineEdit(this)) {
  exportButton().serve(*m_table);
  m_table->disconnect(SIGNAL(customContextMenuRequested(QPoint)));  // its own menu has more
  setUpTable();
  auto* body = new TurningBox(0, this);
  auto* curve = new ReturnCurve("returnsPlot", *m_episodes, this);
  for (const auto& [part, share] : {std::pair<QWidget*, int>{m_table, 5}, {curve, 2}}) {
    part->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    body->add(part, share);
  }
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(3);
  layout->addWidget(makeControls());
  layout->addWidget(body, 1);
  layout->addLayout(makeFoot());
  setFocusProxy(m_table);

  const EpisodeBook* book = m_episodes.get();
  connect(book, &EpisodeBook::reading, this, [this] { summarise(tr("Reading episodes…")); });
  connect(book, &EpisodeBook::changed, this, &EpisodesPage::takeList);
  connect(book, &EpisodeBook::episodeWanted, this, &EpisodesPage::playNumber);
  connect(book, &EpisodeBook::marked, this, [this] {
    m_model->refetch();
    describe();
  });
  connect(book, &EpisodeBook::failed, this, [this](const QString& message) {
    summarise(message);
    if (m_filter->hasFocus()) m_filter->pointAt(message);
  });
  connect(m_model, &EpisodeModel::fetched, this, &EpisodesPage::showFetched);
  connect(m_model, &EpisodeModel::failed, this, &EpisodesPage::summarise);
  if (m_episodes->listed()) takeList(-1);
  takeSelection();
}

EpisodesPage::~EpisodesPage() {
  // The children go after the members, and would still signal as they lose the focus.
  for (QObject* child : std::initializer_list<QObject*>{m_note, m_table->selectionModel()}) child->disconnect(this);
}

QWidget* EpisodesPage::makeControls() {
  const auto button = [&](const char* name, const char* icon, const QString& text, const QString& tip, auto act) {
    QToolButton* made = iconButton(name, icon, tip, this);
    made->setText(text);
    made->setToolButtonStyle(text.isEmpty() ? Qt::ToolButtonIconOnly : Qt::ToolButtonTextBesideIcon);
    connect(made, &QToolButton::clicked, this, act);
    return made;
  };
  QToolButton* keep = button("keepButton", "done", tr("Keep"), tr("Keep, and go on to the next (K)"),
                             [this] { decide(Decision::Keep); });
  QToolButton* drop = button("dropButton", "dropped", tr("Drop"), tr("Drop, and go on to the next (D)"),
                             [this] { decide(Decision::Drop); });
  QToolButton* column = button("addColumn", "add", tr("Column"), tr("Add a column from an expression"), [this] {
    askForColumn(this, dataset(), [this](const std::string& text) {
      change([&](EpisodeQuery& query) { query.columns.push_back(text); });
    });
  });
  QToolButton* saves = button("saveEpisodes", "save", tr("Save…"), tr("Save what is kept"), [this] { save(); });
  QToolButton* more = button("episodeMenu", "more", {}, tr("Overlay, video, marks and more"), [] {});
  auto* menu = new QMenu(more);
  connect(menu, &QMenu::aboutToShow, this, [this, menu] { fillMenu(*menu); });
  more->setMenu(menu);
  more->setPopupMode(QToolButton::InstantPopup);
  m_needSelection = {keep, drop, m_note};

  m_note->setObjectName("episodeNote");
  m_note->setAccessibleName(tr("Note"));
  m_note->setPlaceholderText(tr("Note (N)"));
  connect(m_note, &QLineEdit::editingFinished, this, [this] {
    if (m_note->isModified())
      m_episodes->mark(selectedRows(kMostFoundRows), std::nullopt, m_note->text().trimmed().toStdString());
    m_note->setModified(false);
  });
  connect(m_note, &QLineEdit::returnPressed, m_table, qOverload<>(&QWidget::setFocus));
  m_filter->setAccessibleName(tr("Filter episodes"));
  m_filter->setToolTip(
      tr("Over the columns: return, length, terminated, truncated, complete, kept, dropped, noted, env and your own. "
         "For a text: contains(task, 'cup')"));
  connect(m_filter, &QLineEdit::returnPressed, this,
          [this] { change([this](EpisodeQuery& query) { query.filter = m_filter->text().toStdString(); }); });
  connect(m_filter, &QLineEdit::textChanged, this, [this](const QString& text) {
    if (text.isEmpty() && !m_episodes->query().filter.empty())
      change([](EpisodeQuery& query) { query.filter.clear(); });
  });

  auto* controls = new TurningBox(100 * fontMetrics().averageCharWidth(), this);
  for (const auto& [parts, field] : {std::pair<QList<QWidget*>, QWidget*>{{keep, drop, m_note}, m_note},
                                     {{m_filter, column, saves, more}, m_filter}}) {
    auto* group = new QWidget(controls);
    auto* row = new QHBoxLayout(group);
    row->setContentsMargins({});
    row->setSpacing(2);
    for (QWidget* part : parts) row->addWidget(part, part == field ? 1 : 0);
    controls->add(group, static_cast<int>(parts.size()));
  }
  return controls;
}

void EpisodesPage::setUpTable() {
  m_table->setObjectName("episodesList");
  m_table->setAccessibleName(tr("Episodes"));
  m_table->setModel(m_model);
  m_table->setSelectionBehavior(QAbstractItemView::SelectRows);
  m_table->setItemDelegate(new SpacedDelegate(m_table));
  m_table->setShowGrid(false);
  m_table->setWordWrap(false);
  m_table->setTabKeyNavigation(false);
  m_table->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
  m_table->verticalHeader()->hide();
  m_table->verticalHeader()->setMinimumSectionSize(1);
  m_table->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 5);
  m_table->verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
  QHeaderView* header = m_table->horizontalHeader();
  // With the table's selection, the header would ask of every row whether it is selected.
  header->setSelectionModel(new QItemSelectionModel(m_model, header));
  disconnect(header, SIGNAL(sectionPressed(int)), m_table, nullptr);
  disconnect(header, SIGNAL(sectionEntered(int)), m_table, nullptr);
  header->setHighlightSections(false);
  header->setStretchLastSection(true);
  header->setSortIndicator(-1, Qt::AscendingOrder);
  header->setSortIndicatorShown(true);
  connect(header, &QHeaderView::sectionClicked, this, &EpisodesPage::sortBy);

  // A press is followed by a click, which also comes on a row that is selected already.
  connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
    if (m_isReselecting) return;
    takeSelection();
    if (QGuiApplication::mouseButtons() == Qt::NoButton && selectedRows(2).size() == 1)
      play(m_table->currentIndex().row());
  });
  connect(m_table, &QTableView::clicked, this, [this](const QModelIndex& index) {
    if (selectedRows(2) == std::vector<std::int64_t>{index.row()}) play(index.row());
  });
  m_table->setContextMenuPolicy(Qt::CustomContextMenu);
  connect(m_table, &QWidget::customContextMenuRequested, this, [this](QPoint at) {
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    fillMenu(*menu);
    menu->popup(m_table->viewport()->mapToGlobal(at));
  });
}

void EpisodesPage::fillMenu(QMenu& menu) {
  menu.clear();
  const auto add = [&](const char* name, const QString& text, bool isEnabled, auto act) {
    QAction* action = menu.addAction(text, this, act);
    action->setObjectName(name);
    action->setEnabled(isEnabled);
    return action;
  };
  const ListedEpisodesPtr& listed = m_episodes->listed();
  const std::size_t selected = selectedRows(2).size();
  const bool fitsTree = listed && listed->found.fitsTree;
  add("overlayEpisodes", tr("&Overlay the selected"), fitsTree, [this] { emit overlayPanelWanted(); });
  add("exportVideo", tr("Export as a &video or GIF…"), fitsTree && selected == 1, [this] { exportVideo(); });
  add("exportMarks", tr("Export the &marks…"), listed != nullptr, [this] { exportMarks(); });
  add("importMarks", tr("&Import marks…"), listed != nullptr, [this] { importMarks(); });
  add("unmarkEpisodes", tr("&Unmark"), selected > 0, [this] { decide(Decision::None); });
  menu.addSeparator();
  exportButton().addTo(menu);
  menu.addSeparator();
  QAction* joins = add("joinById", tr("&Join fragments by id"), true,
                       [this](bool on) { change([on](EpisodeQuery& query) { query.joinsById = on; }); });
  joins->setCheckable(true);
  joins->setChecked(m_episodes->query().joinsById);
  add("listEpisodes", tr("&List again"), true, [this] { change([](EpisodeQuery&) {}); });
  for (std::size_t i = 0; listed && i < listed->query.columns.size(); ++i) {
    const std::string name = listed->found.columnNames[i];
    add("removeColumn", tr("Remove the column %1").arg(withLiteralAmpersands(shown(name))), true,
        [this, name, definition = listed->query.columns.at(i)] {
          change([&](EpisodeQuery& query) {
            std::erase(query.columns, definition);
            if (query.sortBy == name) query.sortBy.clear();
          });
        });
  }
}

void EpisodesPage::change(const std::function<void(EpisodeQuery&)>& edit) {
  EpisodeQuery query = m_episodes->query();
  edit(query);
  m_episodes->ask(query);
}

void EpisodesPage::sortBy(int column) {
  change([&](EpisodeQuery& query) {
    const std::string name = m_model->nameOf(column);
    query.descending = query.sortBy == name ? !query.descending : column > 0;
    query.sortBy = name;
  });
}

void EpisodesPage::showEvent(QShowEvent* /*event*/) {
  if (dataset() && !dataset()->stepLayout.empty()) m_episodes->askOnce();
  if (!m_episodes->wasAsked()) summarise(tr("No steps were recognised. Inspect > Rows and steps names their keys."));
}

void EpisodesPage::begin() { m_episodes->askOnce(); }

void EpisodesPage::beginReview() {
  begin();
  m_table->setFocus();
  m_playsFirst = !m_episodes->listed();
  const int row = std::max(m_table->currentIndex().row(), 0);
  if (row >= m_model->rowCount({})) return;
  selectedRows(2) == std::vector<std::int64_t>{row} ? play(row) : select(row);
}

void EpisodesPage::takeList(qint64 chosenRow) {
  const ListedEpisodesPtr& listed = m_episodes->listed();
  const EpisodeQuery& query = listed->query;
  const bool isSameQuery = std::exchange(m_shownQuery, query) == query;
  const std::int64_t dropped =
      listed->found.counts.firstNumber - std::exchange(m_shownFirstNumber, listed->found.counts.firstNumber);
  // Oldest first, a live list only loses rows at its top, so several selected ones can be found again.
  const bool keepsOrder = isSameQuery && query.filter.empty() && query.sortBy.empty() && selectedRows(2).size() > 1;
  const QItemSelection before = keepsOrder ? m_table->selectionModel()->selection() : QItemSelection();
  QList<Range> wanted;
  for (const QItemSelectionRange& rows : before) wanted << Range{rows.top(), rows.bottom() + 1}.shifted(-dropped);
  if (!keepsOrder && chosenRow >= 0) wanted << Range{chosenRow, chosenRow + 1};

  m_isReselecting = true;
  const int columns = m_model->columnCount({});
  m_model->setListed(listed);
  m_hasFittedColumns = m_hasFittedColumns && columns == m_model->columnCount({});
  QItemSelection after;
  for (const Range& each : wanted) {
    if (const Range rows = each.clippedTo({0, m_model->rowCount({})}); !rows.empty())
      after.select(m_model->index(static_cast<int>(rows.begin), 0),
                   m_model->index(static_cast<int>(rows.end - 1), m_model->columnCount({}) - 1));
  }
  m_table->setAutoScroll(false);
  if (!after.isEmpty())
    m_table->selectionModel()->setCurrentIndex(after.front().topLeft(), QItemSelectionModel::NoUpdate);
  m_table->selectionModel()->select(after, QItemSelectionModel::ClearAndSelect);
  m_table->setAutoScroll(true);
  m_isReselecting = false;
  if (!isSameQuery) m_table->scrollToTop();

  int sorted = m_model->columnCount({}) - 1;
  while (sorted >= 0 && m_model->nameOf(sorted) != query.sortBy) --sorted;
  m_table->horizontalHeader()->setSortIndicator(sorted, query.descending ? Qt::DescendingOrder : Qt::AscendingOrder);
  takeSelection();
  describe();
  if (std::exchange(m_playsFirst, false) && m_model->rowCount({}) > 0) select(0);
}

void EpisodesPage::showFetched() {
  m_table->viewport()->update();
  const int top = std::max(m_table->rowAt(0), 0);
  if (m_model->episodeAt(top) != nullptr && !std::exchange(m_hasFittedColumns, true)) fitColumns(top);
  const bool isOne = selectedRows(2).size() == 1;
  const EpisodeSummary* current = isOne ? m_model->episodeAt(m_table->currentIndex().row()) : nullptr;
  if (!m_note->isModified()) m_note->setText(current != nullptr ? QString::fromStdString(current->note) : QString());
}

void EpisodesPage::fitColumns(int topRow) {
  constexpr int kRowsMeasured = 30;
  const int letter = fontMetrics().averageCharWidth();
  for (int column = 0; column < m_model->columnCount({}); ++column) {
    // The title shares its room with the arrow that shows the order.
    int width =
        fontMetrics().horizontalAdvance(m_model->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString()) +
        letter;
    for (int row = topRow; row < std::min(topRow + kRowsMeasured, m_model->rowCount({})); ++row)
      width = std::max(width, fontMetrics().horizontalAdvance(m_model->index(row, column).data().toString()));
    const EpisodeModel::Field field = m_model->fieldOf(column);
    if (field == EpisodeModel::Field::Mark)
      width = fontMetrics().horizontalAdvance(shown(decisionWord(Decision::Keep))) + 3 * fontMetrics().height() / 2;
    if (field == EpisodeModel::Field::Ending)
      width = fontMetrics().horizontalAdvance(shown(endingWord(Ending::Terminated)));
    if (field == EpisodeModel::Field::Note) width = 20 * letter;
    m_table->setColumnWidth(column, std::min(width, 30 * letter) + 2 * letter);
  }
}

void EpisodesPage::describe() {
  const FoundEpisodes& found = m_episodes->listed()->found;
  const EpisodeCounts& counts = m_episodes->counts();
  QString text = (found.count < counts.all ? tr("%1 of ").arg(countText(found.count)) : "") +
                 shown(formatCount(counts.all, "episode", "episodes"));
  if (counts.kept > 0) text += tr(", %1 kept").arg(countText(counts.kept));
  if (counts.dropped > 0) text += tr(", %1 dropped").arg(countText(counts.dropped));
  QString hint = workspace().episode().empty() ? tr("Click one to play it.") : tr("K keeps, D drops, N notes.");
  if (found.joinedFragments > 0) {
    text += m_episodes->listed()->query.joinsById
                ? tr(", joined from %1 fragments").arg(countText(found.joinedFragments))
                : tr(", as fragments");
  }
  if (!found.guesses.empty()) hint = shown(join(found.guesses, " "));
  if (!found.fitsTree) hint = tr("To play them, choose Dataset > Show as steps.");
  if (!found.warnings.empty()) hint = shown(join(found.warnings, " "));
  if (!m_news.isEmpty()) hint = std::exchange(m_news, {});
  summariseRows(text + ". " + hint);
}

std::vector<std::int64_t> EpisodesPage::selectedRows(std::size_t most) const {
  std::vector<std::int64_t> rows;
  for (const QItemSelectionRange& range : m_table->selectionModel()->selection()) {
    for (int row = range.top(); row <= range.bottom() && rows.size() < most; ++row) rows.push_back(row);
  }
  std::ranges::sort(rows);
  rows.erase(std::ranges::unique(rows).begin(), rows.end());
  return rows;
}

void EpisodesPage::takeSelection() {
  constexpr std::size_t kEnoughForOverlay = 64;
  m_episodes->setSelectedRows(selectedRows(kEnoughForOverlay));
  for (QWidget* control : m_needSelection) control->setEnabled(!m_episodes->selectedRows().empty());
  showFetched();
}

void EpisodesPage::select(int row) {
  m_table->selectionModel()->setCurrentIndex(m_model->index(row, std::max(m_table->currentIndex().column(), 0)),
                                             QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
  if (QGuiApplication::mouseButtons() != Qt::NoButton) play(row);
}

void EpisodesPage::step(int by) {
  const int row = m_table->selectionModel()->hasSelection() ? m_table->currentIndex().row() + by : 0;
  if (row >= 0 && row < m_model->rowCount({})) select(row);
}

void EpisodesPage::decide(Decision decision) {
  const std::vector<std::int64_t> rows = selectedRows(kMostFoundRows);
  m_episodes->mark(rows, decision, std::nullopt);
  if (rows.size() == 1 && decision != Decision::None) step(1);
}

void EpisodesPage::editNote() {
  m_note->setFocus();
  m_note->selectAll();
}

void EpisodesPage::play(int row) {
  const ListedEpisodesPtr& listed = m_episodes->listed();
  if (!listed || row < 0) return;
  if (const EpisodeSummary* known = m_model->episodeAt(row)) m_episodes->setChosen(known->number);
  m_picking.start(
      {},
      [listed, row](const Job& job) {
        const Handle& list = listed->found.list;
        return std::pair{listed->dataset->ask(EpisodeIndexRequest{list, row}, job),
                         listed->dataset->ask(EpisodePageRequest{list, {row}}, job).episodes.at(0)};
      },
      [this, listed](const std::pair<std::string, EpisodeSummary>& found) {
        m_episodes->setChosen(found.second.number);
        if (place() < 0 || place() != workspace().current() || !listed->found.fitsTree) return;
        workspace().catchUp(place());
        // A ring that is followed live may have moved on since it was listed.
        const std::string index = afterWriting(found.first, *listed->dataset, *dataset());
        if (index.empty() || listed->dataset->options.rowChoice != dataset()->options.rowChoice) return;
        const std::int64_t start =
            listed->dataset->numbering().storedRow(unravel(found.second.start, listed->found.batchSize)[0]);
        const Key key = dataset()->followsRows(workspace().selection().key) ? workspace().selection().key : Key();
        if (dataset()->catalog().find(key)->isDict()) emit viewWanted(key, "record");
        workspace().watchEpisode(key, index, dataset()->numbering().ageOf(start));
        emit playWanted();
        describe();
      },
      [this](const JobFailure& failure) { summarise(failure.message); });
}

void EpisodesPage::playNumber(std::int64_t number) {
  const ListedEpisodesPtr& listed = m_episodes->listed();
  if (!listed) return;
  m_picking.ask({}, listed->dataset, EpisodePlaceRequest{listed->found.list, number},
                [this](std::optional<std::int64_t> row) {
                  if (row && *row < m_model->rowCount({})) select(static_cast<int>(*row));
                });
}

}  // namespace tdscope::ui
