#include "ui/panels/welcome_page.h"

#include <QLabel>
#include <QListWidget>
#include <QPainter>
#include <QPushButton>
#include <QVBoxLayout>

#include "ui/common/qt_text.h"
#include "ui/common/theme.h"

namespace tdscope::ui {

WelcomePage::WelcomePage(const Settings& settings, QWidget* parent)
    : QWidget(parent),
      m_settings(settings),
      m_recentCaption(mutedLabel({}, this, tr("Recent"))),
      m_recent(new QListWidget(this)) {
  setObjectName("welcomePage");
  auto* logo = new QLabel(this);
  logo->setPixmap(themedIcon("tdscope").pixmap(88));
  QLabel* headline = plainLabel({}, this, tr("Drop a tensordict folder here"));
  QFont large = font();
  large.setPointSizeF(large.pointSizeF() * 1.9);
  headline->setFont(large);

  auto* buttons = new QHBoxLayout;
  buttons->addStretch();
  const auto addButton = [&](const char* name, const char* icon, const QString& text, void (WelcomePage::*request)()) {
    auto* button = new QPushButton(themedIcon(icon), text, this);
    button->setObjectName(name);
    button->setMinimumSize(170, 34);
    connect(button, &QPushButton::clicked, this, request);
    buttons->addWidget(button);
  };
  addButton("welcomeOpen", "open", tr("Open a folder…"), &WelcomePage::browseRequested);
  addButton("welcomeRemote", "host", tr("On another machine…"), &WelcomePage::remoteRequested);
  addButton("welcomeSample", "play", tr("Try the sample"), &WelcomePage::sampleRequested);
  buttons->addStretch();

  m_recent->setObjectName("recentList");
  m_recent->setFixedWidth(520);
  m_recent->setTextElideMode(Qt::ElideMiddle);
  m_recent->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  m_recent->setSpacing(3);
  m_recent->setCursor(Qt::PointingHandCursor);
  const auto choose = [this](const QListWidgetItem* item) {
    emit pathChosen(item->data(Qt::UserRole).toByteArray().toStdString());
  };
  connect(m_recent, &QListWidget::itemClicked, this, choose);
  connect(m_recent, &QListWidget::itemActivated, this, choose);

  auto* layout = new QVBoxLayout(this);
  layout->setSpacing(12);
  layout->addStretch(2);
  layout->addWidget(logo, 0, Qt::AlignHCenter);
  layout->addWidget(headline, 0, Qt::AlignHCenter);
  layout->addWidget(
      mutedLabel(
          {}, this,
          tr("Or a TorchRL checkpoint, a Zarr store, or a .tdz, safetensors, torch.save, pickle, NumPy or HDF5 file.")),
      0, Qt::AlignHCenter);
  layout->addSpacing(8);
  layout->addLayout(buttons);
  layout->addSpacing(16);
  layout->addWidget(m_recentCaption, 0, Qt::AlignHCenter);
  layout->addWidget(m_recent, 0, Qt::AlignHCenter);
  layout->addStretch(3);
  connect(&settings, &Settings::recentChanged, this, &WelcomePage::showRecent);
  showRecent();
}

void WelcomePage::showRecent() {
  constexpr int kMostShown = 6;
  m_recent->clear();
  for (const std::string& path : m_settings.recentPaths()) {
    if (m_recent->count() == kMostShown) break;
    (new QListWidgetItem(themedIcon("dataset", Tone::Info), shown(path), m_recent))
        ->setData(Qt::UserRole, QByteArray::fromStdString(path));
  }
  m_recent->setFixedHeight(m_recent->count() * (m_recent->sizeHintForRow(0) + 2 * m_recent->spacing()) + 8);
  m_recent->setVisible(m_recent->count() > 0);
  m_recentCaption->setVisible(m_recent->count() > 0);
}

void WelcomePage::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(withAlpha(palette().text().color(), 0.25F), 2, Qt::DashLine));
  painter.drawRoundedRect(rect().adjusted(24, 24, -24, -16), 16, 16);
}

}  // namespace tdscope::ui
