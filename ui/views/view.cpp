#include "ui/views/view.h"

#include <QPagedPaintDevice>
#include <QPainter>
#include <QVBoxLayout>

namespace tdscope::ui {

void View::present(const Focus& focus, std::int64_t position) {
  m_focus = focus;
  m_position = position;
  reset();
}

void View::setPosition(std::int64_t position) {
  m_position = position;
  if (dataset()) followCursor();
}

QImage View::toImage() { return grab().toImage(); }

void View::print(QPagedPaintDevice& page) {
  QPainter painter(&page);
  render(&painter);
}

Scheduler::Failed View::reportFailure() {
  return [this](const JobFailure& failure) { emit failed(failure); };
}

void View::setContent(QWidget* content) {
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->addWidget(content);
}

const std::vector<const ViewKind*>& allViews() {
  static const std::vector views{&kOverviewView, &kTableView,     &kLineView, &kImageView,
                                 &kHeatmapView,  &kHistogramView, &kTextView};
  return views;
}

}  // namespace tdscope::ui
