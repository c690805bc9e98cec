#include "ui/benchmarks/benchmark_panel.h"

#include <QSortFilterProxyModel>

#include "core/benchmarks/conclusions.h"
#include "core/benchmarks/kept_runs.h"
#include "core/benchmarks/report.h"
#include "ui/benchmarks/results_chart.h"
#include "ui/benchmarks/results_model.h"
#include "ui/benchmarks/run_controls.h"
#include "ui/benchmarks/run_picker.h"
#include "ui/common/export_button.h"
#include "ui/common/notice.h"
#include "ui/common/qt_text.h"
#include "ui/dialogs/file_dialogs.h"

namespace tdscope::ui {
namespace {

QString explanationOf(const BenchmarkRun& run, const Comparison& comparison) {
  QStringList sentences{
      run.isPython ? BenchmarkPanel::tr("These results are from Python. The Run button times tdscope's own C++.")
                   : BenchmarkPanel::tr("This panel times tdscope's own C++, and your Python only on a dataset.")};
  if (!run.dataset.empty()) sentences << BenchmarkPanel::tr("The dataset is %1.").arg(shown(run.dataset));
  if (run.cases.empty()) {
    sentences << BenchmarkPanel::tr(
        "Run some cases, or choose results. Each run is kept, as the baseline of the next.");
  } else if (comparison.count(Verdict::NotCompared) == std::ssize(run.cases)) {
    sentences << BenchmarkPanel::tr("The baseline has none of these cases.");
  } else {
    sentences << BenchmarkPanel::tr("A change counts from ±5%.");
  }
  return sentences.join(' ');
}

}  // namespace

BenchmarkPanel::BenchmarkPanel(const Workspace& workspace, QWidget* parent)
    : QWidget(parent),
      m_controls(new RunControls(workspace, this)),
      m_results(new RunPicker({tr("The latest run")}, this)),
      m_baseline(new RunPicker({tr("Each case's previous run"), tr("None")}, this)),
      m_export(new QPushButton(themedIcon("export"), tr("Export…"), this)),
      m_problem(new Notice("benchProblem", this, true)),
      m_conclusions(plainLabel("benchConclusions", this)),
      m_headline(plainLabel("benchHeadline", this)),
      m_summary(mutedLabel("benchSummary", this)),
      m_model(new ResultsModel(this)),
      m_sorted(new QSortFilterProxyModel(this)),
      m_table(makeListView("benchTable", m_sorted, this)),
      m_chart(new ResultsChart(*m_table, this)) {
  setObjectName("benchmarkPanel");
  m_sorted->setSourceModel(m_model);
  m_sorted->setSortRole(ResultsModel::kSortRole);
  layOut();

  const auto complain = [this](const QString& message) { m_problem->showMessage(Tone::Bad, sentence(message)); };
  connect(m_controls, &RunControls::failed, this, complain);
  for (RunPicker* picker : {m_results, m_baseline}) {
    connect(picker, &RunPicker::failed, this, complain);
    connect(picker, &RunPicker::runChosen, this, &BenchmarkPanel::showComparison);
  }
  connect(m_controls, &RunControls::started, this,
          [this](const std::vector<BenchmarkRun>& kept, const std::string& dataset) {
            m_loading.abandon();
            for (RunPicker* picker : {m_results, m_baseline}) picker->setKept(kept);
            m_baseline->setOwn(0, latestResults(kept, dataset));
            m_results->setOwn(0, {});
            m_results->choose(0);
          });
  connect(m_controls, &RunControls::progressed, this, [this](const BenchmarkRun& run) {
    m_results->setOwn(0, run);
    showComparison();
  });
  connect(m_export, &QPushButton::clicked, this, &BenchmarkPanel::exportReport);
  connect(m_sorted, &QSortFilterProxyModel::layoutChanged, this, &BenchmarkPanel::showChart);
  showComparison();
  loadKeptRuns();
}

void BenchmarkPanel::layOut() {
  m_results->setObjectName("benchResults");
  m_results->setAccessibleName(tr("Results"));
  m_baseline->setObjectName("benchBaseline");
  m_baseline->setAccessibleName(tr("Baseline"));
  m_export->setObjectName("benchExport");
  m_table->setAccessibleName(tr("Results"));
  auto* exportButton = new ExportButton(
      [this] {
        return Exportable{{}, tr("benchmarks"), sheetOfModel(*m_sorted)};
      },
      this);
  exportButton->serve(*m_table);
  connect(exportButton, &ExportButton::told, this,
          [this](const QString& message) { m_problem->showMessage(Tone::Info, message); });
  m_table->setAlternatingRowColors(true);
  m_table->setTextElideMode(Qt::ElideRight);  // a note starts with its verdict
  m_table->header()->setResizeContentsPrecision(200);
  m_table->header()->setSortIndicator(-1, Qt::AscendingOrder);
  m_table->setSortingEnabled(true);
  for (QLabel* label : {m_conclusions, m_summary}) {
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  }
  QFont bold = font();
  bold.setBold(true);
  m_conclusions->setFont(bold);

  auto* sources = new QHBoxLayout;
  sources->addWidget(mutedLabel({}, this, tr("Show")));
  sources->addWidget(m_results, 1);
  sources->addWidget(mutedLabel({}, this, tr("against")));
  sources->addWidget(m_baseline, 1);
  sources->addWidget(m_export);
  auto* splitter = new QSplitter(Qt::Horizontal, this);
  splitter->addWidget(m_table);
  splitter->addWidget(m_chart);
  splitter->setSizes({960, 300});
  auto* layout = new QVBoxLayout(this);
  layout->addWidget(m_controls);
  layout->addLayout(sources);
  for (QWidget* part : std::initializer_list<QWidget*>{m_problem, m_conclusions, m_headline, m_summary})
    layout->addWidget(part);
  layout->addWidget(splitter, 1);
}

void BenchmarkPanel::runOnDataset() { m_controls->runOnDataset(); }

void BenchmarkPanel::loadKeptRuns() {
  m_loading.start(
      {}, [](const Job&) { return keptRuns(); },
      [this](const std::vector<BenchmarkRun>& kept) {
        if (kept.empty()) return;
        for (RunPicker* picker : {m_results, m_baseline}) picker->setKept(kept);
        m_results->setOwn(0, kept.front());
        m_baseline->setOwn(0, latestResults({kept.begin() + 1, kept.end()}, kept.front().dataset));
        showComparison();
      });
}

void BenchmarkPanel::showComparison() {
  const BenchmarkRun& run = m_results->run();
  m_comparison = Comparison::of(run, m_baseline->run());
  m_model->setCases(m_comparison.cases);
  showChart();
  m_export->setEnabled(!run.cases.empty());
  m_headline->setText(run.cases.empty() ? tr("No results yet") : shown(m_comparison.headline()));

  QStringList conclusions;
  for (const std::string& conclusion : concludeAboutDataset(run)) conclusions << shown(conclusion);
  for (const std::string& conclusion : concludeAboutChange(m_comparison)) conclusions << shown(conclusion);
  m_conclusions->setText(conclusions.join('\n'));
  m_conclusions->setVisible(!conclusions.isEmpty());
  m_summary->setText(explanationOf(run, m_comparison));

  QStringList problems{sentence(shown(run.problem)), sentence(shown(m_baseline->run().problem))};
  problems.removeAll(QString());
  m_problem->showLines(Tone::Caution, problems);
}

void BenchmarkPanel::showChart() {
  std::vector<ComparedCase> inOrder;
  for (int row = 0; row < m_sorted->rowCount(); ++row)
    inOrder.push_back(m_model->at(m_sorted->mapToSource(m_sorted->index(row, 0)).row()));
  m_chart->setCases(std::move(inOrder));
}

void BenchmarkPanel::exportReport() {
  const SaveFormats formats{{"md", tr("Markdown for a pull request")},
                            {"csv", tr("Comma-separated text")},
                            {"json", tr("JSON, usable as a baseline")}};
  askWhereToSave(this, "benchmarks", formats, [this](const std::string& path) {
    m_exporting.start(
        tr("Exporting"),
        [path, run = m_results->run(), comparison = m_comparison](const Job&) {
          writeReport(path, run, comparison);
          return path;
        },
        [this](const std::string& written) {
          m_problem->showMessage(Tone::Good, tr("Exported to %1").arg(shown(written)));
        },
        [this](const JobFailure& failure) { m_problem->showMessage(Tone::Bad, failure.message); });
  });
}

}  // namespace tdscope::ui
