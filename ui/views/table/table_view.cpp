#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QFontDatabase>
#include <QHeaderView>
#include <QScrollBar>
#include <QTableView>

#include "ui/common/qt_text.h"
#include "ui/views/values_model.h"
#include "ui/views/view.h"

namespace tdscope::ui {
namespace {

std::string tabSeparated(const TablePage& page) {
  std::string text;
  for (std::size_t i = 0; i < page.cells.size(); ++i) {
    text.append(page.cells[i]).push_back((i + 1) % static_cast<std::size_t>(page.columns.size()) == 0 ? '\n' : '\t');
  }
  return text;
}

int longestValue(DType dtype) {
  const int real = partType(dtype) == DType::Float64 ? 24 : 15;
  if (!isIntegral(dtype)) return isComplex(dtype) ? 2 * real : real;
  return itemBytes(dtype) == 8 ? 20 : (itemBytes(dtype) == 4 ? 11 : 6);
}

/// Exact values, fetched a screenful at a time.
class TableView final : public View {
 public:
  explicit TableView(QWidget* parent) : View(parent), m_model(new ValuesModel(this)), m_table(new QTableView(this)) {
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
    setContent(m_table);

    auto* copy = new QAction(tr("Copy as tab-separated text"), m_table);
    copy->setObjectName("copyCells");
    copy->setShortcut(QKeySequence::Copy);
    copy->setShortcutContext(Qt::WidgetShortcut);
    m_table->addAction(copy);
    m_table->setContextMenuPolicy(Qt::ActionsContextMenu);
    connect(copy, &QAction::triggered, this, &TableView::copySelection);
    for (QScrollBar* bar : {m_table->verticalScrollBar(), m_table->horizontalScrollBar()}) {
      connect(bar, &QScrollBar::valueChanged, this, &TableView::scrolled, Qt::QueuedConnection);
      connect(bar, &QScrollBar::sliderReleased, this, &TableView::scrolled, Qt::QueuedConnection);
    }
    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& current) {
              if (current.isValid() && !m_moving) emit positionPicked(m_model->rows().begin + current.row());
            });
  }

  [[nodiscard]] bool usesCursor() const override { return true; }

 private:
  void resizeEvent(QResizeEvent* /*event*/) override { fetch(); }

  void reset() override {
    m_job.abandon();
    m_copying.abandon();
    m_model->setSubject(subject());
    if (!dataset()) return;
    const int digit = fontMetrics().horizontalAdvance('0');
    const int label = static_cast<int>(subject().columnLabel(subject().columnCount() - 1).size());
    m_table->horizontalHeader()->setDefaultSectionSize(digit * (std::max(longestValue(*subject().dtype), label) + 2));
    m_table->verticalHeader()->setFixedWidth(
        fontMetrics().horizontalAdvance(countText(subject().rows.rowAt(subject().rows.count))) + 3 * digit);
    followCursor();
    emit remarked(tr("%1 × %2 exact values.").arg(countText(subject().rows.count), countText(subject().columnCount())));
  }

  void followCursor() override {
    const QModelIndex current = m_table->currentIndex();
    if (!current.isValid() || m_model->rows().begin + current.row() != position()) {
      const QScopedValueRollback moving(m_moving, true);
      if (position() < m_model->rows().begin || position() >= m_model->rows().end) {
        m_model->centreOn(position(), m_model->columns().begin + m_model->columns().size() / 2);
      }
      const QModelIndex cell =
          m_model->index(static_cast<int>(position() - m_model->rows().begin), std::max(current.column(), 0));
      const bool inSight = m_table->viewport()->rect().contains(m_table->visualRect(cell).center());
      m_table->setCurrentIndex(cell);
      if (!inSight) m_table->scrollTo(cell, QAbstractItemView::PositionAtCenter);
    }
    fetch();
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
    if (isAtEdge(down, m_model->rows(), subject().rows.count) ||
        isAtEdge(across, m_model->columns(), subject().columnCount())) {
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
    m_job.start(
        {}, [source = dataset(), request](const Job&) { return queryTable(*source, request); },
        [this](TablePage page) {
          m_model->setPage(std::move(page));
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
        tr("Copying"), [source = dataset(), request](const Job&) { return tabSeparated(queryTable(*source, request)); },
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
};

}  // namespace

const ViewKind kTableView{"table", QT_TR_NOOP("Table"),
                          [](const Subject& subject) { return subject.readable ? 10 : 0; }, makeView<TableView>};

}  // namespace tdscope::ui
