#include <QHeaderView>
#include <QPainter>
#include <QTreeView>

#include "core/base/error.h"
#include "core/base/typed_numbers.h"
#include "core/operations/questions.h"
#include "core/vocabulary/requests/summaries.h"
#include "core/vocabulary/results/pixel_layout.h"
#include "core/vocabulary/results/statistics_text.h"
#include "core/vocabulary/results/value_range.h"
#include "ui/common/expression_edit.h"
#include "ui/common/item_views.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"
#include "ui/views/view.h"
#include "ui/views/wording.h"

namespace tdscope::ui {
namespace {

class ChannelsModel final : public TitledTableModel {
 public:
  explicit ChannelsModel(QObject* parent) : TitledTableModel(titlesWith({}), parent) {}

  [[nodiscard]] int spreadColumn() const { return columnCount({}) - 1; }

  void setChannels(std::vector<Profile> channels, std::vector<std::string> names = {},
                   std::vector<double> fractions = {}) {
    // A reset would scroll the list back to its top.
    const bool keepsRows = !channels.empty() && channels.size() == m_channels.size() && fractions == m_fractions;
    if (!keepsRows) beginResetModel();
    m_fractions = std::move(fractions);
    setTitles(titlesWith(m_fractions));
    m_names = std::move(names);
    m_channels = std::move(channels);
    std::vector<double> ends;
    for (const auto& [stats, quantiles] : m_channels) {
      if (stats.finite) ends.insert(ends.end(), {toDouble(stats.finite->min), toDouble(stats.finite->max)});
    }
    m_scale = usualRange(std::move(ends)).value_or(ValueRange());
    if (!keepsRows) return endResetModel();
    emit dataChanged(index(0, 0), index(rowCount({}) - 1, spreadColumn()));
  }
  [[nodiscard]] const Statistics& at(const QModelIndex& index) const {
    return m_channels[static_cast<std::size_t>(index.row())].statistics;
  }
  [[nodiscard]] const std::vector<Profile>& channels() const { return m_channels; }
  /// Where a value lies among those of all channels, from 0 to 1.
  [[nodiscard]] double shareOf(double value) const { return m_scale.shareOf(value); }

  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
    if (!index.isValid()) return {};
    const Statistics& stats = at(index);
    if (role == Qt::TextAlignmentRole) return alignmentOf(index.column());
    if (role == Qt::ForegroundRole && index.column() == spreadColumn() - 1)
      return toneColour(stats.nan + stats.inf > 0 ? Tone::Bad : Tone::Neutral);
    if (role != Qt::DisplayRole) return {};
    const auto row = static_cast<std::size_t>(index.row());
    QStringList texts{row < m_names.size() ? shown(m_names[row]) : countText(index.row())};
    for (const std::string& text : finiteTexts(stats, 4)) texts << shown(text);
    const std::vector<double>& quantiles = m_channels[row].quantiles;
    for (std::size_t i = 0; i < m_fractions.size(); ++i)
      texts << (i < quantiles.size() ? numberText(quantiles[i], 4) : "–");
    return (texts << countText(stats.zeros) << shown(describeNotFinite(stats))).value(index.column());
  }

 private:
  static QStringList titlesWith(const std::vector<double>& fractions) {
    QStringList titles{tr("Index"), tr("Min"), tr("Max"), tr("Mean"), tr("Std")};
    for (const double fraction : fractions) titles << numberText(100 * fraction) + "%";
    return titles << tr("Zeros") << tr("Not finite") << tr("    Spread");
  }

  [[nodiscard]] std::size_t size() const override { return m_channels.size(); }
  [[nodiscard]] bool isNumeric(int column) const override { return column != spreadColumn(); }

  std::vector<Profile> m_channels;
  std::vector<double> m_fractions;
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
    if (!finite || index.column() != model.spreadColumn()) return;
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
  ChannelsView(Workspace& workspace, QWidget* parent)
      : View(workspace, parent), m_model(new ChannelsModel(this)), m_mask(makeMaskEdit(this)) {
    options().addChoice("axis", tr("For each position along"), true);
    auto* quantiles = new QLineEdit;
    quantiles->setPlaceholderText("0.01, 0.99");
    options().addField("quantiles", tr("Quantiles"), quantiles, 16);
    options().addField("mask", tr("Mask"), m_mask, 16);
    QTreeView* list = makeListView("channelList", m_model, this);
    list->setFrameShape(QFrame::NoFrame);
    list->setAlternatingRowColors(true);
    list->setItemDelegate(new SpreadDelegate(list));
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
    m_mask->offerKeysOf(dataset());
    try {
      ask(request());
    } catch (const Error& error) {
      blameOptions([this] { m_model->setChannels({}); })({shown(error.what())});
    }
  }

  /// Throws Error for quantiles that are no numbers.
  [[nodiscard]] ProfileRequest request() const {
    return {subject().selection,
            {options().choice("axis").toUInt(), parseAmounts(options().text("quantiles"), "a quantile"),
             options().text("mask")},
            true};
  }

  [[nodiscard]] std::vector<std::string> names() const {
    const std::size_t axis = options().choice("axis").toUInt();
    return axis < subject().labels.shown.size() ? subject().labels.shown[axis].positions : std::vector<std::string>();
  }

  void ask(const ProfileRequest& whole) {
    const QString spread = tr("The spread is min to max, with the mean ± one std boxed.");
    if (!whole.options.quantiles.empty() || !whole.options.mask.empty()) {
      return m_job.start(
          tr("Statistics"), [source = dataset(), whole](const Job& job) { return channelsOf(*source, whole, job); },
          [this, spread, fractions = whole.options.quantiles](std::vector<Profile> channels) {
            m_model->setChannels(std::move(channels), names(), fractions);
            emit remarked(fractions.empty() ? spread : tr("Quantiles are exact. ") + spread);
            setProgress(Progress::Complete);
          },
          blameOptions([this] { m_model->setChannels({}); }));
    }
    const auto axis = static_cast<std::size_t>(*whole.options.axis);
    askWithDrafts(
        m_job, tr("Statistics"), ChannelsRequest{subject().selection, axis},
        [this, spread, count = subject().shape[axis]](const std::vector<Statistics>& found, bool isDraft) {
          std::vector<Profile> channels;
          for (const Statistics& stats : found) channels.push_back({stats});
          m_model->setChannels(std::move(channels), names());
          const QString cut =
              tr("The first %1 of %2; choose others with an index.").arg(countText(kMostChannels), countText(count));
          emit remarked(isDraft ? tr("Of the first rows, while every value is read…")
                                : (count > kMostChannels ? cut : spread));
          setProgress(isDraft ? Progress::Partial : Progress::Complete);
        });
  }

  static std::vector<Profile> channelsOf(const Snapshot& source, const ProfileRequest& whole, const Job& job) {
    LeafProfile leaf = source.ask(whole, job).at(0);
    if (!leaf.error.empty()) throw Error(ErrorKind::Io, leaf.error);
    return std::move(leaf.channels);
  }

  [[nodiscard]] Exportable exportable() const override {
    if (progress() != Progress::Complete || m_model->channels().empty()) return View::exportable();
    const ProfileRequest whole = request();
    const bool isCut = std::ssize(m_model->channels()) < subject().shape[static_cast<std::size_t>(*whole.options.axis)];
    const auto sheet = [source = dataset(), whole, isCut, listed = m_model->channels(),
                        called = names()](const Job& job) {
      const std::vector<Profile> channels = isCut ? channelsOf(*source, whole, job) : listed;
      Table all({}, channels.size());
      all.add("channel", [&](std::size_t i) { return i < called.size() ? Json(called[i]) : Json(i); });
      addProfileColumns(
          all, [&](std::size_t i) { return &channels[i]; }, whole.options.quantiles);
      return all.sheet();
    };
    return exportableOf(sheet, reproduce(*dataset(), whole));
  }

  ChannelsModel* m_model;
  ExpressionEdit* m_mask;
  LatestJob m_job;
};

int channelsScore(const Subject& subject) { return subject.readable && subject.columnCount() > 1 ? 1 : 0; }

}  // namespace

const ViewKind kChannelsView{"channels", QT_TR_NOOP("Channels"), channelsScore, makeView<ChannelsView>};

}  // namespace tdscope::ui
