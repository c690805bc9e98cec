#pragma once
#include <QCoreApplication>

#include <memory>

#include "core/vocabulary/requests/series.h"
#include "core/vocabulary/results/value_range.h"
#include "ui/questions/answer_model.h"
#include "ui/state/open_dataset.h"

namespace tdscope::ui {

enum class SeriesMeasure : std::uint8_t { Change, Norm, Largest, Nan, Drift };

/// One measure of a series as shaded cells: a row for each layer, and a column for each step.
class SeriesMap {
  Q_DECLARE_TR_FUNCTIONS(SeriesMap)
 public:
  static constexpr int kPeakColumn = 1;
  static constexpr int kFirstStepColumn = 2;

  SeriesMap(std::shared_ptr<const Series> series, SeriesMeasure measure, const KeyFilter& filter, bool withAuxiliary);

  [[nodiscard]] static QStringList measureTitles();
  [[nodiscard]] const Series& series() const { return *m_series; }
  /// The places of those that pass the filter. An item is a place in this list.
  [[nodiscard]] const std::vector<std::size_t>& layers() const { return m_layers; }
  [[nodiscard]] QStringList titles() const;
  [[nodiscard]] AnswerModel::Cell cell(std::size_t item, int column) const;
  [[nodiscard]] QString summary() const;

  /// True if each checkpoint has a number of its own.
  [[nodiscard]] bool hasStepNumbers() const { return m_hasStepNumbers; }
  [[nodiscard]] QString stepTitle(std::size_t step) const;
  /// The steps, and the measure at each.
  [[nodiscard]] std::pair<QVector<double>, QVector<double>> curveOf(const SeriesLayer& layer) const;

 private:
  [[nodiscard]] std::optional<double> valueOf(const SeriesCell& cell) const;
  [[nodiscard]] AnswerModel::Cell stepCell(const SeriesLayer& layer, std::size_t step) const;

  std::shared_ptr<const Series> m_series;
  SeriesMeasure m_measure;
  std::vector<std::size_t> m_layers;
  ValueRange m_logarithms;
  bool m_hasStepNumbers = true;
};

}  // namespace tdscope::ui
