#include "ui/jobs/job_indicator.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QToolButton>

#include "core/base/text.h"
#include "ui/common/controls.h"
#include "ui/common/qt_text.h"
#include "ui/jobs/slurm_dialog.h"

namespace tdscope::ui {

namespace {

std::vector<std::shared_ptr<JobTicket>> ticketsForCluster() {
  constexpr std::chrono::seconds kLongScan{2};
  std::vector<std::shared_ptr<JobTicket>> tickets = GuiScheduler::instance().active();
  std::erase_if(tickets, [&](const auto& ticket) {
    return !ticket->offersCluster() || ticket->stop.stop_requested() ||
           std::chrono::steady_clock::now() - ticket->started < kLongScan;
  });
  return tickets;
}

}  // namespace

JobIndicator::JobIndicator(Settings& settings, QWidget* parent)
    : QWidget(parent),
      m_label(plainLabel("jobLabel", this)),
      m_bar(new QProgressBar(this)),
      m_offer(new QToolButton(this)),
      m_queue(mutedLabel("jobQueue", this)) {
  setObjectName("jobIndicator");
  m_bar->setFixedSize(160, fontMetrics().height());
  QToolButton* cancel = iconButton("cancelJob", "close", tr("Cancel the job"), this);
  cancel->setFixedSize(fontMetrics().height() + 2, fontMetrics().height() + 2);

  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(6, 0, 0, 0);
  layout->addWidget(m_label);
  layout->addWidget(m_bar);
  layout->addWidget(cancel);
  layout->addWidget(m_offer);
  layout->addWidget(m_queue);

  m_offer->setObjectName("scanOnSlurm");
  m_offer->setText(tr("Scan on Slurm…"));
  m_offer->setToolTip(tr("Share this scan among the nodes of the cluster"));
  m_offer->setFixedHeight(cancel->height() + 2);
  connect(m_offer, &QToolButton::clicked, this, [this, &settings] {
    const auto submit = [](int tasks, const std::string& arguments) {
      for (const auto& ticket : ticketsForCluster()) ticket->restartInShards(tasks, arguments);
    };
    makeSlurmDialog(settings, submit, window())->open();
  });

  connect(cancel, &QToolButton::clicked, this, [this] {
    if (m_shown) m_shown->stop.request_stop();
    refresh();
  });
  m_timer.setInterval(100);
  connect(&m_timer, &QTimer::timeout, this, &JobIndicator::refresh);
  connect(&GuiScheduler::instance(), &GuiScheduler::busyChanged, this, [this](bool busy) {
    if (busy) {
      m_timer.start();
    } else {
      m_timer.stop();
    }
    refresh();
  });
  hide();
}

void JobIndicator::refresh() {
  constexpr std::chrono::milliseconds kNoticeable{150};
  m_shown = nullptr;
  int others = 0;
  for (const auto& ticket : GuiScheduler::instance().active()) {
    if (ticket->label.empty() || ticket->stop.stop_requested() ||
        std::chrono::steady_clock::now() - ticket->started < kNoticeable)
      continue;
    others += m_shown ? 1 : 0;
    if (!m_shown) m_shown = ticket;
  }
  setVisible(m_shown != nullptr);
  if (!m_shown) return;
  const QString label = QString::fromStdString(m_shown->label);
  m_label->setText(others == 0 ? label : tr("%1 (and %2 more)").arg(label, countText(others)));
  m_offer->setVisible(!ticketsForCluster().empty());
  m_queue->setText(m_shown->queue().empty() ? QString() : "Slurm " + shown(printableUpTo(m_shown->queue(), 80)));
  const double fraction = m_shown->progress.load(std::memory_order_relaxed);
  m_bar->setRange(0, fraction > 0 ? 100 : 0);
  m_bar->setValue(static_cast<int>(fraction * 100));
}

}  // namespace tdscope::ui
