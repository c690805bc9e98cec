#include <QHeaderView>
#include <QPainter>
#include <QTreeView>

#include "core/vocabulary/pixel_layout.h"
#include "core/vocabulary/requests/summaries.h"
#include "core/vocabulary/statistics_text.h"
#include "core/vocabulary/value_range.h"
#include "ui/common/item_views.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"
#include "ui/views/view.h"
#include "ui/views/wording.h"

namespace tdscope::ui {
namespace {

class ChannelsModel final : public TitledTableModel {
 public:
  static constexpr int kNotFiniteColumn = 6;
  static constexpr int kSpreadColumn = 7;

  explicit ChannelsModel(QObject* parent)
      : TitledTableModel(
            {tr("Index"), tr("Min"), tr("Max"), tr("Mean"), tr("Std"), tr("Zeros"), tr("Not finite"), tr("    Spread")},
            parent) {}

  void setChannels(std::vector<Statistics> channels, std::vector<std::string> names = {}) {
    // A reset would scroll the list back to its top.
    const bool keepsRows = !channels.empty() && channels.size() == m_channels.size();
    if (!keepsRows) beginResetModel();
    m_names = std::move(names);
    m_channels = std::move(channels);
    std::vector<double> ends;
    for (const Statistics& stats : m_channels) {
      if (stats.finite) ends.insert(ends.end(), {toDouble(stats.finite->min), toDouble(stats.finite->max)});
    }
    m_scale = usualRange(std::move(ends)).value_or(ValueRange());
    if (!keepsRows) return endResetModel();
    emit dataChanged(index(0, 0), index(rowCount({}) - 1, kSpreadColumn));
  }
  [[nodiscard]] const Statistics& at(const QModelIndex& index) const {
    return m_channels[static_cast<std::size_t>(index.row())];
  }
  /// Where a value lies among those of all channels, from 0 to 1.
  [[nodiscard]] double shareOf(double value) const { return m_scale.shareOf(value); }

  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
    if (!index.isValid()) return {};
    const Statistics& stats = at(index);
    if (role == Qt::TextAlignmentRole) return alignmentOf(index.column());
    if (role == Qt::ForegroundRole && index.column() == kNotFiniteColumn)
      return toneColour(stats.nan + stats.inf > 0 ? Tone::Bad : Tone::Neutral);
    if (role != Qt::DisplayRole) return {};
    const auto row = static_cast<std::size_t>(index.row());
    if (index.column() == 0 && row < m_names.size()) return shown(m_names[row]);
    const auto [min, max, mean, spread] = finiteTexts(stats, 4);
    return QStringList{
        countText(index.row()),         shown(min), shown(max), shown(mean), shown(spread), countText(stats.zeros),
        shown(describeNotFinite(stats))}
        .value(index.column());
  }

 private:
  [[nodiscard]] std::size_t size() const override { return m_channels.size(); }
  [[nodiscard]] bool isNumeric(int column) const override { return column != kSpreadColumn; }

  std::vector<Statistics> m_channels;
  std::vector<std::string> m_names;
  ValueRange m_scale;
};

/// A line from min to max, with a box of one standard deviation each side of the mean, on a scale that all share.
class SpreadDelegate final : public RoomyDelegate {
 public:
  using RoomyDelegate::RoomyDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    RoomyDelegate::paint(painter, option, index);
    const auto& model = *static_cast<const ChannelsModel*>(index.model());
    const auto& finite = model.at(index).finite;
    if (!finite) return;
    const QRectF area = option.rect.adjusted(16, 0, -12, 0);
    const QColor ink =
        option.state.testFlag(QStyle::State_Selected) ? option.palette.highlightedText().color() : seriesColour(0);
    const auto bar = [&](double low, double high, double height, float alpha) {
      const double left = area.left() + model.shareOf(std::max(low, toDouble(finite->min))) * area.width();
      const double right = area.left() + model.shareOf(std::min(high, toDouble(finite->max))) * area.width();
      painter->fillRect(QRectF(left - 1, area.center().y() - height / 2, right - left + 2, height),
                        withAlpha(ink, alpha));
    };
    bar(toDouble(finite->min), toDouble(finite->max), 2, 0.7F);
    bar(finite->mean - finite->std, finite->mean + finite->std, 10, 0.4F);
    bar(finite->mean, finite->mean, 14, 1);
  }
};

/// Statistics for each position along one axis: a channel, an agent, an environment.
class ChannelsView final : public View {
 public:
  ChannelsView(Workspace& workspace, QWidget* parent) : View(workspace, parent), m_model(new ChannelsModel(this)) {
    options().addChoice("axis", tr("For each position along"), true);
    QTreeView* list = makeListView("channelList", m_model, this);
    list->setFrameShape(QFrame::NoFrame);
    list->setAlternatingRowColors(true);
    list->setItemDelegateForColumn(ChannelsModel::kSpreadColumn, new SpreadDelegate(list));
    setContent(list, tr("Statistics of each channel"));
  }

 private:
  void reset() override {
    m_job.abandon();
    if (!isRefreshing()) m_model->setChannels({});
    if (!dataset()) return;
    const Shape& shape = subject().shape;
    QList<OptionBar::Choice> axes;
    QString last;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      axes.append(
          {QString::number(axis), QStringLiteral("%1 (%2)").arg(axisTitle(subject(), axis), countText(shape[axis]))});
      if (shape[axis] > 1) last = axes.back().value;
    }
    const bool planar = looksLikePictures(shape, *subject().dtype, subject().featureRank) &&
                        guessLayout(shape, subject().featureRank) == PixelLayout::ChannelsFirst;
    options().setChoices("axis", axes, planar ? QString::number(shape.size() - 3) : last);
    const std::size_t axis = options().choice("axis").toUInt();
    askWithDrafts(
        m_job, tr("Statistics"), ChannelsRequest{subject().selection, axis},
        [this, axis, count = shape[axis]](std::vector<Statistics> channels, bool isDraft) {
          const std::vector<AxisLabel>& labels = subject().labels.shown;
          m_model->setChannels(std::move(channels),
                               axis < labels.size() ? labels[axis].positions : std::vector<std::string>());
          const QString cut =
              tr("The first %1 of %2; choose others with an index.").arg(countText(kMostChannels), countText(count));
          emit remarked(
              isDraft ? tr("Of the first rows, while every value is read…")
                      : (count > kMostChannels ? cut : tr("The spread is min to max, with the mean ± one std boxed.")));
          setProgress(isDraft ? Progress::Partial : Progress::Complete);
        });
  }

  ChannelsModel* m_model;
  LatestJob m_job;
};

int channelsScore(const Subject& subject) { return subject.readable && subject.columnCount() > 1 ? 1 : 0; }

}  // namespace

const ViewKind kChannelsView{"channels", QT_TR_NOOP("Channels"), channelsScore, makeView<ChannelsView>};

}  // namespace tdscope::ui
