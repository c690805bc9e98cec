#pragma once
#include "core/benchmarks/comparison.h"
#include "ui/common/item_views.h"
#include "ui/common/theme.h"

namespace tdscope::ui {

[[nodiscard]] Tone toneOf(Verdict verdict);

/// A comparison as a table, in the columns of a report.
class ResultsModel final : public TitledTableModel {
 public:
  enum Column : std::uint8_t { NameColumn, MaxColumn, MeanColumn, OpsColumn, BaselineColumn, ChangeColumn, NoteColumn };
  static constexpr int kSortRole = Qt::UserRole;

  explicit ResultsModel(QObject* parent);

  /// Where the cases so far are the same ones, a view keeps its selection and its place.
  void setCases(std::vector<ComparedCase> cases);
  [[nodiscard]] const ComparedCase& at(int row) const { return m_cases[static_cast<std::size_t>(row)]; }
  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;

 private:
  [[nodiscard]] std::size_t size() const override { return m_cases.size(); }
  [[nodiscard]] bool isNumeric(int column) const override { return column != NameColumn && column != NoteColumn; }

  std::vector<ComparedCase> m_cases;
};

}  // namespace tdscope::ui
