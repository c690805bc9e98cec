#include "ui/benchmarks/run_picker.h"

#include <QFileDialog>

#include "core/benchmarks/reference_table.h"
#include "core/benchmarks/results_file.h"
#include "ui/common/qt_text.h"
#include "ui/dialogs/file_dialogs.h"

namespace tdscope::ui {

RunPicker::RunPicker(const QStringList& ownTitles, QWidget* parent)
    : QComboBox(parent),
      m_runs(static_cast<std::size_t>(ownTitles.size())),
      m_firstKept(static_cast<int>(ownTitles.size()) + 2) {
  addItems(ownTitles);
  addItem(tr("A results file…"));
  insertRun(m_firstKept - 2, referenceRun());
  insertRun(m_firstKept - 1, referenceRun(ReferenceColumn::Before));
  setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
  setMinimumContentsLength(16);
  connect(this, &QComboBox::activated, this, [this](int place) { place == count() - 1 ? browse() : choose(place); });
}

void RunPicker::insertRun(int place, BenchmarkRun run) {
  const QString dataset = run.dataset.empty() ? QString() : tr(", of %1").arg(shown(run.dataset));
  insertItem(place, shown(run.title) + dataset);
  m_runs.insert(m_runs.begin() + place, std::move(run));
  m_chosen += place <= m_chosen ? 1 : 0;
}

void RunPicker::setKept(const std::vector<BenchmarkRun>& kept) {
  int place = m_firstKept;
  for (const BenchmarkRun& run : kept) {
    const auto isListed = [&](const BenchmarkRun& listed) { return listed.title == run.title; };
    if (std::none_of(m_runs.begin() + m_firstKept, m_runs.end(), isListed)) insertRun(place++, run);
  }
}

void RunPicker::choose(int place) {
  setCurrentIndex(m_chosen = place);
  emit runChosen();
}

void RunPicker::browse() {
  setCurrentIndex(m_chosen);
  const auto read = [this](const std::vector<std::string>& paths) {
    m_reading.start(
        tr("Reading results"), [path = paths.front()](const Job&) { return readResults(path); },
        [this](BenchmarkRun run) {
          insertRun(m_firstKept++, std::move(run));
          choose(m_firstKept - 1);
        },
        [this](const JobFailure& failure) { emit failed(failure.message); });
  };
  askWhatToOpen(this, tr("Open benchmark results"), QFileDialog::ExistingFile, read, {},
                tr("Google Benchmark or pytest-benchmark (*.json);;All files (*)"));
}

}  // namespace tdscope::ui
