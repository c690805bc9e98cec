#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QLineEdit>
#include <QScrollBar>
#include <QTableView>

#include "core/base/error.h"
#include "core/vocabulary/requests/grid.h"
#include "ui/common/qt_text.h"
#include "ui/views/table/values_model.h"
#include "ui/views/view.h"

namespace tdscope::ui {
namespace {

int longestValue(DType dtype) {
  const int real = partType(dtype) == DType::Float64 ? 24 : 15;
  if (!isIntegral(dtype)) return isComplex(dtype) ? 2 * real : real;
  return itemBytes(dtype) == 8 ? 20 : (itemBytes(dtype) == 4 ? 11 : 6);
}

/// Exact values, fetched a screenful at a time.
class TableView final : public View {
 public:
  TableView(Workspace& workspace, QWidget* parent)
      : View(workspace, parent), m_model(new ValuesModel(this)), m_table(new QTableView(this)) {
    auto* target = new QLineEdit(this);
    target->setObjectName("goToCell");
    target->setAccessibleName(tr("Go to index"));
    target->setPlaceholderText(tr("Go to, as 1200, 3"));
    target->setAcceptDrops(false);
    options().addWidget(target);
    options().addToggle("shaded", tr("Shade by value"));
    connect(target, &QLineEdit::returnPressed, this, [this, target] { goTo(target->text()); });
    m_table->setObjectName("valuesTable");
    m_table->setModel(m_model);
    m_table->setFrameShape(QFrame::NoFrame);
    m_table->setAlternatingRowColors(true);
    m_table->setShowGrid(false);
    m_table->setSelectionMode(QAbstractItemView::ContiguousSelection);
    m_table->setTabKeyNavigation(false);
    m_table->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 8);
    m_table->verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    // Highlighting a header makes Qt test every cell under it.
    for (QHeaderView* header : {m_table->verticalHeader(), m_table->horizontalHeader()})
      header->setHighlightSections(false);
    setContent(m_table, tr("Values"));

    auto* copy = new QAction(tr("Copy as tab-separated text"), m_table);
    copy->setObjectName("copyCells");
    copy->setShortcut(QKeySequence::Copy);
    copy->setShortcutContext(Qt::WidgetShortcut);
    m_table->addAction(copy);
    addAction(copy);
    connect(copy, &QAction::triggered, this, &TableView::copySelection);
    for (QScrollBar* bar : {m_table->verticalScrollBar(), m_table->horizontalScrollBar()}) {
      connect(bar, &QScrollBar::valueChanged, this, &TableView::scrolled, Qt::QueuedConnection);
      connect(bar, &QScrollBar::sliderReleased, this, &TableView::scrolled, Qt::QueuedConnection);
    }
    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& current) {
              if (current.isValid() && !m_moving) pickPosition(m_model->rows().begin + current.row());
            });
  }

  [[nodiscard]] const RowAxis* cursorAxis() const override { return &subject().tableRows; }

  void pointAt(const FoundValue& value) override {
    if (!value.element || *value.element < 0 || *value.element >= subject().tableColumns) return;
    showCell(position(), *value.element);
    fetch();
  }

  [[nodiscard]] Exportable exportable() const override {
    Exportable all = View::exportable();
    all.sheet = [source = dataset(), request = SheetRequest{subject().selection}](const Job& job) {
      return source->ask(request, job);
    };
    return all;
  }

 private:
  void resizeEvent(QResizeEvent* /*event*/) override { fetch(); }

  void reset() override {
    m_job.abandon();
    m_copying.abandon();
    m_shading.abandon();
    // Its rows and columns in sight are to a table what the zoom is to a plot.
    const QModelIndex corner = isRefreshing() ? m_table->indexAt({0, 0}) : QModelIndex();
    const std::int64_t topRow = m_model->rows().begin + corner.row();
    const std::int64_t leftColumn = m_model->columns().begin + corner.column();
    m_model->setSubject(subject());
    if (!dataset()) return;
    constexpr int kTextDigits = 24;
    const int digit = fontMetrics().horizontalAdvance('0');
    const auto lastLabel = [&](Qt::Orientation way, std::int64_t section) {
      return fontMetrics().horizontalAdvance(
          m_model->headerData(static_cast<int>(section), way, Qt::DisplayRole).toString());
    };
    int label = 0;
    for (int column = 0; subject().kind == NodeKind::Tensor && column < std::min(m_model->columnCount({}), 64);
         ++column)
      label = std::max(
          label, std::min(lastLabel(Qt::Horizontal, m_model->columnCount({}) - 1 - column) / digit + 1, kTextDigits));
    m_table->horizontalHeader()->setDefaultSectionSize(
        digit * (std::max(subject().dtype ? longestValue(*subject().dtype) : kTextDigits, label) + 2));
    m_table->horizontalHeader()->setStretchLastSection(!subject().dtype);
    const RowAxis& rows = subject().tableRows;
    const int longest = fontMetrics().horizontalAdvance(countText(rows.lastNumber()));
    m_table->verticalHeader()->setFixedWidth(std::max(lastLabel(Qt::Vertical, 0), longest) +
                                             (rows.isByAge() ? 2 * longest : 0) + 3 * digit);
    options().setShown("shaded", subject().readable);
    followCursor();
    if (corner.isValid() && topRow < rows.count && leftColumn < subject().tableColumns)
      scrollToCorner(topRow, leftColumn);
    optionChanged({});
    emit remarked(subject().kind == NodeKind::Jagged
                      ? tr("A row for each component, with its values in C order.")
                      : tr("%1 × %2 exact values.").arg(countText(rows.count), countText(subject().tableColumns)));
  }

  void optionChanged(const QString& /*name*/) override {
    m_shading.abandon();
    if (!options().isOn("shaded") || !subject().readable) return m_model->setShading(std::nullopt);
    Selection magnitudes = subject().selection;
    magnitudes.part = ComplexPart::Magnitude;
    m_shading.ask(
        {}, dataset(), RangeRequest{magnitudes},
        [this](std::optional<ValueRange> range) { m_model->setShading(range); }, reportFailure());
  }

  void followCursor() override {
    const QModelIndex current = m_table->currentIndex();
    if (!current.isValid() || m_model->rows().begin + current.row() != position())
      showCell(position(), m_model->columns().begin + std::max(current.column(), 0));
    fetch();
  }

  void scrollToCorner(std::int64_t row, std::int64_t column) {
    m_model->centreOn(row, column);
    m_table->scrollTo(m_model->index(static_cast<int>(row - m_model->rows().begin), 0),
                      QAbstractItemView::PositionAtTop);
    m_table->horizontalScrollBar()->setValue(static_cast<int>(column - m_model->columns().begin));
    fetch();
  }

  void showCell(std::int64_t row, std::int64_t column) {
    const QScopedValueRollback moving(m_moving, true);
    const auto lacks = [](Range window, std::int64_t at) { return at < window.begin || at >= window.end; };
    if (lacks(m_model->rows(), row) || lacks(m_model->columns(), column)) m_model->centreOn(row, column);
    const QModelIndex cell = m_model->index(static_cast<int>(row - m_model->rows().begin),
                                            static_cast<int>(column - m_model->columns().begin));
    const bool inSight = m_table->viewport()->rect().contains(m_table->visualRect(cell).center());
    m_table->setCurrentIndex(cell);
    if (!inSight) m_table->scrollTo(cell, QAbstractItemView::PositionAtCenter);
  }

  /// The first number is a row as the header has it. The others index the remaining dimensions.
  void goTo(const QString& text) {
    try {
      const Index index = parseIndex(text.toStdString());
      const auto isNumber = [](const IndexItem& item) { return std::holds_alternative<std::int64_t>(item); };
      if (index.empty() || !std::ranges::all_of(index, isNumber))
        return emit remarked(tr("Go to takes whole numbers, joined by commas."));
      const Shape columns =
          subject().kind == NodeKind::Tensor ? withLeading(subject().shape, 1, {}) : Shape{subject().tableColumns};
      const std::int64_t column =
          applyIndex(Layout::contiguous(columns, 1), {index.begin() + 1, index.end()}).byteOffset;
      const RowAxis& rows = subject().tableRows;
      const std::int64_t row = std::clamp(std::get<std::int64_t>(index[0]), -rows.count, kMaxTensorBytes);
      pickPosition(row < 0 ? rows.count + row : rows.positionOf(row));
      showCell(position(), column);
      m_table->setFocus();
      fetch();
    } catch (const Error& error) {
      emit remarked(sentence(shown(error.what())));
    }
  }

  /// At an end of the model's window, slides it on without moving what is on screen.
  void scrolled() {
    if (!dataset()) return;
    QScrollBar* down = m_table->verticalScrollBar();
    QScrollBar* across = m_table->horizontalScrollBar();
    const auto isAtEdge = [](const QScrollBar* bar, Range window, std::int64_t length) {
      return !bar->isSliderDown() &&
             ((bar->value() == 0 && window.begin > 0) || (bar->value() == bar->maximum() && window.end < length));
    };
    if (isAtEdge(down, m_model->rows(), subject().tableRows.count) ||
        isAtEdge(across, m_model->columns(), subject().tableColumns)) {
      const std::int64_t top = m_model->rows().begin + down->value();
      const std::int64_t left = m_model->columns().begin + across->value();
      m_table->selectionModel()->clear();
      m_model->centreOn(top, left);
      down->setValue(static_cast<int>(top - m_model->rows().begin));
      across->setValue(static_cast<int>(left - m_model->columns().begin));
    }
    fetch();
  }

  void fetch() {
    if (!dataset() || m_job.isRunning()) return;
    const auto onScreen = [](const QHeaderView* header, int extent, Range window) {
      const int last = header->logicalIndexAt(extent);
      const int first = std::max(header->logicalIndexAt(0), 0);
      return Range{first, (last < 0 ? first + extent / header->minimumSectionSize() : last) + 1}
          .shifted(window.begin)
          .clippedTo(window);
    };
    const Range rows = onScreen(m_table->verticalHeader(), height(), m_model->rows());
    const Range columns = onScreen(m_table->horizontalHeader(), width(), m_model->columns());
    if (m_model->holds(rows, columns)) return;
    const auto withMargin = [](Range range) { return Range{range.begin - range.size(), range.end + range.size()}; };
    const TableRequest request{subject().selection, withMargin(rows), withMargin(columns)};
    m_job.ask(
        {}, dataset(), request,
        [this](TablePage page) {
          m_model->setPage(std::move(page));
          setProgress(Progress::Complete);
          fetch();
        },
        reportFailure());
  }

  void copySelection() {
    constexpr std::int64_t kMostCopied = 1'000'000;
    const QItemSelection selected = m_table->selectionModel()->selection();
    if (selected.isEmpty()) return;
    const QItemSelectionRange& cells = selected.front();
    const TableRequest request{subject().selection,
                               Range{cells.top(), cells.bottom() + 1}.shifted(m_model->rows().begin),
                               Range{cells.left(), cells.right() + 1}.shifted(m_model->columns().begin)};
    const std::int64_t count = request.rows.size() * request.columns.size();
    if (count > kMostCopied)
      return emit remarked(
          tr("At most %1 values can be copied; export the slice instead.").arg(countText(kMostCopied)));
    m_copying.start(
        tr("Copying"),
        [source = dataset(), request, holdsText = !subject().dtype](const Job& job) {
          return tabSeparated(source->ask(request, job), holdsText);
        },
        [this, count](const std::string& text) {
          QApplication::clipboard()->setText(QString::fromStdString(text));
          emit remarked(tr("Copied %1 values.").arg(countText(count)));
        },
        reportFailure());
  }

  ValuesModel* m_model;
  QTableView* m_table;
  bool m_moving = false;
  LatestJob m_job;
  LatestJob m_copying;
  LatestJob m_shading;
};

int tableScore(const Subject& subject) {
  if (subject.tableColumns == 0 || subject.tableRows.count == 0) return 0;
  return subject.kind == NodeKind::Tensor ? 10 : 80;
}

}  // namespace

const ViewKind kTableView{"table", QT_TR_NOOP("Table"), tableScore, makeView<TableView>};

}  // namespace tdscope::ui
