#pragma once
#include <QWidget>

#include "ui/state/workspace.h"

class QPagedPaintDevice;

namespace tdscope::ui {

/// One way of looking at the focus. It asks core/query for plain results, on a worker, and draws only those.
class View : public QWidget {
  Q_OBJECT
 public:
  using QWidget::QWidget;

  /// An empty focus stops the view's work and lets go of the dataset.
  void present(const Focus& focus, std::int64_t position);
  void setPosition(std::int64_t position);

  /// Whether the row cursor means anything for what is shown now.
  [[nodiscard]] virtual bool usesCursor() const { return false; }
  /// The view's own controls, which go beside the tabs. May be null.
  [[nodiscard]] virtual QWidget* controls() const { return nullptr; }
  [[nodiscard]] virtual QImage toImage();
  /// Fills a page whose resolution is the screen's.
  virtual void print(QPagedPaintDevice& page);

 signals:
  /// A line about what is drawn, or what is under the pointer.
  void remarked(const QString& text);
  void failed(const tdscope::ui::JobFailure& failure);
  void positionPicked(std::int64_t position);
  void keyPicked(const tdscope::Key& key);
  void cursorUseChanged();

 protected:
  /// Forget the old focus, and start on the new one if there is one.
  virtual void reset() = 0;
  virtual void followCursor() {}

  [[nodiscard]] const DatasetPtr& dataset() const { return m_focus.dataset; }
  [[nodiscard]] const Subject& subject() const { return m_focus.subject; }
  [[nodiscard]] std::int64_t position() const { return m_position; }
  [[nodiscard]] Scheduler::Failed reportFailure();
  /// Makes `content` fill the view.
  void setContent(QWidget* content);

 private:
  Focus m_focus;
  std::int64_t m_position = 0;
};

/// A new view is a file that defines such a constant, and a line in allViews().
struct ViewKind {
  const char* name;
  const char* title;
  /// 0 if it cannot show the subject. Unless the user has chosen, the highest score is shown.
  int (*score)(const Subject& subject);
  View* (*make)(QWidget* parent);
};

template <typename Kind>
View* makeView(QWidget* parent) {
  return new Kind(parent);
}

extern const ViewKind kOverviewView;
extern const ViewKind kTableView;
extern const ViewKind kLineView;
extern const ViewKind kImageView;
extern const ViewKind kHeatmapView;
extern const ViewKind kHistogramView;
extern const ViewKind kTextView;

/// In the order of their tabs.
[[nodiscard]] const std::vector<const ViewKind*>& allViews();

}  // namespace tdscope::ui
