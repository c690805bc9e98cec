#include "ui/views/range_option.h"

namespace tdscope::ui {

RangeOption::RangeOption(OptionBar& bar, const QString& title, bool offersPercentiles) : m_bar(bar) {
  QList<OptionBar::Choice> modes{{"automatic", OptionBar::tr("Automatic")},
                                 {"full", OptionBar::tr("Min to max")},
                                 {"manual", OptionBar::tr("Manual")}};
  if (offersPercentiles) modes.insert(1, {"percentile", OptionBar::tr("1% to 99%")});
  bar.addChoice("range", title, true, modes);
  bar.addField("rangeLow", OptionBar::tr("from"));
  bar.addField("rangeHigh", OptionBar::tr("to"));
}

RangeChoice RangeOption::choice() {
  const QString mode = m_bar.choice("range");
  for (const char* end : {"rangeLow", "rangeHigh"}) m_bar.setShown(end, mode == "manual");
  if (mode == "percentile") return {RangeMode::Percentile};
  if (mode != "manual") return {mode == "full" ? RangeMode::Full : RangeMode::Automatic};
  const auto endOf = [&](const char* name, double fallback) {
    if (!m_bar.real(name)) m_bar.put(name, QString::number(fallback));
    return m_bar.real(name).value_or(fallback);
  };
  const double low = endOf("rangeLow", m_inUse.low);
  const double high = endOf("rangeHigh", m_inUse.high);
  return {RangeMode::Manual, {std::min(low, high), std::max(low, high)}};
}

}  // namespace tdscope::ui
