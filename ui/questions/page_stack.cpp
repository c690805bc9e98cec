#include "ui/questions/page_stack.h"

namespace tdscope::ui {

PageStack::PageStack(Workspace& workspace, Make make, QWidget* parent, bool isShared)
    : QStackedWidget(parent), m_workspace(workspace), m_make(std::move(make)), m_isShared(isShared) {
  connect(&workspace, &Workspace::selectionChanged, this, [this] {
    if (isVisible()) current();
  });
  // Queued, since a reload removes a dataset and puts it straight back.
  connect(&workspace, &Workspace::datasetRemoved, this, &PageStack::dropClosed, Qt::QueuedConnection);
}

DatasetPage* PageStack::current() {
  if (m_workspace.current() < 0) return nullptr;
  const int id = m_isShared ? DatasetPage::kCurrent : m_workspace.idOf(m_workspace.current());
  if (!m_pages.contains(id)) addWidget(m_pages[id] = m_make(id));
  setCurrentWidget(m_pages[id]);
  return m_pages[id];
}

void PageStack::showEvent(QShowEvent* event) {
  current();
  QStackedWidget::showEvent(event);
}

void PageStack::dropClosed() {
  std::erase_if(m_pages, [this](const auto& entry) {
    const bool isClosed = m_isShared ? m_workspace.count() == 0 : m_workspace.placeOf(entry.first) < 0;
    if (isClosed) delete entry.second;
    return isClosed;
  });
}

}  // namespace tdscope::ui
