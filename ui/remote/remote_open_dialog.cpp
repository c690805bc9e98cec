#include "ui/remote/remote_open_dialog.h"

#include <QComboBox>
#include <QFormLayout>
#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QVBoxLayout>

#include "core/base/error.h"
#include "ui/common/controls.h"
#include "ui/common/notice.h"
#include "ui/common/theme.h"
#include "ui/remote/folder_browser.h"

namespace tdscope::ui {
namespace {

/// Newest first, each with its text.
std::vector<std::pair<Address, std::string>> recentAddresses(const Settings& settings) {
  std::vector<std::pair<Address, std::string>> addresses;
  for (const std::string& text : settings.recentPaths()) {
    try {
      if (const auto address = parseAddress(text)) addresses.emplace_back(*address, text);
    } catch (const Error&) {
      continue;  // the settings were edited
    }
  }
  return addresses;
}

}  // namespace

RemoteOpenDialog::RemoteOpenDialog(Logins& logins, const Settings& settings, QWidget* parent)
    : QDialog(parent),
      m_logins(logins),
      m_settings(settings),
      m_host(new QComboBox(this)),
      m_prefix(new QLineEdit(this)),
      m_status(new Notice("loginStatus", this)),
      m_browser(new FolderBrowser(this)),
      m_recent(new QListWidget(this)) {
  setObjectName("remoteOpenDialog");
  setAttribute(Qt::WA_DeleteOnClose);
  setWindowTitle(tr("Open on another machine"));
  resize(760, 600);
  m_host->setObjectName("remoteHost");
  m_host->setEditable(true);
  m_host->setInsertPolicy(QComboBox::NoInsert);
  m_host->lineEdit()->setObjectName("remoteHostName");
  m_host->lineEdit()->setPlaceholderText(tr("a host of your SSH config, or user@host:port"));
  m_prefix->setObjectName("remotePrefix");
  m_prefix->setPlaceholderText(tr("optional: srun --jobid N --overlap -N1 -n1, or docker exec -i NAME"));
  auto* logInButton = new QPushButton(tr("Connect"), this);
  logInButton->setObjectName("connectRemote");
  logInButton->setAutoDefault(false);
  m_recent->setObjectName("remoteRecent");
  m_recent->setIconSize({16, 16});
  m_recent->setTextElideMode(Qt::ElideMiddle);
  m_recent->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

  auto* hostRow = new QHBoxLayout;
  hostRow->addWidget(m_host, 1);
  hostRow->addWidget(logInButton);
  auto* form = new QFormLayout;
  form->addRow(tr("Host"), hostRow);
  form->addRow(tr("Start &through"), m_prefix);
  auto* recentForm = new QFormLayout;
  recentForm->addRow(tr("&Recent"), m_recent);
  auto* layout = new QVBoxLayout(this);
  layout->addLayout(form);
  layout->addWidget(m_status);
  layout->addWidget(m_browser, 1);
  layout->addLayout(recentForm);
  layout->addWidget(makeBrowserButtons(*this, tr("Open")));

  connect(logInButton, &QPushButton::clicked, this, &RemoteOpenDialog::logIn);
  for (QLineEdit* field : {m_host->lineEdit(), m_prefix}) {
    connect(field, &QLineEdit::returnPressed, this, &RemoteOpenDialog::logIn);
    connect(field, &QLineEdit::textChanged, this, &RemoteOpenDialog::forgetLogin);
  }
  connect(m_browser, &FolderBrowser::activated, this, &RemoteOpenDialog::accept);
  connect(m_recent, &QListWidget::itemActivated, this, [this](const QListWidgetItem* item) {
    const std::string address = item->data(Qt::UserRole).toByteArray().toStdString();
    emit chosen(address, m_settings.prefixOf(address));
    QDialog::accept();
  });
  connect(&logins, &Logins::remarked, this, [this](const QString& text) {
    if (m_loggingIn.isRunning()) m_status->showMessage(Tone::Info, sentence(text));
  });
  connect(this, &QDialog::finished, &logins, &Logins::closeUnusedSoon);
  listRecent();
  recentForm->setRowVisible(m_recent, m_recent->count() > 0);
  listHosts();
  forgetLogin();
  chainTabsByLayout(*this);
  m_host->setFocus();
}

void RemoteOpenDialog::listRecent() {
  constexpr int kMostLines = 4;
  for (const auto& [address, text] : recentAddresses(m_settings)) {
    const std::string prefix = m_settings.prefixOf(text);
    const QString title = shown(text) + (prefix.empty() ? QString() : tr(", through %1").arg(shown(prefix)));
    (new QListWidgetItem(themedIcon("dataset", Tone::Info), title, m_recent))
        ->setData(Qt::UserRole, QByteArray::fromStdString(text));
    if (const QString label = shown(address.host.label()); m_host->findText(label) < 0) m_host->addItem(label);
  }
  m_recent->setFixedHeight(std::min(m_recent->count(), kMostLines) * m_recent->sizeHintForRow(0) + 8);
}

void RemoteOpenDialog::listHosts() {
  m_listing.start(
      {}, [](const Job&) { return configuredHosts(); },
      [this](const std::vector<std::string>& hosts) {
        // The first item would replace what the user has typed meanwhile.
        const QString typed = m_host->currentText();
        const QSignalBlocker quiet(m_host->lineEdit());
        for (const std::string& host : hosts) {
          if (m_host->findText(shown(host)) < 0) m_host->addItem(shown(host));
        }
        if (!typed.isEmpty()) m_host->setEditText(typed);
        if (!m_host->lineEdit()->isModified()) m_host->lineEdit()->selectAll();
      });
}

void RemoteOpenDialog::forgetLogin() {
  m_loggingIn.abandon();
  m_browser->browse(nullptr, {});
  m_status->showMessage(Tone::Info,
                        tr("Connect to browse the host. tdscope logs in with your own ssh and its config."));
}

void RemoteOpenDialog::logIn() {
  if (m_loggingIn.isRunning()) return;
  forgetLogin();
  const std::string label = m_host->currentText().trimmed().toStdString();
  m_status->showMessage(Tone::Neutral, tr("Connecting to %1…").arg(shown(label)));
  m_loggingIn.start(
      tr("Connecting"),
      [connections = m_logins.connections(), label,
       route = Route::fromEnvironment(m_prefix->text().trimmed().toStdString())](const Job& job) {
        return connections->connect({parseHost(label), route}, job);
      },
      [this](const ServicePtr& service) {
        const auto recent = recentAddresses(m_settings);
        const auto last =
            std::ranges::find(recent, service->remote()->host, [](const auto& each) { return each.first.host; });
        m_status->clear();
        m_browser->browse(service, last != recent.end() ? last->first.path + "/.." : ".");
        m_browser->setFocus();
      },
      [this](const JobFailure& failure) {
        m_status->showMessage(failure.cancelled ? Tone::Neutral : Tone::Bad, failure.message);
      });
}

void RemoteOpenDialog::accept() {
  if (!m_browser->service()) return logIn();
  if (m_browser->chosen().empty()) return;
  emit chosen(m_browser->service()->addressOf(m_browser->chosen()), m_browser->service()->remote()->route.prefix);
  QDialog::accept();
}

}  // namespace tdscope::ui
