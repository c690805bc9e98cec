#include "ui/dialogs/action_dialog.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QProgressBar>
#include <QPushButton>
#include <QTreeView>

#include "core/base/error.h"
#include "core/operations/writing.h"
#include "core/remote/download.h"
#include "ui/common/badge.h"
#include "ui/common/export_button.h"
#include "ui/common/notice.h"
#include "ui/common/qt_text.h"
#include "ui/dialogs/equivalents_box.h"
#include "ui/dialogs/loss_box.h"
#include "ui/dialogs/plan_model.h"
#include "ui/dialogs/scope_editor.h"

namespace tdscope::ui {

ActionDialog::ActionDialog(const Focus& focus, const QString& verb, bool takesStructure, QWidget* parent)
    : QDialog(parent),
      m_dataset(focus.dataset),
      m_scope(new ScopeEditor(focus, takesStructure, this)),
      m_options(new QWidget(this)),
      m_form(new QFormLayout(m_options)),
      m_model(new PlanModel(this)),
      m_summary(new Notice("planSummary", this)),
      m_warnings(new Notice("planWarnings", this)),
      m_losses(new LossBox(this)),
      m_error(new Notice("planError", this)),
      m_equivalents(new EquivalentsBox(this)),
      m_progress(new QProgressBar(this)),
      m_run(new QPushButton(verb, this)),
      m_cancel(new QPushButton(tr("Cancel"), this)) {
  setAttribute(Qt::WA_DeleteOnClose);
  resize(1260, 660);
  m_form->setContentsMargins({});
  m_scope->setFixedWidth(fontMetrics().horizontalAdvance('0') * 37);
  QTreeView* table = makeListView("planTable", m_model, this);
  table->setAccessibleName(tr("Plan"));
  auto* exportButton = new ExportButton(
      [this] {
        return Exportable{m_dataset, tr("plan"), sheetOfModel(*m_model)};
      },
      this);
  exportButton->serve(*table);
  connect(exportButton, &ExportButton::told, this,
          [this](const QString& message) { m_warnings->showMessage(Tone::Info, message); });
  table->setSelectionMode(QAbstractItemView::NoSelection);
  table->setTextElideMode(Qt::ElideRight);
  for (const int column : {PlanModel::NowColumn, PlanModel::AfterColumn})
    table->setItemDelegateForColumn(column, new BadgeDelegate(table));
  m_run->setObjectName("runAction");
  m_run->setDefault(true);
  m_cancel->setObjectName("cancelAction");
  m_progress->hide();
  auto* buttons = new QDialogButtonBox(this);
  buttons->addButton(m_run, QDialogButtonBox::AcceptRole);
  buttons->addButton(m_cancel, QDialogButtonBox::RejectRole);

  auto* verdict = new QVBoxLayout;
  verdict->addWidget(m_options);
  verdict->addWidget(table, 1);
  for (QWidget* part : std::initializer_list<QWidget*>{m_summary, m_warnings, m_losses, m_error})
    verdict->addWidget(part);
  auto* columns = new QHBoxLayout;
  columns->setSpacing(16);
  columns->addWidget(m_scope);
  columns->addLayout(verdict, 1);
  verdict->setSpacing(6);
  auto* bottom = new QHBoxLayout;
  bottom->addWidget(m_progress, 1);
  bottom->addWidget(buttons);
  auto* layout = new QVBoxLayout(this);
  layout->setSpacing(10);
  layout->addLayout(columns, 1);
  layout->addWidget(m_equivalents);
  layout->addLayout(bottom);

  connect(buttons, &QDialogButtonBox::accepted, this, &ActionDialog::run);
  connect(buttons, &QDialogButtonBox::rejected, this, &ActionDialog::reject);
  connect(m_scope, &ScopeEditor::changed, this, &ActionDialog::optionsChanged);
  connect(m_losses, &LossBox::changed, this, &ActionDialog::showWhetherItRuns);
  m_settle.setSingleShot(true);
  m_settle.setInterval(60);
  connect(&m_settle, &QTimer::timeout, this, &ActionDialog::replan);
  m_poll.setInterval(100);
  connect(&m_poll, &QTimer::timeout, this,
          [this] { m_progress->setValue(static_cast<int>(m_running.progress() * 100)); });
  optionsChanged();
}

void ActionDialog::reject() {
  if (m_running.isRunning()) {
    m_running.cancel();
  } else {
    QDialog::reject();
  }
}

void ActionDialog::optionsChanged() {
  if (!m_options->isEnabled()) return;
  // Only a plan that has been shown can be run.
  m_hasPlan = false;
  m_run->setEnabled(false);
  m_planning.abandon();
  m_checking.abandon();
  m_settle.start();
}

void ActionDialog::replan() {
  if (!m_scope->isSettled() || !isReady()) return;
  try {
    const AnyAction planned = action();
    const auto take = [this, planned](Plan plan) {
      m_planned = planned;
      showPlan(std::move(plan));
      const auto* move = std::get_if<MoveRequest>(&planned);
      if (move != nullptr && move->dtype && m_hasPlan) checkCasts(planned);
    };
    const auto plan = [source = m_dataset, planned, isDownload = downloads()](const Job& job) {
      return isDownload ? planDownload(*source, std::get<CopyRequest>(planned), job)
                        : source->ask(PlanRequest{planned}, job);
    };
    m_planning.start(tr("Planning"), plan, take, [this](const JobFailure& failure) { showProblem(failure.message); });
  } catch (const Error& error) {
    showProblem(shown(error.what()));
  }
}

void ActionDialog::checkCasts(const AnyAction& move) {
  m_warnings->showLines(m_warningLines.isEmpty() ? Tone::Neutral : Tone::Caution,
                        m_warningLines + QStringList(tr("Checking that the values fit…")));
  m_checking.ask(
      tr("Checking ranges"), m_dataset, PlanRequest{move, true}, [this](Plan plan) { showPlan(std::move(plan)); },
      [this](const JobFailure& failure) {
        m_warnings->showLines(Tone::Caution,
                              m_warningLines + QStringList(tr("The values were not checked: %1").arg(failure.message)));
        showWhetherItRuns();
      });
  showWhetherItRuns();
}

void ActionDialog::showPlan(Plan plan) {
  m_hasPlan = !plan.refusal;
  m_summary->showMessage(Tone::Info, plan.refusal ? QString() : shown(plan.summary()));
  m_error->showMessage(Tone::Bad, sentence(shown(plan.refusal.value_or(""))));
  showWarnings(plan.caveats);
  QStringList lost;
  for (const std::string& line : listLosses(plan.caveats.losses, LossKind::Data)) lost << shown(line);
  m_losses->setLosses(plan.refusal ? QStringList() : lost);
  m_lines = plan.equivalents;
  if (const Remote* remote = m_dataset->service()->remote(); remote != nullptr && !m_lines.python.empty())
    m_lines.differences.push_back(tr("The Python is for %1.").arg(shown(remote->host.label())).toStdString());
  m_model->setPlan(std::move(plan));
  showWhetherItRuns();
}

void ActionDialog::showProblem(const QString& message) {
  m_planned.reset();
  showPlan({.refusal = message.toStdString()});
}

void ActionDialog::showWarnings(const Caveats& caveats) {
  m_warningLines.clear();
  for (const auto& some : {describeLosses(caveats.losses, LossKind::Form), caveats.warnings}) {
    for (const std::string& warning : some) m_warningLines << shown(warning);
  }
  m_warnings->showLines(Tone::Caution, m_warningLines);
}

void ActionDialog::showWhetherItRuns() {
  // A run finds what a cast loses by itself. But a loss can be allowed only once all of it is listed.
  const bool isListed = !m_losses->isAllowed() || !m_checking.isRunning();
  m_run->setEnabled(m_hasPlan && m_options->isEnabled() && !m_losses->stopsTheWrite() && isListed);
  m_equivalents->setEquivalents(m_lines, command());
}

std::string ActionDialog::command() const {
  const auto commandOf = [this]<typename Request>(Request request) {
    request.allowsLoss = m_losses->isAllowed();
    if constexpr (std::is_same_v<Request, CopyRequest>) {
      return commandFor(*m_dataset, request, downloads());
    } else {
      return commandFor(*m_dataset, request);
    }
  };
  return m_planned ? std::visit(commandOf, *m_planned) : "";
}

void ActionDialog::run() {
  m_error->clear();
  m_checking.abandon();
  m_warnings->showLines(Tone::Caution, m_warningLines);
  AnyAction chosen = action();
  std::visit([&](auto& request) { request.allowsLoss = m_losses->isAllowed(); }, chosen);
  const ServicePtr holder = downloads() ? m_local : m_dataset->service();
  m_running.start(
      windowTitle(),
      [source = m_dataset, holder, chosen, isDownload = downloads()](const Job& job) {
        return isDownload ? runDownload(*source, std::get<CopyRequest>(chosen), *holder, job)
                          : source->ask(RunRequest{chosen}, job);
      },
      [this, holder](ActionReport outcome) { showOutcome(holder, std::move(outcome)); },
      [this](const JobFailure& failure) {
        setRunning(false);
        if (!failure.losses.isEmpty()) m_losses->setLosses(failure.losses);
        const QString left = failure.disconnected && !downloads()
                                 ? tr("The host removes what is unfinished, so the result is whole or absent.")
                                 : tr("Nothing was made.");
        m_error->showMessage(failure.cancelled ? Tone::Neutral : Tone::Bad, sentence(failure.message) + ". " + left);
      });
  setRunning(true);
}

void ActionDialog::setRunning(bool running) {
  for (QWidget* input : std::initializer_list<QWidget*>{m_scope, m_options, m_losses}) input->setEnabled(!running);
  showWhetherItRuns();
  m_progress->setValue(0);
  m_progress->setVisible(running);
  if (running) {
    m_poll.start();
  } else {
    m_poll.stop();
  }
}

void ActionDialog::showOutcome(const ServicePtr& service, ActionReport outcome) {
  m_poll.stop();
  m_progress->hide();
  m_run->hide();
  m_cancel->setText(tr("Close"));
  m_cancel->setDefault(true);
  m_cancel->setFocus();
  QStringList contradictions;
  for (const std::string& line : outcome.plan.contradictions()) contradictions << shown(line);
  for (const std::string& line : describeLosses(outcome.plan.caveats.losses, LossKind::Data))
    contradictions << shown(line);
  m_losses->hide();
  showWarnings(outcome.plan.caveats);
  m_error->showLines(Tone::Bad, contradictions);
  const std::string path = service->addressOf(outcome.result.facts.path);
  const QString where = path.empty() ? QString() : tr(" It is at %1").arg(shown(path));
  m_summary->showMessage(contradictions.isEmpty() ? Tone::Good : Tone::Caution,
                         tr("Done. %1%2").arg(shown(outcome.summary()), where));
  m_model->setPlan(std::move(outcome.plan));
  emit produced(service, outcome.result);
}

}  // namespace tdscope::ui
