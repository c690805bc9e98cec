#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>
#include <QTimer>
#include <QTreeView>

#include "ui/common/theme.h"
#include "ui/views/overview/overview_model.h"
#include "ui/views/view.h"

namespace tdscope::ui {
namespace {

/// Gives cells room to breathe, and draws each leaf's share of the bytes and its histogram.
class OverviewDelegate final : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    QStyledItemDelegate::paint(painter, option, index);
    const auto& model = *static_cast<const OverviewModel*>(index.model());
    const LeafSummary& row = model.at(index);
    const QColor ink =
        option.state.testFlag(QStyle::State_Selected) ? option.palette.highlightedText().color() : seriesColour(0);
    if (index.column() == OverviewModel::SizeColumn && row.byteSize > 0) {
      QRectF track = option.rect.adjusted(10, option.rect.height() - 6, -3, -3);
      painter->fillRect(track, withAlpha(ink, 0.15F));
      track.setWidth(std::max(track.width() * model.shareOf(row), 1.0));
      painter->fillRect(track, ink);
    }
    if (index.column() != OverviewModel::HistogramColumn || !row.distribution ||
        row.distribution->histogram.counts.empty())
      return;
    const std::vector<std::int64_t>& counts = row.distribution->histogram.counts;
    const QRect area = option.rect.adjusted(14, 5, -10, -4);
    const int pitch = std::clamp(area.width() / static_cast<int>(counts.size()), 2, 14);
    int left = area.left();
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
      const int height = static_cast<int>(std::ceil(row.distribution->histogram.sketchHeight(bin) * area.height()));
      painter->fillRect(QRect(std::exchange(left, left + pitch), area.bottom() + 1 - height, pitch - 1, height)
                            .intersected(option.rect),
                        withAlpha(ink, 0.85F));
    }
  }

  [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    const int longest = option.fontMetrics.averageCharWidth() * 40;
    const int width = index.column() == OverviewModel::HistogramColumn
                          ? 90
                          : std::min(QStyledItemDelegate::sizeHint(option, index).width() + 8, longest);
    return {width, option.fontMetrics.height() * 2 + 2};
  }
};

class OverviewView final : public View {
 public:
  OverviewView(Workspace& workspace, QWidget* parent)
      : View(workspace, parent), m_model(new OverviewModel(this)), m_list(makeListView("overviewList", m_model, this)) {
    m_list->setFrameShape(QFrame::NoFrame);
    m_list->setAlternatingRowColors(true);
    m_list->setItemDelegate(new OverviewDelegate(m_list));
    m_list->header()->setSortIndicator(-1, Qt::AscendingOrder);
    m_list->setSortingEnabled(true);
    m_list->header()->setSectionResizeMode(QHeaderView::Interactive);
    setContent(m_list, tr("Overview"));
    connect(m_list, &QTreeView::activated, this, [this](const QModelIndex& index) {
      emit keyPicked(joinKeys(subject().selection.key, m_model->at(index).key));
    });
    m_timer.setInterval(100);
    connect(&m_timer, &QTimer::timeout, this, &OverviewView::showScanned);
  }

  [[nodiscard]] Exportable exportable() const override {
    return exportableOf(progress() == Progress::Complete ? m_model->sheet() : nullptr,
                        reproduce(*dataset(), ProfileRequest{subject().selection}));
  }

 private:
  void reset() override {
    m_job.abandon();
    m_timer.stop();
    m_model->setRows({});
    if (!dataset()) return;
    emit remarked(tr("Rows fill in as their leaves are scanned."));
    m_job.ask(
        tr("Scanning"), dataset(), LeafListRequest{subject().selection},
        [this](LeafList list) { scan(std::move(list)); }, [this](const JobFailure& failure) { fail(failure); });
  }

  void scan(LeafList list) {
    constexpr std::size_t kSparklineBins = 32;
    const auto take = [this](std::vector<ScannedLeaf> scanned, bool isDraft) {
      m_model->update(std::move(scanned));
      if (isDraft) return;
      finish(m_model->rowCount({}) == 0
                 ? tr("This dict has no entries.")
                 : tr("Double-click a row to open it. The bar under a size is its share of the bytes."));
    };
    m_job.askWithDrafts(tr("Scanning"), dataset(),
                        LeafScanRequest{.selection = list.selection, .mostBins = kSparklineBins}, take,
                        [this](const JobFailure& failure) { fail(failure); });
    m_model->setRows(std::move(list.leaves));
    sortAgain();
    fitColumns(OverviewModel::KeyColumn);
    m_timer.start();
    setProgress(Progress::Partial);
  }

  void fail(const JobFailure& failure) {
    finish(failure.cancelled ? tr("The scan was cancelled; some rows are not filled in.") : failure.message);
  }

  void showScanned() {
    m_list->viewport()->update();
    fitColumns(OverviewModel::MinColumn);
  }

  void fitColumns(int first) {
    for (int column = first; column < OverviewModel::HistogramColumn; ++column) m_list->resizeColumnToContents(column);
    // Long keys give way, so that the histograms stay in sight.
    if (first == OverviewModel::KeyColumn) m_keyWidth = m_list->columnWidth(OverviewModel::KeyColumn);
    int room = m_list->viewport()->width() -
               m_list->sizeHintForIndex(m_model->index(0, OverviewModel::HistogramColumn)).width() - 16;
    for (int column = OverviewModel::ShapeColumn; column < OverviewModel::HistogramColumn; ++column)
      room -= m_list->columnWidth(column);
    m_list->setColumnWidth(OverviewModel::KeyColumn,
                           std::min(m_keyWidth, std::max(room, 24 * fontMetrics().averageCharWidth())));
  }

  void sortAgain() {
    const QHeaderView& header = *m_list->header();
    if (header.sortIndicatorSection() >= 0) m_model->sort(header.sortIndicatorSection(), header.sortIndicatorOrder());
  }

  void finish(const QString& remark) {
    m_timer.stop();
    showScanned();
    if (m_list->header()->sortIndicatorSection() >= OverviewModel::MinColumn) sortAgain();
    emit remarked(remark);
    setProgress(Progress::Complete);
  }

  OverviewModel* m_model;
  QTreeView* m_list;
  int m_keyWidth = 0;  // that would fit them
  QTimer m_timer{this};
  LatestJob m_job{Lane::Scan};
};

}  // namespace

const ViewKind kOverviewView{"overview", QT_TR_NOOP("Overview"),
                             [](const Subject& subject) { return subject.isDict() ? 100 : 0; }, makeView<OverviewView>};

}  // namespace tdscope::ui
