#pragma once
#include "core/query/grid_query.h"
#include "ui/views/plot_view.h"

namespace tdscope::ui {

/// A plot of the subject's matrix, reduced to the screen and asked for again after each pan or zoom.
class GridView : public PlotView {
 public:
  /// `rowsRun` is the direction of the axis that shows the rows.
  GridView(Qt::Orientation rowsRun, QWidget* parent);

  [[nodiscard]] bool usesCursor() const override { return true; }

 protected:
  /// The columns and cell counts for what is in view; the selection and the rows are filled in afterwards.
  [[nodiscard]] virtual GridRequest request() const = 0;
  /// Called before the first request for a subject.
  virtual void prepare() = 0;
  virtual void drawAnswer() = 0;
  /// What is under the pointer, in the given row of cells.
  [[nodiscard]] virtual QString readOut(std::int64_t cellRow, QPointF coordinates) const = 0;
  /// A standing remark on the exact picture.
  [[nodiscard]] virtual QString caption() const = 0;

  [[nodiscard]] const GridAnswer& answer() const { return m_answer; }
  /// The row number of a position, which may lie between two.
  [[nodiscard]] double rowCoordinate(double position) const;
  [[nodiscard]] static QString cellText(const Extremes& cell);

 private:
  void reset() final;
  void followCursor() final;
  void viewportMoved() final;
  void clickedAt(QPointF coordinates) final;
  void hoveredAt(std::optional<QPointF> coordinates) final;
  void recolour() final;
  void take(GridAnswer answer);
  [[nodiscard]] std::int64_t positionAt(QPointF coordinates) const;

  QCPAxis* m_rowAxis;
  QCPItemStraightLine* m_cursor;
  GridAnswer m_answer;
  LatestJob m_job;
};

}  // namespace tdscope::ui
