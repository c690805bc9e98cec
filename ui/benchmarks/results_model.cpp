#include "ui/benchmarks/results_model.h"

#include "core/benchmarks/report.h"
#include "ui/common/export_button.h"
#include "ui/common/qt_text.h"

namespace tdscope::ui {
namespace {

// The notes start to the right of numbers that end at their column's edge.
constexpr const char* kNoteIndent = "    ";

QStringList columnTitles() {
  QStringList titles(kReportColumns.begin(), kReportColumns.end());
  titles.back().prepend(kNoteIndent);
  return titles;
}

QVariant sortValue(const ComparedCase& compared, int column) {
  constexpr double kLast = -std::numeric_limits<double>::infinity();
  const CaseResult& result = compared.result;
  switch (column) {
    case ResultsModel::MaxColumn: return result.maxSeconds.value_or(kLast);
    case ResultsModel::MeanColumn: return result.ran() ? result.meanSeconds() : kLast;
    case ResultsModel::OpsColumn: return result.ran() ? result.opsPerSecond() : kLast;
    case ResultsModel::BaselineColumn: return compared.baselineOps.value_or(kLast);
    case ResultsModel::ChangeColumn: return compared.change.value_or(kLast);
    default: return shown(reportCells(compared)[static_cast<std::size_t>(column)]);
  }
}

}  // namespace

Tone toneOf(Verdict verdict) {
  if (verdict == Verdict::Improved || verdict == Verdict::Worsened)
    return verdict == Verdict::Improved ? Tone::Good : Tone::Bad;
  return verdict == Verdict::WithinNoise ? Tone::Caution : Tone::Neutral;
}

ResultsModel::ResultsModel(QObject* parent) : TitledTableModel(columnTitles(), parent) {}

void ResultsModel::setCases(std::vector<ComparedCase> cases) {
  const auto isSameCase = [](const ComparedCase& a, const ComparedCase& b) { return a.result.name == b.result.name; };
  const int known = rowCount({});
  if (known == 0 || cases.size() < m_cases.size() ||
      !std::equal(m_cases.begin(), m_cases.end(), cases.begin(), isSameCase)) {
    beginResetModel();
    m_cases = std::move(cases);
    endResetModel();
    return;
  }
  const bool grows = cases.size() > m_cases.size();
  if (grows) beginInsertRows({}, known, static_cast<int>(cases.size()) - 1);
  m_cases = std::move(cases);
  if (grows) endInsertRows();
  emit dataChanged(index(0, 0), index(known - 1, NoteColumn));
}

QVariant ResultsModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const ComparedCase& compared = at(index.row());
  const auto text = [&] { return shown(reportCells(compared)[static_cast<std::size_t>(index.column())]); };
  switch (role) {
    case Qt::DisplayRole: return index.column() == NoteColumn ? kNoteIndent + text() : text();
    case Qt::ToolTipRole: return isNumeric(index.column()) ? QVariant() : plainToolTip(text());
    case Qt::TextAlignmentRole: return alignmentOf(index.column());
    case Qt::ForegroundRole: return index.column() >= ChangeColumn ? toneColour(toneOf(compared.verdict)) : QVariant();
    case kSortRole: return sortValue(compared, index.column());
    case kExactRole: {
      const QVariant value = sortValue(compared, index.column());
      return value.typeId() == QMetaType::Double && std::isfinite(value.toDouble()) ? value : QVariant();
    }
    default: return {};
  }
}

}  // namespace tdscope::ui
