#include "ui/questions/series_map.h"

#include "core/base/text.h"
#include "ui/common/colour_map.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"
#include "ui/views/wording.h"

namespace tdscope::ui {

SeriesMap::SeriesMap(std::shared_ptr<const Series> series, SeriesMeasure measure, const KeyFilter& filter,
                     bool withAuxiliary)
    : m_series(std::move(series)), m_measure(measure) {
  std::optional<ValueRange> logarithms;
  for (std::size_t place = 0; place < m_series->layers.size(); ++place) {
    const SeriesLayer& layer = m_series->layers[place];
    if (layer.isAuxiliary && !withAuxiliary) continue;
    if (!filter.matches(shown(layer.label() + " " + formatKey(layer.key)).toLower().toStdString())) continue;
    m_layers.push_back(place);
    for (const SeriesCell& cell : layer.cells) {
      const double logarithm = std::log10(valueOf(cell).value_or(0));
      if (std::isfinite(logarithm))
        logarithms = logarithms.value_or(ValueRange{logarithm, logarithm}).joined({logarithm, logarithm});
    }
  }
  m_logarithms = logarithms.value_or(ValueRange());
  const std::vector<SeriesStep>& steps = m_series->steps;
  for (std::size_t i = 0; i < steps.size(); ++i)
    m_hasStepNumbers = m_hasStepNumbers && steps[i].step && (i == 0 || steps[i].step != steps[i - 1].step);
}

QStringList SeriesMap::measureTitles() {
  return {tr("Relative change"), tr("Norm"), tr("Largest value"), tr("NaN count"), tr("Drift from the first")};
}

QString SeriesMap::stepTitle(std::size_t step) const {
  const SeriesStep& own = m_series->steps[step];
  return m_hasStepNumbers ? countText(*own.step) : shown(own.name);
}

QStringList SeriesMap::titles() const {
  QStringList all{tr("Layer"), tr("Peak")};
  for (std::size_t step = 0; step < m_series->steps.size(); ++step) all << stepTitle(step);
  return all;
}

std::optional<double> SeriesMap::valueOf(const SeriesCell& cell) const {
  if (m_measure == SeriesMeasure::Change) return cell.change;
  if (m_measure == SeriesMeasure::Drift) return cell.drift;
  if (!cell.magnitudes) return std::nullopt;
  if (m_measure == SeriesMeasure::Nan) return static_cast<double>(cell.magnitudes->nan);
  return m_measure == SeriesMeasure::Norm ? cell.magnitudes->norm : cell.magnitudes->largest;
}

AnswerModel::Cell SeriesMap::stepCell(const SeriesLayer& layer, std::size_t step) const {
  const SeriesCell& own = layer.cells[step];
  const auto value = valueOf(own);
  AnswerModel::Cell made{.order = orderOfChange(value)};
  QStringList lines{shown(layer.label() + ", " + m_series->steps[step].name)};
  if (own.change) lines << tr("Relative change %1").arg(numberText(*own.change));
  if (own.drift) lines << tr("Drift from the first %1").arg(numberText(*own.drift));
  if (const auto& sizes = own.magnitudes) {
    lines << tr("Norm %1, largest value %2").arg(numberText(sizes->norm), numberText(sizes->largest))
          << tr("%1 NaN, %2 infinite").arg(countText(sizes->nan), countText(sizes->inf));
  }
  if (!own.problem.empty()) lines << sentence(shown(own.problem));
  made.toolTip = lines.join('\n');
  if (value) {
    made.text = m_measure == SeriesMeasure::Nan ? countText(own.magnitudes->nan) : numberText(*value, 3);
    if (*value != 0) made.shade = colourAt(viridis(), m_logarithms.shareOf(std::log10(*value)));
  }
  if (own.magnitudes && own.magnitudes->nan + own.magnitudes->inf > 0) {
    made.shade = toneColour(Tone::Bad);
    if (m_measure == SeriesMeasure::Change || m_measure == SeriesMeasure::Drift) {
      made.text = own.magnitudes->nan > 0 ? tr("NaN") : tr("inf");
      made.order = orderOfChange(NAN);
    }
  }
  if (!own.problem.empty()) {
    made.icon = themedIcon("damaged", Tone::Caution);
    // A word for each, since the columns are narrow.
    const std::string_view word = split(own.problem, ' ').front();
    if (!value) made.text = word == "absent" || word == "new" || word == "shape" ? shown(word) : tr("unread");
  }
  return made;
}

AnswerModel::Cell SeriesMap::cell(std::size_t item, int column) const {
  const SeriesLayer& layer = m_series->layers[m_layers[item]];
  if (column >= kFirstStepColumn) return stepCell(layer, static_cast<std::size_t>(column - kFirstStepColumn));
  if (column != kPeakColumn)
    return {.text = shown(layer.label()), .order = static_cast<double>(item), .toolTip = keyText(layer.key)};
  const auto peak =
      std::ranges::max_element(layer.cells, {}, [&](const SeriesCell& each) { return orderOfChange(valueOf(each)); });
  if (peak == layer.cells.end() || !valueOf(*peak)) return {.order = orderOfChange({})};
  AnswerModel::Cell made = stepCell(layer, static_cast<std::size_t>(peak - layer.cells.begin()));
  made.shade = QColor();
  made.icon = {};
  // A layer that moves a little at every step belongs as high as one that jumps as far at once.
  if (const auto drift = layer.greatestDrift(); m_measure == SeriesMeasure::Change && layer.rank() > made.order) {
    made.text = tr("%1 in all").arg(numberText(drift.value_or(0), 3));
    made.toolTip = tr("Its drift from the first checkpoint, which is more than any one change");
    made.order = layer.rank();
  }
  return made;
}

std::pair<QVector<double>, QVector<double>> SeriesMap::curveOf(const SeriesLayer& layer) const {
  QVector<double> steps;
  QVector<double> values;
  for (std::size_t i = 0; i < layer.cells.size(); ++i) {
    steps << (m_hasStepNumbers ? static_cast<double>(*m_series->steps[i].step) : static_cast<double>(i));
    values << valueOf(layer.cells[i]).value_or(NAN);
  }
  return {steps, values};
}

QString SeriesMap::summary() const {
  const std::int64_t marked = std::ranges::count_if(m_layers, [&](std::size_t place) {
    return !std::ranges::all_of(m_series->layers[place].cells, &std::string::empty, &SeriesCell::problem);
  });
  return tr("%1 in %2")
             .arg(shown(formatCount(std::ssize(m_layers), "layer", "layers")),
                  shown(formatCount(std::ssize(m_series->steps), "checkpoint", "checkpoints"))) +
         (marked > 0 ? tr(", %1 with a marked cell").arg(countText(marked)) : QString()) +
         (m_series->unrelated.empty()
              ? QString()
              : tr("; %1 that share no key with them are left out").arg(countText(std::ssize(m_series->unrelated)))) +
         tr(". Brighter is greater, on a log scale. Click a cell for its plots.");
}

}  // namespace tdscope::ui
