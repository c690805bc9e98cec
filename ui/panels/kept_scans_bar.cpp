#include "ui/panels/kept_scans_bar.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QToolButton>

#include "core/base/text.h"
#include "core/vocabulary/requests/kept.h"

namespace tdscope::ui {

KeptScansBar::KeptScansBar(const Workspace& workspace, QWidget* parent)
    : QWidget(parent), m_workspace(workspace), m_label(mutedLabel("keptAge", this)) {
  setObjectName("keptScans");
  m_label->setToolTip(
      tr("Statistics, plots or episodes come from a kept scan. The files' sizes and times are as they were then"));
  auto* button = new QToolButton(this);
  button->setObjectName("rescan");
  button->setText(tr("Rescan"));
  button->setToolTip(tr("Drop this dataset's kept scans, and read it again"));
  button->setFixedHeight(fontMetrics().height() + 4);
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(6, 0, 0, 0);
  layout->addWidget(m_label);
  layout->addWidget(button);

  connect(button, &QToolButton::clicked, this, &KeptScansBar::rescan);
  connect(&workspace, &Workspace::focusChanged, this, &KeptScansBar::refresh);
  connect(&GuiScheduler::instance(), &GuiScheduler::busyChanged, this, &KeptScansBar::refresh);
  m_timer.setSingleShot(true);
  connect(&m_timer, &QTimer::timeout, this, &KeptScansBar::refresh);
  hide();
}

void KeptScansBar::refresh() {
  const OpenDatasetPtr& dataset = m_workspace.focus().dataset;
  const auto since = dataset ? dataset->keptSince() : std::nullopt;
  setVisible(since.has_value());
  if (since) m_label->setText(tr("scanned %1 ago").arg(shown(formatAge(*since))));
  // One job may have used a kept scan while another goes on for hours.
  const bool isBusy = !GuiScheduler::instance().isIdle();
  if (isBusy || since) m_timer.start(isBusy ? 250 : 30'000);
}

void KeptScansBar::rescan() {
  const OpenDatasetPtr dataset = m_workspace.focus().dataset;
  if (!dataset) return;
  m_forgetting.ask(
      tr("Dropping kept scans"), dataset, CacheRequest{true, dataset->path},
      [this, address = dataset->address()](const CacheUse&) {
        if (const OpenDatasetPtr& current = m_workspace.focus().dataset; current && current->address() == address)
          emit forgotten();
      },
      [this](const JobFailure& failure) { emit finished(Tone::Bad, failure.message); });
}

void KeptScansBar::prepare() {
  const OpenDatasetPtr dataset = m_workspace.focus().dataset;
  if (!dataset) return;
  m_preparing.ask(
      tr("Preparing"), dataset, PrepareRequest{},
      [this](const Prepared& prepared) {
        const std::string unread = prepared.errors.empty() ? "" : " Not read: " + joinSome(prepared.errors);
        emit finished(unread.empty() ? Tone::Good : Tone::Caution, shown(prepared.describe() + unread));
      },
      [this](const JobFailure& failure) {
        if (!failure.cancelled) emit finished(Tone::Bad, failure.message);
      });
}

}  // namespace tdscope::ui
