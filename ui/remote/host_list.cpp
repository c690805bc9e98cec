#include "ui/remote/host_list.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QVBoxLayout>

#include "ui/common/elided_label.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"

namespace tdscope::ui {

HostList::HostList(Reconnector& reconnector, QWidget* parent) : QWidget(parent), m_reconnector(reconnector) {
  setObjectName("hostList");
  (new QVBoxLayout(this))->setContentsMargins({});
  connect(&reconnector, &Reconnector::changed, this, &HostList::refresh);
  hide();
}

void HostList::addLine() {
  auto* widget = new QWidget(this);
  const Line line{widget, new QLabel(widget), new ElidedLabel("hostState", widget),
                  new QPushButton(tr("Reconnect"), widget)};
  line.retry->setObjectName("reconnect");
  line.text->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  auto* row = new QHBoxLayout(widget);
  row->setContentsMargins(2, 0, 0, 0);
  row->addWidget(line.icon);
  row->addWidget(line.text, 1);
  row->addWidget(line.retry);
  layout()->addWidget(widget);
  connect(line.retry, &QPushButton::clicked, this, [this, number = m_lines.size()] {
    if (const auto hosts = m_reconnector.hosts(); number < hosts.size()) m_reconnector.retryNow(hosts[number].remote);
  });
  m_lines.push_back(line);
}

void HostList::refresh() {
  using State = Reconnector::State;
  const std::vector<Reconnector::HostState> hosts = m_reconnector.hosts();
  while (m_lines.size() < hosts.size()) addLine();
  for (std::size_t i = 0; i < m_lines.size(); ++i) m_lines[i].widget->setVisible(i < hosts.size());
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    const auto& [remote, state, reason] = hosts[i];
    const auto number = static_cast<std::size_t>(state);
    const QString word = std::array{tr("connected"), tr("reconnecting…"), tr("not connected")}[number];
    const QString through =
        remote.route.prefix.empty() ? QString() : tr(", through %1").arg(shown(remote.route.prefix));
    m_lines[i].icon->setPixmap(themedIcon("host", std::array{Tone::Good, Tone::Caution, Tone::Bad}[number]).pixmap(16));
    m_lines[i].text->setText(shown(remote.host.label()) + ": " + word + through);
    m_lines[i].widget->setToolTip(reason.isEmpty() ? QString() : plainToolTip(sentence(reason)));
    m_lines[i].retry->setVisible(state != State::Connected);
  }
  setVisible(!hosts.empty());
}

}  // namespace tdscope::ui
