#include "ui/state/workspace.h"

#include "core/base/error.h"
#include "core/vocabulary/requests/entries.h"
#include "ui/common/qt_text.h"
#include "ui/state/episode_index.h"

namespace tdscope::ui {

namespace {

/// True if the two differ in options that only add to the tree, and in nothing that their facts show.
bool onlyAddsToTree(const OpenDataset& before, const OpenDataset& after) {
  OpenOptions options = after.options;
  options.names = before.options.names;
  if (std::ranges::mismatch(before.options.derived, options.derived).in1 == before.options.derived.end())
    options.derived = before.options.derived;
  return after.options != before.options && options == before.options && after.rows == before.rows &&
         after.batchSize == before.batchSize;
}

}  // namespace

QString Focus::title() const {
  QString text = dataset ? shown(dataset->name) : QString();
  for (const std::string& name : subject.selection.key) text += " / " + shown(name);
  return text;
}

Workspace::~Workspace() {
  m_focus = {};
  for (Open& open : m_open) {
    for (OpenDatasetPtr* held : {&open.dataset, &open.offered}) GuiScheduler::instance().dispose(std::move(*held));
  }
}

int Workspace::placeOf(int id) const {
  const auto found = std::ranges::find(m_open, id, &Open::id);
  return found != m_open.end() ? static_cast<int>(found - m_open.begin()) : -1;
}

int Workspace::placeOf(const OpenDatasetPtr& dataset) const {
  const auto found = std::ranges::find_if(m_open, [&](const Open& open) { return open.dataset == dataset; });
  return found != m_open.end() ? static_cast<int>(found - m_open.begin()) : -1;
}

int Workspace::placeOfLent() const {
  const auto found = std::ranges::find_if(m_open, [](const Open& open) { return open.dataset->isShared; });
  return found != m_open.end() ? static_cast<int>(found - m_open.begin()) : -1;
}

QString Workspace::nameOf(const OpenDataset& dataset) const {
  std::size_t start = std::string::npos;
  for (const Open& open : m_open) {
    const OpenDataset& other = *open.dataset;
    if (!other.sharesMachineWith(dataset) || other.name != dataset.name || other.path == dataset.path ||
        dataset.path.empty())
      continue;
    const auto differs =
        std::mismatch(dataset.path.rbegin(), dataset.path.rend(), other.path.rbegin(), other.path.rend());
    // npos, where there is no slash before the difference, wraps to 0.
    start = std::min(start, std::string(dataset.path.begin(), differs.first.base()).rfind('/') + 1);
  }
  const std::string host = dataset.isRemote() ? dataset.service()->remote()->host.name + ":" : "";
  return shown(host) + shown(start == std::string::npos ? dataset.name : dataset.path.substr(start));
}

void Workspace::add(OpenDatasetPtr dataset, const Key& key) {
  const std::string& path = dataset->path;
  int place = path.empty() ? count() : 0;
  if (dataset->isShared && placeOfLent() >= 0) place = placeOfLent();
  while (place < count() && (this->dataset(place)->path != path || !this->dataset(place)->sharesMachineWith(*dataset)))
    ++place;
  // A move's result owns its shared memory, which a snapshot opened from the same path would not keep alive.
  if (place < count() && this->dataset(place)->isTemporary) return select(place, key);
  Open open = place < count() ? take(place) : Open{.id = m_nextId++};
  if (open.dataset && !onlyAddsToTree(*open.dataset, *dataset)) ++open.revision;
  if (open.dataset) GuiScheduler::instance().dispose(std::move(open.dataset));
  open.dataset = std::move(dataset);
  m_open.insert(m_open.begin() + place, std::move(open));
  if (m_current >= place) ++m_current;
  emit datasetAdded(place);
  select(place, key);
}

void Workspace::refresh(int place, OpenDatasetPtr dataset) {
  const Key key =
      place == m_current ? dataset->catalog().keyOf(dataset->catalog().nearest(m_selection.key)) : m_selection.key;
  Open& open = m_open[static_cast<std::size_t>(place)];
  if (place == m_current) keepEpisodeInPlace(*open.dataset, *dataset);
  if (open.offered != dataset) ++open.revision;
  if (open.offered) GuiScheduler::instance().dispose(std::exchange(open.offered, nullptr));
  GuiScheduler::instance().dispose(std::exchange(open.dataset, std::move(dataset)));
  emit datasetRefreshed(place);
  if (std::exchange(m_selection.key, key) != key) emit selectionChanged();
  refocus(false);  // for another dataset too, which a pin or a line may draw
}

/// Each write to a ring would otherwise slide another episode under the one being watched.
void Workspace::keepEpisodeInPlace(const OpenDataset& before, const OpenDataset& after) {
  const std::int64_t dropped = rowsLostBetween(before, after);
  if (m_episode.empty() || dropped == 0) return;
  const std::string moved = afterWriting(m_episode, before, after);
  if (isOfEpisode(m_selection.index, m_episode))
    m_selection.index = moved.empty() ? "" : moved + m_selection.index.substr(m_episode.size());
  m_episode = moved;
  std::int64_t& row = m_open[static_cast<std::size_t>(m_current)].row;
  if (after.options.rowChoice.oldestFirst) row = std::max<std::int64_t>(row - dropped, 0);
}

void Workspace::offer(int place, OpenDatasetPtr dataset) {
  Open& open = m_open[static_cast<std::size_t>(place)];
  if (open.offered) GuiScheduler::instance().dispose(std::move(open.offered));
  open.offered = std::move(dataset);
  ++open.revision;
  emit snapshotOffered(place);
}

void Workspace::catchUp(int place) {
  if (const OpenDatasetPtr offered = m_open[static_cast<std::size_t>(place)].offered) refresh(place, offered);
}

const OpenDatasetPtr& Workspace::newest(int place) const {
  const Open& open = m_open[static_cast<std::size_t>(place)];
  return open.offered ? open.offered : open.dataset;
}

void Workspace::close(int place) {
  GuiScheduler::instance().dispose(std::move(take(place).dataset));
  if (m_current >= 0) return;
  m_selection.index.clear();
  m_episode.clear();
  if (count() > 0) return select(std::min(place, count() - 1), {});
  m_selection.key.clear();
  emit selectionChanged();
}

Workspace::Open Workspace::take(int place) {
  Open open = std::move(m_open[static_cast<std::size_t>(place)]);
  m_open.erase(m_open.begin() + place);
  if (open.offered) GuiScheduler::instance().dispose(std::exchange(open.offered, nullptr));
  if (m_current == place) m_describing.abandon();
  m_current = m_current == place ? -1 : m_current - (m_current > place ? 1 : 0);
  // The focus may still be of an earlier snapshot, so it is known by its id.
  if (m_focus.dataset && m_focusedId == open.id) {
    m_focus = {};
    emit focusChanged();
  }
  emit datasetRemoved(place);
  return open;
}

void Workspace::select(int place, const Key& key, const std::optional<std::string>& index) {
  const Key existing = dataset(place)->catalog().keyOf(dataset(place)->catalog().nearest(key));
  if (place == m_current && existing == m_selection.key && !index) return;
  if (m_current >= 0 && place != m_current) m_selection.index.clear();
  if (index) m_selection.index = *index;
  if ((m_current >= 0 && place != m_current) || (index && !isOfEpisode(*index, m_episode))) m_episode.clear();
  if (!index && !m_episode.empty() && dataset(place)->followsRows(existing))
    m_selection.index = withEpisode(m_selection.index, m_episode, *dataset(place)->catalog().find(existing));
  m_current = place;
  m_selection.key = existing;
  m_looseRow = 0;
  emit selectionChanged();
  refocus(true);
}

void Workspace::setIndex(const std::string& index) {
  if (std::exchange(m_selection.index, index) == index) return;
  if (!isOfEpisode(index, m_episode)) m_episode.clear();
  refocus(false);
}

void Workspace::watchEpisode(const Key& key, const std::string& index, std::int64_t firstRow) {
  m_selection.index =
      withEpisode(key == m_selection.key ? m_selection.index : "", index, *dataset(m_current)->catalog().find(key));
  m_selection.key = key;
  m_episode = index;
  m_looseRow = 0;
  emit selectionChanged();
  refocus(true);
  setRow(firstRow);
}

void Workspace::chooseRows(RowChoice choice) {
  if (m_current < 0) return;
  m_choosingRows.start(
      {},
      [source = newest(m_current), choice](const Job& job) {
        return std::make_shared<const OpenDataset>(source->service(), source->ask(ChooseRowsRequest{choice}, job), job);
      },
      [this, id = idOf(m_current)](OpenDatasetPtr chosen) {
        const int place = placeOf(id);
        if (place < 0) return;
        Open& open = m_open[static_cast<std::size_t>(place)];
        open.row = chosen->numbering().ageOf(open.dataset->numbering().storedRow(open.row));
        open.marks = {};
        if (place == m_current && isOfEpisode(m_selection.index, std::exchange(m_episode, {})))
          m_selection.index.clear();
        refresh(place, std::move(chosen));
      },
      [this](const JobFailure& failure) { emit indexChecked(failure.message); });
}

void Workspace::setComplexPart(ComplexPart part) {
  if (std::exchange(m_selection.part, part) != part) refocus(false);
}

void Workspace::refocus(bool mayDropIndex) {
  if (m_current < 0) return;
  struct Described {
    Subject subject;
    QString indexError;
  };
  m_describing.start(
      {},
      [source = dataset(m_current), selection = m_selection,
       episode = mayDropIndex ? m_episode : ""](const Job& job) -> Described {
        try {
          return {source->ask(DescribeRequest{selection}, job)};
        } catch (const Error& error) {
          Selection whole = selection;
          whole.index = source->followsRows(selection.key) && episode != selection.index ? episode : "";
          return {source->ask(DescribeRequest{whole}, job), shown(error.what())};
        }
      },
      [this, mayDropIndex](Described described) {
        const OpenDatasetPtr& source = dataset(m_current);
        const Selection& showing = m_focus.subject.selection;
        const bool sameNode =
            m_focus.dataset == source && showing.key == m_selection.key && showing.part == m_selection.part;
        if (mayDropIndex) m_selection.index = described.subject.selection.index;
        emit indexChecked(mayDropIndex ? QString() : described.indexError);
        if (sameNode && !mayDropIndex && !described.indexError.isEmpty()) return;
        m_focus = {source, std::move(described.subject)};
        m_focusedId = idOf(m_current);
        emit focusChanged();
      },
      [this](const JobFailure& failure) { emit indexChecked(failure.message); });
}

std::int64_t Workspace::position(const RowAxis& rows) const {
  return rows.positionOf(rows.linked && m_current >= 0 ? m_open[static_cast<std::size_t>(m_current)].row : m_looseRow);
}

void Workspace::setPosition(const RowAxis& rows, std::int64_t position) {
  if (m_current < 0 || rows.count == 0) return;
  const std::int64_t wanted = rows.rowAt(std::clamp<std::int64_t>(position, 0, rows.count - 1));
  std::int64_t& row = rows.linked ? m_open[static_cast<std::size_t>(m_current)].row : m_looseRow;
  if (std::exchange(row, wanted) != wanted) emit cursorMoved();
}

void Workspace::setPlaybackSpeed(int speed) {
  if (std::exchange(m_playbackSpeed, speed) != speed) emit cursorMoved();
}

void Workspace::setRow(std::int64_t row) {
  m_open[static_cast<std::size_t>(m_current)].row = row;
  emit cursorMoved();
}

void Workspace::goToValue(const Key& key, const Shape& index) {
  const OpenDatasetPtr source = dataset(m_current);
  const CatalogEntry* entry = source->catalog().find(key);
  const bool isOneColumn = entry != nullptr && entry->kind == NodeKind::Tensor && !entry->shape.empty() &&
                           elementCount(entry->shape) <= entry->shape.front();
  std::string column;
  if (index.size() > 1 && !isOneColumn) {
    column = ":";
    for (std::size_t i = 1; i < index.size(); ++i) column += ", " + std::to_string(index[i]);
  }
  select(m_current, key, column);
  if (index.empty() || entry == nullptr) return;
  if (entry->followsRows) {
    setRow(index[0]);
  } else {
    m_looseRow = index[0];
    emit cursorMoved();
  }
}

void Workspace::setMarks(int place, Mark mark, MarkedRows rows) {
  m_open[static_cast<std::size_t>(place)].marks[static_cast<std::size_t>(mark)] = std::move(rows);
  emit marksChanged();
}

}  // namespace tdscope::ui
