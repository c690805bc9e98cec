#include "ui/state/history.h"

namespace tdscope::ui {

History::History(Workspace& workspace) : m_workspace(workspace) {
  // A node counts as soon as it is selected, so that the list does not depend on how quickly the service answers.
  connect(&workspace, &Workspace::selectionChanged, this, [this] { record(m_workspace.selection()); });
  connect(&workspace, &Workspace::focusChanged, this, [this] {
    if (m_workspace.focus().dataset) record(m_workspace.focus().subject.selection);
  });
  // Queued, since a reload removes a dataset and puts it straight back.
  connect(&workspace, &Workspace::datasetRemoved, this, &History::forgetClosed, Qt::QueuedConnection);
}

void History::go(int steps) {
  if (!canGo(steps)) return;
  const Visit visit = m_visits[static_cast<std::size_t>(m_at += steps)];
  if (const int place = m_workspace.placeOf(visit.node.dataset); place >= 0)
    m_workspace.select(place, visit.node.key, visit.index);
  emit changed();
}

void History::record(const Selection& selection) {
  constexpr std::size_t kMostVisits = 200;
  if (m_workspace.current() < 0) return;
  const Visit visit{{m_workspace.idOf(m_workspace.current()), selection.key}, selection.index};
  if (m_at >= 0 && m_visits[static_cast<std::size_t>(m_at)].node == visit.node) {
    m_visits[static_cast<std::size_t>(m_at)] = visit;
    return;
  }
  m_visits.resize(static_cast<std::size_t>(m_at + 1));
  if (m_visits.size() == kMostVisits) m_visits.erase(m_visits.begin());
  m_visits.push_back(visit);
  m_at = std::ssize(m_visits) - 1;
  emit changed();
}

void History::forgetClosed() {
  const auto isClosed = [&](const Visit& visit) { return m_workspace.placeOf(visit.node.dataset) < 0; };
  m_at -= std::count_if(m_visits.begin(), m_visits.begin() + (m_at + 1), isClosed);
  std::erase_if(m_visits, isClosed);
  emit changed();
}

}  // namespace tdscope::ui
