#include "ui/panels/row_bar.h"

#include <QComboBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QSlider>
#include <QToolButton>

#include "ui/common/controls.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"
#include "ui/views/wording.h"

namespace tdscope::ui {

RowBar::RowBar(Workspace& workspace, QWidget* parent)
    : QWidget(parent),
      m_workspace(workspace),
      m_play(iconButton("play", "play", tr("Play or pause"), this)),
      m_speed(new QComboBox(this)),
      m_slider(new QSlider(Qt::Horizontal, this)),
      m_caption(mutedLabel({}, this)),
      m_row(new QLineEdit(this)),
      m_last(mutedLabel("lastRow", this)) {
  setObjectName("rowBar");
  m_play->setCheckable(true);
  m_speed->setObjectName("speed");
  m_speed->setAccessibleName(tr("Rows played each second"));
  m_speed->setToolTip(m_speed->accessibleName());
  for (const int speed : {2, 10, 30, 60, 240, 1000}) m_speed->addItem(tr("%1/s").arg(speed), speed);
  m_speed->setCurrentIndex(2);
  m_slider->setObjectName("rowSlider");
  m_slider->setAccessibleName(tr("Row"));
  m_row->setObjectName("rowEdit");
  m_row->setAccessibleName(tr("Go to row"));
  m_row->setAlignment(Qt::AlignRight);

  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins({});
  for (QWidget* part : std::initializer_list<QWidget*>{m_play, m_speed, m_slider, m_caption, m_row, m_last})
    layout->addWidget(part, part == m_slider ? 1 : 0);

  // Ticks come more often than frames, so that no frame falls between two.
  m_playback.setInterval(4);
  m_playback.setTimerType(Qt::PreciseTimer);
  connect(&m_playback, &QTimer::timeout, this, &RowBar::advance);
  connect(m_play, &QToolButton::toggled, this, [this](bool playing) {
    m_play->setIcon(themedIcon(playing ? "pause" : "play"));
    m_sinceTick.start();
    if (playing) {
      m_playback.start();
    } else {
      m_playback.stop();
    }
    announceSpeed();
  });
  connect(m_speed, &QComboBox::currentIndexChanged, this, &RowBar::announceSpeed);
  connect(m_slider, &QSlider::valueChanged, this,
          [this](int value) { m_workspace.setPosition(m_rows, value * positionsPerStep(m_rows.count)); });
  connect(m_row, &QLineEdit::editingFinished, this, &RowBar::goToTypedRow);
  connect(&workspace, &Workspace::cursorMoved, this, &RowBar::showPosition);
}

void RowBar::announceSpeed() { m_workspace.setPlaybackSpeed(m_play->isChecked() ? m_speed->currentData().toInt() : 0); }

void RowBar::togglePlayback() { m_play->setChecked(!m_play->isChecked() && isVisible()); }

void RowBar::play() { m_play->setChecked(isVisible()); }

void RowBar::step(std::int64_t rows) { m_workspace.setPosition(m_rows, m_workspace.position(m_rows) + rows); }

void RowBar::focusRow() {
  m_row->setFocus();
  m_row->selectAll();
}

void RowBar::advance() {
  if (m_rows.count == 0) return m_play->setChecked(false);
  constexpr double kNanosecond = 1e-9;
  m_rowsOwed += static_cast<double>(m_sinceTick.nsecsElapsed()) * kNanosecond * m_speed->currentData().toInt();
  m_sinceTick.start();
  const auto rows = static_cast<std::int64_t>(m_rowsOwed);
  m_rowsOwed -= static_cast<double>(rows);
  if (rows > 0) m_workspace.setPosition(m_rows, (m_workspace.position(m_rows) + rows) % m_rows.count);
}

void RowBar::setAxis(const RowAxis& rows) {
  m_rows = rows;
  setVisible(rows.count > 0);
  const std::int64_t last = std::max<std::int64_t>(rows.count - 1, 0);
  {
    const QSignalBlocker quiet(m_slider);
    m_slider->setRange(0, static_cast<int>(ceilDiv(last, positionsPerStep(m_rows.count))));
    m_slider->setPageStep(std::max(1, m_slider->maximum() / 50));
  }
  m_caption->setText(rowNoun(rows));
  m_row->setFixedWidth(fontMetrics().horizontalAdvance(countText(rows.rowAt(last)) + "0000"));
  // Wide enough for any row, or the slider would shift under the pointer.

  const QString widest = tr("stored at row %1").arg(countText(std::max(rows.ring.rowCount, rows.lastNumber()) * 8));
  m_last->setMinimumWidth(rows.isByAge() || !rows.picked.empty() ? fontMetrics().horizontalAdvance(widest) : 0);
  m_last->setText(tr("in %1 – %2").arg(countText(rows.first), countText(rows.rowAt(last))));
  showPosition();
}

void RowBar::showPosition() {
  const QSignalBlocker quiet(m_slider);
  const std::int64_t position = m_workspace.position(m_rows);
  m_slider->setValue(static_cast<int>(position / positionsPerStep(m_rows.count)));
  m_row->setText(countText(m_rows.rowAt(position)));
  if (const auto picked = m_rows.pickedRowAt(position)) m_last->setText(tr("row %1").arg(countText(*picked)));
  if (m_rows.isByAge())
    m_last->setText(tr("stored at row %1").arg(countText(m_rows.ring.storedRow(m_rows.rowAt(position)))));
}

void RowBar::goToTypedRow() {
  bool isNumber = false;
  const std::int64_t row = std::clamp<std::int64_t>(m_row->text().remove(',').remove('_').toLongLong(&isNumber),
                                                    -kMaxTensorBytes, kMaxTensorBytes);
  if (isNumber) m_workspace.setPosition(m_rows, row < 0 ? m_rows.count + row : m_rows.positionOf(row));
  showPosition();
}

}  // namespace tdscope::ui
