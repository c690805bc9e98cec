#include "ui/views/wording.h"

#include <QObject>

#include "core/base/text.h"
#include "core/vocabulary/tensors/scalar.h"
#include "ui/common/qt_text.h"

namespace tdscope::ui {

QString numberText(double value, int digits) { return shown(formatBriefly(value, digits)); }

int digitsWithin(double low, double high, int resolved) {
  constexpr double kMostDigits = 17;
  const double shared = std::floor(std::log10(std::max(std::abs(low), std::abs(high)) / (high - low)));
  return std::isfinite(shared) ? static_cast<int>(std::min(std::max(shared, 0.0) + resolved, kMostDigits)) : resolved;
}

QString extremesText(const Extremes& cell) {
  QStringList parts;
  // A lone value that a float32 cannot hold has more digits worth showing.
  const int lone = static_cast<double>(static_cast<float>(cell.min)) == cell.min ? 7 : 12;
  const int digits = cell.min == cell.max ? lone : digitsWithin(cell.min, cell.max, 5);
  if (cell.hasFinite())
    parts << numberText(cell.min, digits) + (cell.min == cell.max ? "" : " to " + numberText(cell.max, digits));
  if (cell.hasNan) parts << "NaN";
  if (cell.hasInfinity) parts << "inf";
  return parts.join(" and ");
}

QString rowNoun(const RowAxis& rows) {
  return rows.isByAge() ? QObject::tr("step") : (rows.linked ? QObject::tr("row") : QObject::tr("position"));
}

QString rowAxisLabel(const Subject& subject) {
  const QString unit = subject.rows.isByAge() ? QObject::tr("step, oldest first") : rowNoun(subject.rows);
  return subject.axisName(0).empty() ? unit : QStringLiteral("%1 (%2)").arg(axisTitle(subject, 0), unit);
}

QString axisTitle(const Subject& subject, std::size_t axis) {
  constexpr std::size_t kLongestName = 24;
  const std::string name = subject.axisName(axis);
  return name.empty() ? QObject::tr("axis %1").arg(axis) : shown(printableUpTo(name, kLongestName));
}

QString rowsText(const RowAxis& rows, Range positions) {
  const QString noun = sentence(rowNoun(rows));
  const std::int64_t first = rows.rowAt(positions.begin);
  const std::int64_t last = rows.rowAt(std::min(positions.end, rows.count) - 1);
  if (last > first) return QObject::tr("%1s %2 to %3").arg(noun, countText(first), countText(last));
  if (const auto picked = rows.pickedRowAt(positions.begin)) return QObject::tr("Row %1").arg(countText(*picked));
  const QString stored = QObject::tr(" (stored at row %1)").arg(countText(rows.ring.storedRow(first)));
  return noun + " " + countText(first) + (rows.isByAge() ? stored : QString());
}

QString valueNoun(const Subject& subject) {
  if (!subject.dtype || !isComplex(*subject.dtype)) return QObject::tr("value");
  const QStringList parts{QObject::tr("magnitude"), QObject::tr("real part"), QObject::tr("imaginary part"),
                          QObject::tr("phase")};
  return parts[static_cast<int>(subject.selection.part)];
}

}  // namespace tdscope::ui
