#include "ui/common/notice.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QToolButton>

#include "ui/common/controls.h"
#include "ui/common/qt_text.h"

namespace tdscope::ui {

Notice::Notice(const QString& objectName, QWidget* parent, bool dismissible)
    : QWidget(parent), m_label(plainLabel(objectName + "Text", this)), m_offer(new QToolButton(this)) {
  setObjectName(objectName);
  m_label->setWordWrap(true);
  m_label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  m_label->setMinimumWidth(1);  // or one long path would widen the window
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(32, 6, 6, 6);
  layout->addWidget(m_label, 1);
  m_offer->setObjectName(objectName + "Offer");
  connect(m_offer, &QToolButton::clicked, this, [this] { std::function<void()>{m_act}(); });
  layout->addWidget(m_offer);
  if (dismissible) {
    QToolButton* dismiss = iconButton({}, "close", tr("Dismiss"), this);
    connect(dismiss, &QToolButton::clicked, this, &Notice::clear);
    layout->addWidget(dismiss, 0, Qt::AlignTop);
  }
  hide();
}

void Notice::showMessage(Tone tone, const QString& text) {
  m_tone = tone;
  m_label->setText(text);
  m_offer->hide();
  setVisible(!text.isEmpty());
  update();
}

void Notice::offer(const QString& title, std::function<void()> act) {
  m_act = std::move(act);
  m_offer->setText(title);
  m_offer->show();
}

void Notice::showLines(Tone tone, const QStringList& lines) {
  constexpr qsizetype kMostLines = 4;
  constexpr qsizetype kMostInToolTip = 40;
  const bool cut = lines.size() > kMostLines;
  showMessage(tone, lines.mid(0, kMostLines).join('\n') +
                        (cut ? tr("\n…and %1 more").arg(countText(lines.size() - kMostLines)) : QString()));
  setToolTip(cut ? plainToolTip(lines.mid(0, kMostInToolTip).join('\n')) : QString());
}

QString Notice::text() const { return m_label->text(); }

void Notice::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(withAlpha(toneColour(m_tone), 0.15F));
  painter.drawRoundedRect(rect(), 4, 4);
  const char* icon =
      m_tone == Tone::Bad || m_tone == Tone::Caution ? "damaged" : (m_tone == Tone::Good ? "done" : "info");
  themedIcon(icon, m_tone).paint(&painter, QRect(9, height() / 2 - 8, 16, 16));
}

}  // namespace tdscope::ui
