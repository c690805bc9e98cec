#include "ui/state/workspace.h"

#include "core/base/error.h"
#include "ui/common/qt_text.h"

namespace tdscope::ui {

QString Focus::title() const {
  QString text = dataset ? shown(dataset->name) : QString();
  for (const std::string& name : subject.selection.key) text += " / " + shown(name);
  return text;
}

Workspace::~Workspace() {
  m_focus = {};
  for (Open& open : m_open) Scheduler::instance().dispose(std::move(open.outline));
}

int Workspace::placeOf(int id) const {
  const auto found = std::ranges::find(m_open, id, &Open::id);
  return found != m_open.end() ? static_cast<int>(found - m_open.begin()) : -1;
}

int Workspace::placeOf(const DatasetPtr& dataset) const {
  const auto found = std::ranges::find_if(m_open, [&](const Open& open) { return open.outline->dataset == dataset; });
  return found != m_open.end() ? static_cast<int>(found - m_open.begin()) : -1;
}

QString Workspace::nameOf(const Dataset& dataset) const {
  std::size_t start = std::string::npos;
  for (const Open& open : m_open) {
    const Dataset& other = *open.outline->dataset;
    if (other.name != dataset.name || other.path == dataset.path || dataset.path.empty()) continue;
    const auto differs =
        std::mismatch(dataset.path.rbegin(), dataset.path.rend(), other.path.rbegin(), other.path.rend());
    // npos, where there is no slash before the difference, wraps to 0.
    start = std::min(start, std::string(dataset.path.begin(), differs.first.base()).rfind('/') + 1);
  }
  return shown(start == std::string::npos ? dataset.name : dataset.path.substr(start));
}

void Workspace::add(OutlinePtr outline, const Key& key) {
  const std::string& path = outline->dataset->path;
  int place = path.empty() ? count() : 0;
  while (place < count() && this->outline(place)->dataset->path != path) ++place;
  // A move's result owns its shared memory, which a snapshot opened from the same path would not keep alive.
  if (place < count() && this->outline(place)->dataset->isTemporary) return select(place, key);
  Open open = place < count() ? take(place) : Open{.id = m_nextId++};
  if (open.outline) Scheduler::instance().dispose(std::move(open.outline));
  open.outline = std::move(outline);
  m_open.insert(m_open.begin() + place, std::move(open));
  if (m_current >= place) ++m_current;
  emit datasetAdded(place);
  select(place, key);
}

void Workspace::refresh(OutlinePtr outline) {
  const Key key = outline->keyOf(outline->find(m_selection.key));
  Scheduler::instance().dispose(std::exchange(m_open[static_cast<std::size_t>(m_current)].outline, std::move(outline)));
  emit datasetRefreshed(m_current);
  if (std::exchange(m_selection.key, key) != key) emit selectionChanged();
  refocus(false);
}

void Workspace::close(int place) {
  Scheduler::instance().dispose(std::move(take(place).outline));
  if (m_current >= 0) return;
  m_selection.index.clear();
  if (count() > 0) return select(std::min(place, count() - 1), {});
  m_selection.key.clear();
  emit selectionChanged();
}

Workspace::Open Workspace::take(int place) {
  Open open = std::move(m_open[static_cast<std::size_t>(place)]);
  m_open.erase(m_open.begin() + place);
  if (m_current == place) m_describing.abandon();
  m_current = m_current == place ? -1 : m_current - (m_current > place ? 1 : 0);
  if (m_focus.dataset == open.outline->dataset) {
    m_focus = {};
    emit focusChanged();
  }
  emit datasetRemoved(place);
  return open;
}

void Workspace::select(int place, const Key& key, const std::optional<std::string>& index) {
  const Key existing = outline(place)->keyOf(outline(place)->find(key));
  if (place == m_current && existing == m_selection.key && !index) return;
  if (m_current >= 0 && place != m_current) m_selection.index.clear();
  if (index) m_selection.index = *index;
  m_current = place;
  m_selection.key = existing;
  m_looseRow = 0;
  emit selectionChanged();
  refocus(true);
}

void Workspace::setIndex(const std::string& index) {
  if (std::exchange(m_selection.index, index) != index) refocus(false);
}

void Workspace::setFollowsRowModel(bool follows) {
  if (m_selection.filledOnly == follows) return;
  m_selection.filledOnly = m_selection.oldestFirst = follows;
  for (Open& open : m_open) {
    const Ring ring = ringOf(*open.outline->dataset, {.oldestFirst = true});
    open.row = follows ? ring.ageOf(open.row) : ring.storedRow(open.row);
  }
  refocus(false);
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
      [dataset = outline(m_current)->dataset, selection = m_selection](const Job&) -> Described {
        try {
          return {describe(*dataset, selection)};
        } catch (const Error& error) {
          Selection whole = selection;
          whole.index.clear();
          return {describe(*dataset, whole), shown(error.what())};
        }
      },
      [this, mayDropIndex](Described described) {
        const DatasetPtr& dataset = outline(m_current)->dataset;
        const Selection& showing = m_focus.subject.selection;
        const bool sameNode = m_focus.dataset == dataset && showing.key == m_selection.key &&
                              showing.filledOnly == m_selection.filledOnly && showing.part == m_selection.part;
        if (mayDropIndex) m_selection.index = described.subject.selection.index;
        emit indexChecked(mayDropIndex ? QString() : described.indexError);
        if (sameNode && !mayDropIndex && !described.indexError.isEmpty()) return;
        m_focus = {dataset, std::move(described.subject)};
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

void Workspace::setStoredRow(std::int64_t row) {
  Open& open = m_open[static_cast<std::size_t>(m_current)];
  open.row = ringOf(*open.outline->dataset, {.oldestFirst = m_selection.oldestFirst}).ageOf(row);
  emit cursorMoved();
}

void Workspace::goToValue(const Key& key, const Shape& index) {
  const Dataset& dataset = *outline(m_current)->dataset;
  const Node* node = dataset.root.find(key);
  const Tensor* leaf = node != nullptr ? node->as<Tensor>() : nullptr;
  std::string column;
  if (index.size() > 1 && (leaf == nullptr || leaf->rank() == 0 || leaf->elementCount() > leaf->size(0))) {
    column = ":";
    for (std::size_t i = 1; i < index.size(); ++i) column += ", " + std::to_string(index[i]);
  }
  select(m_current, key, column);
  if (index.empty() || node == nullptr) return;
  if (followsRows(dataset, key)) return setStoredRow(index[0]);
  m_looseRow = index[0];
  emit cursorMoved();
}

void Workspace::setMarks(Mark mark, std::vector<std::int64_t> rows) {
  m_marks[static_cast<std::size_t>(mark)] = std::move(rows);
  emit marksChanged();
}

}  // namespace tdscope::ui
