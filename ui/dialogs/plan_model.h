#pragma once
#include <vector>

#include "core/actions/plan.h"
#include "ui/common/item_views.h"

namespace tdscope::ui {

/// The verdict on each leaf: predicted and, after the run, observed.
class PlanModel final : public TitledTableModel {
 public:
  enum Column : std::uint8_t {
    KeyColumn,
    ShapeColumn,
    DTypeColumn,
    DeviceColumn,
    NowColumn,
    AfterColumn,
    TakesColumn,
    WhyColumn
  };

  explicit PlanModel(QObject* parent);

  void setPlan(Plan plan);
  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;

 private:
  [[nodiscard]] std::size_t size() const override { return m_leaves.size(); }
  [[nodiscard]] bool isNumeric(int /*column*/) const override { return false; }
  [[nodiscard]] QString textOf(const LeafVerdict& leaf, int column) const;

  std::vector<LeafVerdict> m_leaves;
  Node m_preview = TensorDict();
};

}  // namespace tdscope::ui
