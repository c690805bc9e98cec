#include "ui/dialogs/action_dialog.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QProgressBar>
#include <QPushButton>
#include <QTreeView>

#include "core/base/error.h"
#include "core/service/download.h"
#include "ui/common/badge.h"
#include "ui/common/notice.h"
#include "ui/common/qt_text.h"
#include "ui/common/take_away.h"
#include "ui/dialogs/equivalents_box.h"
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
  auto* takeAway = new TakeAway([this] { return Takings{m_dataset, tr("plan"), sheetOfModel(*m_model)}; }, this);
  takeAway->serve(*table);
  connect(takeAway, &TakeAway::told, this,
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
  for (Notice* notice : {m_summary, m_warnings, m_error}) verdict->addWidget(notice);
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
      m_run->setEnabled(!plan.refusal);
      showPlan(std::move(plan));
      const auto* move = std::get_if<MoveRequest>(&planned);
      if (move != nullptr && move->dtype && m_run->isEnabled()) checkRanges(*move);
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

void ActionDialog::checkRanges(const MoveRequest& move) {
  m_warnings->showLines(m_warningLines.isEmpty() ? Tone::Neutral : Tone::Caution,
                        m_warningLines + QStringList(tr("Checking that the values fit…")));
  m_checking.ask(
      tr("Checking ranges"), m_dataset, OverflowRequest{move},
      [this](const std::vector<std::string>& found) { addWarnings(found); },
      [this](const JobFailure& failure) {
        addWarnings({"The values were not checked: " + failure.message.toStdString()});
      });
}

void ActionDialog::showPlan(Plan plan) {
  m_summary->showMessage(Tone::Info, plan.refusal ? QString() : shown(plan.summary()));
  m_error->showMessage(Tone::Bad, sentence(shown(plan.refusal.value_or(""))));
  m_warningLines.clear();
  addWarnings(plan.warnings);
  if (const Remote* remote = m_dataset->service()->remote(); remote != nullptr && !plan.equivalents.command.empty())
    plan.equivalents.differences.push_back(
        tr("These lines are for %1.").arg(shown(remote->host.label())).toStdString());
  m_equivalents->setEquivalents(plan.equivalents);
  m_model->setPlan(std::move(plan));
}

void ActionDialog::showProblem(const QString& message) { showPlan({.refusal = message.toStdString()}); }

void ActionDialog::addWarnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) m_warningLines << shown(warning);
  m_warnings->showLines(Tone::Caution, m_warningLines);
}

void ActionDialog::run() {
  m_error->clear();
  const ServicePtr holder = downloads() ? m_local : m_dataset->service();
  m_running.start(
      windowTitle(),
      [source = m_dataset, holder, chosen = action(), isDownload = downloads()](const Job& job) {
        return isDownload ? runDownload(*source, std::get<CopyRequest>(chosen), *holder, job)
                          : source->ask(RunRequest{chosen}, job);
      },
      [this, holder](ActionReport outcome) { showOutcome(holder, std::move(outcome)); },
      [this](const JobFailure& failure) {
        setRunning(false);
        const QString left = failure.disconnected && !downloads()
                                 ? tr("The host removes what is unfinished, so the result is whole or absent.")
                                 : tr("Nothing was made.");
        m_error->showMessage(failure.cancelled ? Tone::Neutral : Tone::Bad, sentence(failure.message) + ". " + left);
      });
  setRunning(true);
}

void ActionDialog::setRunning(bool running) {
  for (QWidget* input : std::initializer_list<QWidget*>{m_scope, m_options, m_run}) input->setEnabled(!running);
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
  if (outcome.sourceChanged) contradictions << shown(outcome.plan.warnings.back());
  m_error->showLines(Tone::Bad, contradictions);
  const std::string path = service->addressOf(outcome.result.facts.path);
  const QString where = path.empty() ? QString() : tr(" It is at %1").arg(shown(path));
  m_summary->showMessage(contradictions.isEmpty() ? Tone::Good : Tone::Caution,
                         tr("Done. %1%2").arg(shown(outcome.summary()), where));
  m_model->setPlan(std::move(outcome.plan));
  emit produced(service, outcome.result);
}

}  // namespace tdscope::ui
