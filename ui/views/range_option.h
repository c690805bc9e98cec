#pragma once
#include "core/vocabulary/results/value_range.h"
#include "ui/views/option_bar.h"

namespace tdscope::ui {

/// The one control for a range of values: automatic, percentiles, everything, or two typed ends.
class RangeOption {
 public:
  RangeOption(OptionBar& bar, const QString& title, bool offersPercentiles);

  /// Also shows or hides the fields for the ends.
  [[nodiscard]] RangeChoice choice();
  /// What is in use, so that a manual range starts from there.
  void note(ValueRange range) { m_inUse = range; }
  [[nodiscard]] static bool owns(const QString& option) { return option.startsWith("range"); }

 private:
  OptionBar& m_bar;
  ValueRange m_inUse;
};

}  // namespace tdscope::ui
