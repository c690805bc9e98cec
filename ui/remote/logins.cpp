#include "ui/remote/logins.h"

#include <QApplication>
#include <QDialog>
#include <QPointer>
#include <QWidget>

#include <future>

#include "core/base/error.h"
#include "ui/common/qt_text.h"
#include "ui/jobs/gui_scheduler.h"
#include "ui/remote/prompt_dialog.h"

namespace tdscope::ui {
namespace {

/// Safe on any thread. It is dropped if the window has gone.
void onGuiThread(const QPointer<Logins>& logins, std::function<void(Logins&)> act) {
  QMetaObject::invokeMethod(
      &GuiScheduler::instance(),
      [logins, call = std::move(act)] {
        if (logins) call(*logins);
      },
      Qt::QueuedConnection);
}

}  // namespace

/// A prompt between the worker that waits for its reply and the dialog that shows it.
struct Logins::Asking {
  Host host;
  Prompt prompt;
  std::promise<std::optional<std::string>> reply;
  QPointer<QDialog> dialog;  // for the GUI thread
};

Logins::Logins(QWidget& window, ServicePtr local, bool isAttended)
    : m_window(window),
      m_isAttended(isAttended),
      m_connections(std::make_shared<Connections>(std::move(local), makeHelp())) {
  // The wait spares a second password where one dataset of a host is closed and the next is opened.
  m_closing.setInterval(std::chrono::seconds(30));
  m_closing.setSingleShot(true);
  connect(&m_closing, &QTimer::timeout, this, [this] {
    GuiScheduler::instance().submit(Lane::Action, {}, [all = m_connections](const Job&, const Scheduler::Post&) {
      all->closeUnused();
      return Scheduler::Callback();
    });
  });
}

Logins::~Logins() { GuiScheduler::instance().dispose(std::move(m_connections)); }

void Logins::closeUnusedSoon() { m_closing.start(); }

LoginHelp Logins::makeHelp() {
  const QPointer self(this);
  const auto ask = [self](const Host& host, const Prompt& prompt, const Job& job) {
    const auto asking = std::make_shared<Asking>(Asking{host, prompt});
    auto reply = asking->reply.get_future();
    onGuiThread(self, [asking](Logins& logins) { logins.showPrompt(asking); });
    while (reply.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
      if (!job.stopToken().stop_requested()) continue;
      onGuiThread(self, [asking](Logins&) {
        if (asking->dialog) asking->dialog->reject();
      });
      throw Cancelled();
    }
    return reply.get();
  };
  const auto tell = [self](const std::string& line) {
    onGuiThread(self, [line](Logins& logins) { emit logins.remarked(shown(line)); });
  };
  const auto lost = [self] { onGuiThread(self, [](Logins& logins) { emit logins.connectionLost(); }); };
  return {m_isAttended ? toPath(QApplication::applicationDirPath()) + "/tdscope" : "", ask, tell, lost};
}

void Logins::showPrompt(const std::shared_ptr<Asking>& asking) {
  if (asking->prompt.kind == Prompt::Kind::Install && (m_installsUnasked || !m_isAttended))
    return asking->reply.set_value(m_installsUnasked ? std::optional<std::string>("yes") : std::nullopt);
  ++m_promptCount;
  QWidget* modal = QApplication::activeModalWidget();
  asking->dialog = makePromptDialog(
      asking->host, asking->prompt,
      [asking](std::optional<std::string> text) { asking->reply.set_value(std::move(text)); },
      modal != nullptr && modal->objectName() != "promptDialog" ? modal : &m_window);
  asking->dialog->open();
}

}  // namespace tdscope::ui
