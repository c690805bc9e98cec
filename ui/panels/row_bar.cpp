#include "ui/panels/row_bar.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QSlider>
#include <QToolButton>

#include "ui/common/qt_text.h"
#include "ui/common/theme.h"

namespace tdscope::ui {

RowBar::RowBar(Workspace& workspace, QWidget* parent)
    : QWidget(parent),
      m_workspace(workspace),
      m_play(new QToolButton(this)),
      m_slider(new QSlider(Qt::Horizontal, this)),
      m_caption(mutedLabel({}, this)),
      m_row(new QLineEdit(this)),
      m_last(mutedLabel("lastRow", this)) {
  setObjectName("rowBar");
  m_play->setObjectName("play");
  m_play->setCheckable(true);
  m_play->setAutoRaise(true);
  m_play->setIcon(themedIcon("play"));
  m_play->setShortcut(Qt::Key_Space);
  m_play->setToolTip(tr("Play or pause (Space)"));
  m_play->setAccessibleName(tr("Play"));
  m_slider->setObjectName("rowSlider");
  m_slider->setAccessibleName(tr("Row"));
  m_row->setObjectName("rowEdit");
  m_row->setAccessibleName(tr("Go to row"));
  m_row->setAlignment(Qt::AlignRight);

  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins({});
  layout->addWidget(m_play);
  layout->addWidget(m_slider, 1);
  layout->addWidget(m_caption);
  layout->addWidget(m_row);
  layout->addWidget(m_last);

  constexpr int kFrameMilliseconds = 33;
  m_playback.setInterval(kFrameMilliseconds);
  m_playback.setTimerType(Qt::PreciseTimer);
  connect(&m_playback, &QTimer::timeout, this, [this] {
    const std::int64_t next = m_workspace.position() + 1;
    m_workspace.setPosition(next < m_workspace.focus().subject.rows.count ? next : 0);
  });
  connect(m_play, &QToolButton::toggled, this, [this](bool playing) {
    m_play->setIcon(themedIcon(playing ? "pause" : "play"));
    playing ? m_playback.start() : m_playback.stop();
  });
  connect(m_slider, &QSlider::valueChanged, this,
          [this](int value) { m_workspace.setPosition(value * rowsPerStep()); });
  connect(m_row, &QLineEdit::editingFinished, this, &RowBar::goToTypedRow);
  connect(&workspace, &Workspace::focusChanged, this, &RowBar::showFocus);
  connect(&workspace, &Workspace::positionChanged, this, &RowBar::showPosition);
}

void RowBar::hideEvent(QHideEvent* /*event*/) { m_play->setChecked(false); }

std::int64_t RowBar::rowsPerStep() const {
  constexpr std::int64_t kMostSteps = 1'000'000'000;
  return std::max<std::int64_t>(1, ceilDiv(m_workspace.focus().subject.rows.count, kMostSteps));
}

void RowBar::showFocus() {
  const RowAxis& rows = m_workspace.focus().subject.rows;
  const std::int64_t last = std::max<std::int64_t>(rows.count - 1, 0);
  {
    const QSignalBlocker quiet(m_slider);
    m_slider->setRange(0, static_cast<int>(ceilDiv(last, rowsPerStep())));
    m_slider->setPageStep(std::max(1, m_slider->maximum() / 50));
  }
  m_caption->setText(rows.linked ? tr("row") : tr("position"));
  m_last->setText(tr("in %1 – %2").arg(countText(rows.first), countText(rows.rowAt(last))));
  m_row->setFixedWidth(fontMetrics().horizontalAdvance(countText(rows.rowAt(last)) + "0000"));
  showPosition();
}

void RowBar::showPosition() {
  const QSignalBlocker quiet(m_slider);
  m_slider->setValue(static_cast<int>(m_workspace.position() / rowsPerStep()));
  m_row->setText(countText(m_workspace.focus().subject.rows.rowAt(m_workspace.position())));
}

void RowBar::goToTypedRow() {
  const RowAxis& rows = m_workspace.focus().subject.rows;
  bool isNumber = false;
  const std::int64_t row = std::clamp<std::int64_t>(m_row->text().remove(',').remove('_').toLongLong(&isNumber),
                                                    -kMaxTensorBytes, kMaxTensorBytes);
  if (isNumber) m_workspace.setPosition(row < 0 ? rows.count + row : rows.positionOf(row));
  showPosition();
}

}  // namespace tdscope::ui
