#include "ui/panels/statistics_panel.h"

#include <QVBoxLayout>

#include "core/base/text.h"
#include "core/vocabulary/results/statistics_text.h"
#include "ui/common/qt_text.h"
#include "ui/panels/fact_grid.h"
#include "ui/views/wording.h"

namespace tdscope::ui {

StatisticsPanel::StatisticsPanel(const Workspace& workspace, QWidget* parent)
    : QGroupBox(parent), m_facts(new FactGrid(4, this)) {
  setObjectName("statisticsPanel");
  auto* layout = new QVBoxLayout(this);
  layout->addWidget(m_facts);
  layout->addStretch();
  connect(&workspace, &Workspace::focusChanged, this, [this, &workspace] { showFocus(workspace.focus()); });
}

void StatisticsPanel::showFocus(const Focus& focus) {
  m_job.abandon();
  const Subject& subject = focus.subject;
  setTitle(subject.dtype && isComplex(*subject.dtype) ? tr("Statistics of the %1").arg(valueNoun(subject))
                                                      : tr("Statistics"));
  if (focus.dataset && subject.isDict()) return showDict(focus);
  if (!subject.readable) return m_facts->setFacts({{"statNote", tr("No numbers here")}});
  showStatistics(std::nullopt);
  m_job.ask(
      tr("Statistics"), focus.dataset, StatisticsRequest{subject.selection},
      [this](const Statistics& stats) { showStatistics(stats); },
      [this](const JobFailure& failure) {
        m_facts->setFacts({{"statNote", tr("Not computed"), failure.message, !failure.cancelled}});
      });
}

void StatisticsPanel::showDict(const Focus& focus) {
  const OpenDataset& dataset = *focus.dataset;
  const Totals& totals = focus.subject.totals;
  const DictTraits& traits = focus.subject.traits;
  QString kind = focus.subject.selection.key.empty() ? shown(dataset.format) : tr("dict");
  if (traits.stackDim) kind += tr(", stacked lazily along %1").arg(*traits.stackDim);
  if (!traits.shownClass().empty()) kind += tr(", of class %1").arg(shown(traits.shownClass()));
  const std::string rows = dataset.describeRows();
  const QString damaged = totals.damaged > 0 ? tr(", and %1 damaged").arg(countText(totals.damaged)) : QString();
  setTitle(tr("Summary"));
  m_facts->setFacts(
      {{"dictKind", tr("Kind"), kind},
       {"dictRows", tr("Rows"), rows.empty() ? tr("no filled length is recorded") : shown(rows)},
       {"dictLeaves", tr("Holds"),
        tr("%1 in %2").arg(bytesText(totals.bytes), shown(formatCount(totals.leaves, "leaf", "leaves"))) + damaged,
        totals.damaged > 0},
       {"dictDevice", tr("Device"), traits.device ? shown(*traits.device) : tr("none set")}});
}

void StatisticsPanel::showStatistics(const std::optional<Statistics>& stats) {
  const auto count = [&](std::int64_t Statistics::*member) { return stats ? countText((*stats).*member) : "…"; };
  const auto [min, max, mean, spread] = finiteTexts(stats.value_or(Statistics()), 6, stats ? "–" : "…");
  m_facts->setFacts({{"statMin", tr("Min"), shown(min)},
                     {"statMax", tr("Max"), shown(max)},
                     {"statMean", tr("Mean"), shown(mean)},
                     {"statStd", tr("Std"), shown(spread)},
                     {"statCount", tr("Count"), count(&Statistics::count)},
                     {"statZeros", tr("Zeros"), count(&Statistics::zeros)},
                     {"statNan", tr("NaN"), count(&Statistics::nan), stats && stats->nan > 0},
                     {"statInf", tr("Infinite"), count(&Statistics::inf), stats && stats->inf > 0}});
}

}  // namespace tdscope::ui
