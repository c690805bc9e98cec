#include "ui/benchmarks/run_controls.h"

#include <QComboBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QSpinBox>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/benchmarks/kept_runs.h"
#include "core/benchmarks/reference_table.h"
#include "core/operations/measure.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"

namespace tdscope::ui {

RunControls::RunControls(const Workspace& workspace, QWidget* parent)
    : QWidget(parent),
      m_workspace(workspace),
      m_group(new QComboBox(this)),
      m_filter(new QLineEdit(this)),
      m_repetitions(new QSpinBox(this)),
      m_run(new QPushButton(this)),
      m_python(new QLineEdit(qEnvironmentVariable("TDSCOPE_PYTHON"), this)),
      m_runOnDataset(new QPushButton(this)),
      m_progress(new QProgressBar(this)) {
  m_group->setObjectName("benchGroup");
  m_group->setAccessibleName(tr("Group of cases"));
  m_group->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  m_group->addItem(tr("All cases"), QString());
  m_filter->setObjectName("benchFilter");
  m_filter->setAccessibleName(tr("Filter cases"));
  m_filter->setPlaceholderText(tr("Filter cases"));
  m_filter->setClearButtonEnabled(true);
  m_filter->setAcceptDrops(false);
  m_filter->setMaximumWidth(fontMetrics().averageCharWidth() * 32);
  m_repetitions->setObjectName("benchRepetitions");
  m_repetitions->setAccessibleName(tr("Repetitions"));
  m_repetitions->setToolTip(tr("With several, the spread is shown, and a change within it is marked as noise"));
  m_repetitions->setRange(1, 100);
  m_run->setObjectName("benchRun");
  m_python->setObjectName("benchPython");
  m_python->setAccessibleName(tr("Compare with this Python"));
  m_python->setPlaceholderText(tr("Compare with this Python"));
  m_python->setToolTip(tr("An interpreter that has tensordict, on the dataset's machine: python, or its whole path"));
  m_python->setAcceptDrops(false);
  m_python->setMaximumWidth(fontMetrics().averageCharWidth() * 32);
  m_runOnDataset->setObjectName("benchDataset");
  m_runOnDataset->setToolTip(tr("Only reads the dataset. For the cold figures, its pages are dropped from the cache."));

  auto* row = new QHBoxLayout(this);
  row->setContentsMargins({});
  for (QWidget* part : std::initializer_list<QWidget*>{m_group, m_filter, mutedLabel({}, this, tr("Repetitions")),
                                                       m_repetitions, m_run, m_progress})
    row->addWidget(part, part == m_progress ? 1 : 0);
  row->addStretch();
  row->addWidget(m_python);
  row->addWidget(m_runOnDataset);

  connect(m_run, &QPushButton::clicked, this, &RunControls::runOrCancel);
  connect(m_filter, &QLineEdit::returnPressed, m_run, &QPushButton::click);
  connect(m_runOnDataset, &QPushButton::clicked, this, &RunControls::runOnDataset);
  connect(m_group, &QComboBox::currentIndexChanged, this, &RunControls::refresh);
  connect(m_filter, &QLineEdit::textChanged, this, &RunControls::refresh);
  connect(&workspace, &Workspace::focusChanged, this, &RunControls::refresh);
  m_ticker.setInterval(200);
  connect(&m_ticker, &QTimer::timeout, this, &RunControls::refresh);
  listCases();
  refresh();
}

BenchmarkCases RunControls::chosenCases() const {
  return {m_group->currentData().toString().toStdString(), m_filter->text().toStdString()};
}

void RunControls::listCases() {
  m_listing.start(
      {}, [service = m_workspace.service()](const Job& job) { return service->ask(BenchmarkListRequest(), job); },
      [this](std::vector<std::string> names) {
        m_names = std::move(names);
        for (const std::string& name : m_names) {
          const QString group = shown(name.substr(0, name.find('/')));
          if (m_group->findData(group) < 0) m_group->addItem(group, group);
        }
        m_group->setCurrentIndex(std::max(m_group->findData(shown(kReferenceGroup)), 0));
        refresh();
      },
      [this](const JobFailure& failure) { emit failed(failure.message); });
}

void RunControls::runOnDataset() {
  if (!m_runOnDataset->isEnabled()) return;
  const OpenDatasetPtr& dataset = m_workspace.focus().dataset;
  run(dataset->service(), {.dataset = dataset->path, .python = toPath(m_python->text().trimmed())});
}

void RunControls::runOrCancel() {
  if (m_running.isRunning()) {
    m_running.cancel();
  } else {
    run(m_workspace.service(), chosenCases());
  }
}

void RunControls::run(const ServicePtr& service, const BenchmarkCases& cases) {
  const BenchmarkRequest request{cases, m_repetitions->value()};
  const auto begin = [this, dataset = service->addressOf(cases.dataset)](const std::vector<BenchmarkRun>& kept) {
    emit started(kept, dataset);
  };
  const auto show = [this](const BenchmarkRun& sofar) { emit progressed(sofar); };
  m_running.start(
      tr("Benchmarks"),
      [service, request, begin, show](const Job& job, const Scheduler::Post& post) {
        post([begin, kept = keptRuns()] { begin(kept); });
        BenchmarkRun whole =
            measureOn(*service, request, job, [&](const BenchmarkRun& sofar) { post([show, sofar] { show(sofar); }); });
        try {
          keepRun(whole);
        } catch (const Error& error) {
          if (whole.problem.empty()) whole.problem = error.what();
        }
        return whole;
      },
      [this, show](const BenchmarkRun& whole) {
        show(whole);
        refresh();
      },
      [this](const JobFailure& failure) {
        emit failed(failure.message);
        refresh();
      });
  refresh();
}

void RunControls::refresh() {
  const bool running = m_running.isRunning();
  const std::int64_t count =
      std::ranges::count_if(m_names, [cases = chosenCases()](const std::string& name) { return cases.includes(name); });
  m_run->setText(running ? tr("Cancel") : tr("Run %1").arg(shown(formatCount(count, "case", "cases"))));
  m_run->setIcon(themedIcon(running ? "close" : "play"));
  m_run->setEnabled(running || count > 0);
  const OpenDatasetPtr& dataset = m_workspace.focus().dataset;
  const bool isOnDisk = dataset && !dataset->path.empty();
  const QString name = isOnDisk
                           ? withLiteralAmpersands(fontMetrics().elidedText(shown(dataset->name), Qt::ElideMiddle, 200))
                           : tr("this dataset");
  m_runOnDataset->setText(tr("Benchmark %1").arg(name));
  m_runOnDataset->setEnabled(isOnDisk && !running);
  m_python->setEnabled(isOnDisk && !running);
  m_progress->setVisible(running);
  m_progress->setValue(qRound(100 * m_running.progress()));
  if (running) {
    m_ticker.start();
  } else {
    m_ticker.stop();
  }
}

}  // namespace tdscope::ui
