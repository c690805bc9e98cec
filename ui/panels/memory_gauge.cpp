#include "ui/panels/memory_gauge.h"

#include "core/base/memory.h"
#include "ui/common/qt_text.h"

namespace tdscope::ui {

MemoryGauge::MemoryGauge(const Workspace& workspace, QWidget* parent) : QLabel(parent), m_workspace(workspace) {
  setObjectName("memoryGauge");
  setForegroundRole(QPalette::PlaceholderText);
  setContentsMargins(8, 2, 8, 2);
  setToolTip(tr("Mapped files cost no private memory; copies do"));
  connect(&m_timer, &QTimer::timeout, this, &MemoryGauge::refresh);
  connect(&workspace, &Workspace::selectionChanged, this, &MemoryGauge::refresh);
  m_timer.start(1000);
  refresh();
}

void MemoryGauge::refresh() {
  std::int64_t mapped = 0;
  bool hasRemote = false;
  for (int place = 0; place < m_workspace.count(); ++place) {
    mapped = saturatingAdd(mapped, m_workspace.dataset(place)->catalog().totalsOf(0).mappedBytes);
    hasRemote = hasRemote || m_workspace.dataset(place)->isRemote();
  }
  // The kernel answers this from counters, with no disk involved.
  setText(tr("mapped %1  ·  private memory %2").arg(bytesText(mapped), bytesText(privateMemoryBytes())) +
          (hasRemote ? tr(" on this machine") : QString()));
}

}  // namespace tdscope::ui
