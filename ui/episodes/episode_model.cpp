#include "ui/episodes/episode_model.h"

#include <QApplication>
#include <QPalette>
#include <QTimer>

#include "ui/common/theme.h"
#include "ui/views/wording.h"

namespace tdscope::ui {
namespace {

constexpr int kRowsOfPage = 256;
constexpr int kFixedEpisodeColumns = 7;
constexpr int kFirstAddedColumn = static_cast<int>(EpisodeModel::Field::Added);
/// Qt counts a table's pixels in an int.
constexpr std::int64_t kMostEpisodeRows = 50'000'000;

}  // namespace

EpisodeModel::~EpisodeModel() { GuiScheduler::instance().dispose(std::move(m_listed)); }

void EpisodeModel::setListed(const ListedEpisodesPtr& listed) {
  const auto count = static_cast<int>(std::min(listed->found.count, kMostEpisodeRows));
  const bool keepsColumns = m_listed && m_listed->found.columnNames == listed->found.columnNames;
  if (!keepsColumns) beginResetModel();
  if (const ListedEpisodesPtr before = std::exchange(m_listed, listed)) GuiScheduler::instance().dispose(before);
  if (!keepsColumns) {
    m_pages.clear();
    m_rowCount = count;
    endResetModel();
  } else if (count > m_rowCount) {
    beginInsertRows({}, m_rowCount, count - 1);
    m_rowCount = count;
    endInsertRows();
  } else if (m_rowCount - count > kRowsOfPage) {
    // Qt would take far longer over removing a million rows than over starting again.
    beginResetModel();
    m_rowCount = count;
    endResetModel();
  } else if (count < m_rowCount) {
    beginRemoveRows({}, count, m_rowCount - 1);
    m_rowCount = count;
    endRemoveRows();
  }
  refetch();
}

void EpisodeModel::refetch() {
  m_fetching.abandon();
  m_wantedPage.reset();
  m_hasFailed = false;
  for (auto& [number, page] : m_pages) page.isStale = true;
  emit fetched();
}

const EpisodeSummary* EpisodeModel::episodeAt(int row) const {
  const int number = row / kRowsOfPage;
  const auto page = m_pages.find(number);
  if ((page == m_pages.end() || page->second.isStale) && !m_wantedPage && !m_hasFailed && row >= 0 &&
      row < m_rowCount) {
    m_wantedPage = number;
    // It is asked from within a paint, which must not change the model.
    auto* self = const_cast<EpisodeModel*>(this);
    QTimer::singleShot(0, self, [self] {
      if (self->m_wantedPage && !self->m_fetching.isRunning()) self->fetch(*self->m_wantedPage);
    });
  }
  const auto at = static_cast<std::size_t>(row % kRowsOfPage);
  return page != m_pages.end() && at < page->second.rows.episodes.size() ? &page->second.rows.episodes[at] : nullptr;
}

void EpisodeModel::fetch(int page) {
  constexpr std::size_t kMostPages = 16;
  const Range rows = Range{0, kRowsOfPage}.shifted(std::int64_t{page} * kRowsOfPage).clippedTo({0, m_rowCount});
  m_fetching.ask(
      {}, m_listed->dataset, EpisodePageRequest{m_listed->found.list, placesIn(rows)},
      [this, page](EpisodePage found) {
        if (m_pages.size() > kMostPages)
          std::erase_if(m_pages, [&](const auto& other) { return std::abs(other.first - page) > 1; });
        m_pages[page] = {std::move(found)};
        m_wantedPage.reset();
        emit fetched();
      },
      [this](const JobFailure& failure) {
        m_hasFailed = true;
        emit failed(failure.message);
      });
}

int EpisodeModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid()
             ? 0
             : kFixedEpisodeColumns + (m_listed ? static_cast<int>(m_listed->found.columnNames.size()) : 0);
}

EpisodeModel::Field EpisodeModel::fieldOf(int column) const {
  const int added = columnCount({}) - kFixedEpisodeColumns;
  if (column < kFirstAddedColumn) return static_cast<Field>(column);
  return column < kFirstAddedColumn + added ? Field::Added : static_cast<Field>(column - added + 1);
}

std::string EpisodeModel::nameOf(int column) const {
  constexpr std::array kNames{"episode", "mark", "length", "return", "", "ending", "noted", "start"};
  if (fieldOf(column) != Field::Added) return kNames.at(static_cast<std::size_t>(fieldOf(column)));
  return m_listed->found.columnNames[static_cast<std::size_t>(column - kFirstAddedColumn)];
}

QString EpisodeModel::textOf(int row, int column) const {
  const EpisodeSummary& episode = *episodeAt(row);
  switch (fieldOf(column)) {
    case Field::Episode: return episode.name.empty() ? countText(episode.number) : shown(episode.name);
    case Field::Mark: return shown(decisionWord(episode.decision));
    case Field::Length: return countText(episode.length);
    case Field::Added: return shown(episode.describeCell(static_cast<std::size_t>(column - kFirstAddedColumn)));
    case Field::Ending: return shown(episode.describeEnding());
    case Field::Note: return shown(episode.note);
    case Field::Start: {
      const Shape& batchSize = m_listed->found.batchSize;
      if (episode.start >= elementCount(batchSize)) return {};  // it is of a list that is being replaced
      return batchSize.size() == 1 ? countText(episode.start) : shown(formatShape(unravel(episode.start, batchSize)));
    }
    case Field::Return: break;
  }
  QStringList agents;
  for (const double each :
       m_pages.at(row / kRowsOfPage).rows.agentReturnsOf(static_cast<std::size_t>(row % kRowsOfPage)))
    agents << numberText(each, 3);
  return numberText(episode.totalReturn, 6) + (agents.isEmpty() ? "" : " (" + agents.join(", ") + ")");
}

QVariant EpisodeModel::data(const QModelIndex& index, int role) const {
  const EpisodeSummary* episode = index.isValid() ? episodeAt(index.row()) : nullptr;
  if (episode == nullptr) return {};
  const Field field = fieldOf(index.column());
  const bool isDropped = episode->decision == Decision::Drop;
  switch (role) {
    case Qt::DisplayRole: return textOf(index.row(), index.column());
    case Qt::ToolTipRole: return plainToolTip(textOf(index.row(), index.column()));
    case Qt::TextAlignmentRole: return headerData(index.column(), Qt::Horizontal, role);
    case Qt::DecorationRole:
      if (field != Field::Mark || episode->decision == Decision::None) return {};
      return isDropped ? themedIcon("dropped", Tone::Bad) : themedIcon("done", Tone::Good);
    case Qt::ForegroundRole:
      if (field == Field::Return && !std::isfinite(episode->totalReturn)) return toneColour(Tone::Bad);
      return isDropped ? QApplication::palette().placeholderText() : QVariant();
    default: return {};
  }
}

QVariant EpisodeModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || section < 0 || section >= columnCount({})) return {};
  const Field field = fieldOf(section);
  const auto added = static_cast<std::size_t>(section - kFirstAddedColumn);
  if (role == Qt::TextAlignmentRole) {
    const auto* sample = m_pages.empty() || m_pages.begin()->second.rows.episodes.empty()
                             ? nullptr
                             : &m_pages.begin()->second.rows.episodes.front().cells;
    const bool isText =
        field == Field::Added
            ? sample != nullptr && added < sample->size() && (*sample)[added].as<std::string>() != nullptr
            : field == Field::Episode || field == Field::Mark || field == Field::Ending || field == Field::Note;
    return QVariant::fromValue((isText ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
  }
  if (role == Qt::ToolTipRole && field == Field::Added && added < m_listed->query.columns.size())
    return plainToolTip(shown(m_listed->query.columns[added]));
  if (role != Qt::DisplayRole) return {};
  if (field == Field::Added) return shown(nameOf(section));
  return QStringList{tr("Episode"), tr("Mark"), tr("Length"), tr("Return"), {}, tr("Ending"), tr("Note"), tr("Start")}
      [static_cast<int>(field)];
}

}  // namespace tdscope::ui
