#include "ui/panels/storage_panel.h"

#include <QGridLayout>
#include <QPushButton>

#include "core/base/text.h"
#include "ui/common/elided_label.h"
#include "ui/common/qt_text.h"
#include "ui/panels/strip.h"

namespace tdscope::ui {

StoragePanel::StoragePanel(const Workspace& workspace, QWidget* parent)
    : QGroupBox(tr("Storage"), parent),
      m_workspace(workspace),
      m_verdict(new ElidedLabel("storageVerdict", this)),
      m_file(new ElidedLabel("storageFile", this)),
      m_extent(new ElidedLabel("storageExtent", this)),
      m_strips(new QWidget(this)),
      m_onDisk(new Strip("onDiskStrip", Tone::Info, m_strips)),
      m_inMemory(new Strip("inMemoryStrip", Tone::Good, m_strips)),
      m_onDiskText(plainLabel("onDiskText", m_strips)),
      m_inMemoryText(plainLabel("inMemoryText", m_strips)),
      m_prefetch(new QPushButton(tr("Prefetch"), this)),
      m_evict(new QPushButton(tr("Evict"), this)) {
  setObjectName("storagePanel");
  m_file->setForegroundRole(QPalette::PlaceholderText);
  m_extent->setForegroundRole(QPalette::PlaceholderText);
  m_onDisk->setToolTip(tr("The empty parts are holes: never written, and taking no disk"));
  m_inMemory->setToolTip(tr("The parts that are in the page cache now"));
  m_prefetch->setObjectName("prefetch");
  m_prefetch->setToolTip(tr("Read the selection into the page cache"));
  m_evict->setObjectName("evict");
  m_evict->setToolTip(tr("Drop the selection from the page cache; the files do not change"));

  auto* strips = new QGridLayout(m_strips);
  strips->setContentsMargins({});
  strips->setVerticalSpacing(4);
  strips->addWidget(mutedLabel({}, m_strips, tr("On disk")), 0, 0);
  strips->addWidget(m_onDisk, 0, 1);
  strips->addWidget(m_onDiskText, 0, 2, Qt::AlignRight);
  strips->addWidget(mutedLabel({}, m_strips, tr("In memory")), 1, 0);
  strips->addWidget(m_inMemory, 1, 1);
  strips->addWidget(m_inMemoryText, 1, 2, Qt::AlignRight);
  strips->setColumnStretch(1, 1);
  QSizePolicy keepsRoom = m_strips->sizePolicy();
  keepsRoom.setRetainSizeWhenHidden(true);
  m_strips->setSizePolicy(keepsRoom);

  auto* buttons = new QHBoxLayout;
  buttons->setSpacing(3);
  buttons->addWidget(m_prefetch);
  buttons->addWidget(m_evict);
  auto* layout = new QGridLayout(this);
  layout->setVerticalSpacing(3);
  layout->addWidget(m_verdict, 0, 0, 1, 2);
  layout->addWidget(m_file, 1, 0, 1, 2);
  layout->addWidget(m_extent, 2, 0, 1, 2);
  layout->addWidget(m_strips, 3, 0, 1, 2);
  layout->addLayout(buttons, 4, 1);
  layout->setRowStretch(5, 1);
  layout->setColumnStretch(0, 1);

  connect(m_prefetch, &QPushButton::clicked, this, [this] { act(tr("Prefetching"), Paging::Prefetch); });
  connect(m_evict, &QPushButton::clicked, this, [this] { act(tr("Evicting"), Paging::Evict); });
  m_refresh.setInterval(1500);
  connect(&m_refresh, &QTimer::timeout, this, [this] {
    if (!m_measuring.isRunning()) measure();
  });
  connect(&workspace, &Workspace::focusChanged, this, &StoragePanel::showFocus);
  showFocus();
}

void StoragePanel::showFocus() {
  m_measuring.abandon();
  m_refresh.stop();
  const Focus& focus = m_workspace.focus();
  const Totals& totals = focus.subject.totals;
  for (QPushButton* button : {m_prefetch, m_evict}) button->setEnabled(totals.mappedBytes > 0);
  m_verdict->setText(totals.leaves == 0 ? tr("No tensor storage")
                                        : tr("%1 of %2 mapped: %3 of %4")
                                              .arg(countText(totals.count(StorageKind::Mapped)),
                                                   shown(formatCount(totals.leaves, "leaf", "leaves")),
                                                   bytesText(totals.mappedBytes), bytesText(totals.bytes)));
  m_file->setText(focus.dataset ? shown(focus.dataset->address()) : QString());
  showResidency(std::nullopt);
  if (focus.dataset && focus.subject.isDict() && totals.leaves > 0)
    m_extent->setText(tr("Select a leaf to see its holes and cached pages."));
  if (!focus.subject.dtype) return;
  measure();
  m_refresh.start();
}

void StoragePanel::measure() {
  constexpr std::size_t kStretches = 120;
  const Focus& focus = m_workspace.focus();
  if (!focus.subject.dtype) return;
  // The whole leaf, whatever the index: the strips are a map of the file.
  m_measuring.ask(
      {}, focus.dataset, StorageRequest{{focus.subject.selection.key}, kStretches},
      [this](const StorageReport& report) { showReport(report); },
      [this](const JobFailure& failure) {
        m_verdict->setText(failure.message);
        showResidency(std::nullopt);
      });
}

void StoragePanel::showReport(const StorageReport& report) {
  const Storage& claimed = report.claimed;
  const QString word = shown(storageWord(report.observed.storage));
  if (report.observed.storage != claimed.kind) {
    m_verdict->setText(tr("Error: labelled %1, but is %2").arg(shown(storageWord(claimed.kind)), word));
  } else if (claimed.kind == StorageKind::Mapped) {
    m_verdict->setText(tr("Mapped on %1, as checked against the kernel").arg(shown(claimed.device)));
  } else {
    m_verdict->setText(sentence(word) + ": " + shown(claimed.note));
  }
  m_file->setText(claimed.file.empty() ? sentence(shown(report.observed.evidence))
                                       : shown(m_workspace.focus().dataset->service()->addressOf(claimed.file)));
  showResidency(report.residency);
}

void StoragePanel::showResidency(const std::optional<Residency>& residency) {
  m_strips->setVisible(residency.has_value());
  m_extent->clear();
  if (!residency) return;
  m_extent->setText(tr("%1 at offset %2; file %3, %4 allocated")
                        .arg(bytesText(residency->fileBytes.size()), countText(residency->fileBytes.begin),
                             bytesText(residency->fileByteSize), bytesText(residency->fileAllocatedBytes)));
  m_onDisk->setFractions(residency->onDisk);
  m_onDiskText->setText(bytesText(residency->onDiskBytes));
  m_inMemory->setFractions(residency->inMemory);
  m_inMemoryText->setText(residency->inMemory.empty()
                              ? tr("unknown")
                              : (residency->sampled ? "~" : "") + bytesText(residency->inMemoryBytes));
}

void StoragePanel::act(const QString& label, Paging paging) {
  const Focus& focus = m_workspace.focus();
  m_acting.ask(
      label, focus.dataset, PagingRequest{focus.subject.selection, paging}, [this](std::monostate) { measure(); },
      [this](const JobFailure& failure) {
        m_refresh.stop();  // or the message would soon be overwritten
        m_verdict->setText(failure.message);
      });
}

}  // namespace tdscope::ui
