#pragma once
#include <vector>

#include "core/vocabulary/plan.h"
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
    SpaceColumn,
    WhyColumn
  };

  explicit PlanModel(QObject* parent);

  void setPlan(Plan plan);
  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;

 private:
  [[nodiscard]] std::size_t size() const override { return m_leaves.size(); }
  [[nodiscard]] bool isNumeric(int /*column*/) const override { return false; }
  [[nodiscard]] QString textOf(std::size_t row, int column) const;

  std::vector<LeafVerdict> m_leaves;
  Catalog m_preview;
  std::vector<std::size_t> m_previewPlaces;  // of each leaf
};

}  // namespace tdscope::ui
