#include "ui/panels/axis_bar.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QSlider>

#include "core/base/error.h"
#include "core/base/text.h"
#include "ui/common/controls.h"
#include "ui/common/flow_layout.h"
#include "ui/common/qt_text.h"

namespace tdscope::ui {
namespace {

constexpr std::size_t kMostAxes = 8;

}  // namespace

AxisBar::AxisBar(Workspace& workspace, QWidget* parent) : QWidget(parent), m_workspace(workspace) {
  setObjectName("axisBar");
  (new FlowLayout(this))->setContentsMargins({});
  while (m_controls.size() < kMostAxes) addControl();
  connect(&workspace, &Workspace::focusChanged, this, &AxisBar::showFocus);
}

void AxisBar::addControl() {
  const std::size_t axis = m_controls.size();
  auto* group = new QWidget(this);
  const Control control{group, mutedLabel({}, group, tr("axis %1").arg(axis)), new QSlider(Qt::Horizontal, group),
                        new QLineEdit(group)};
  control.slider->setObjectName(QStringLiteral("axisSlider%1").arg(axis));
  control.slider->setAccessibleName(tr("Position along axis %1").arg(axis));
  control.slider->setFixedWidth(64);
  control.item->setObjectName(QStringLiteral("axisItem%1").arg(axis));
  control.item->setAccessibleName(tr("Index of axis %1").arg(axis));
  control.item->setPlaceholderText(tr("all"));

  auto* row = new QHBoxLayout(group);
  row->setContentsMargins({});
  row->setSpacing(4);
  for (QWidget* part : std::initializer_list<QWidget*>{control.caption, control.slider, control.item})
    row->addWidget(part);
  layout()->addWidget(group);
  group->hide();
  m_controls.push_back(control);

  connect(control.item, &QLineEdit::textEdited, this, [this, axis](const QString& text) { setItem(axis, text); });
  // The slider's first stop is the whole axis.
  connect(control.slider, &QSlider::valueChanged, this, [this, axis](int value) {
    if (axis >= m_itemOf.size()) return;  // a slider that is held goes on stepping after the selection has changed
    const std::int64_t size = m_workspace.focus().subject.wholeShape.at(axis);
    setItem(axis, value < 0 ? QString() : QString::number(std::min(value * positionsPerStep(size), size - 1)));
  });
}

void AxisBar::setItem(std::size_t axis, const QString& text) {
  m_items[m_itemOf[axis]] = text.trimmed().isEmpty() ? ":" : text.trimmed();
  QStringList items = m_items;
  while (items.endsWith(":")) items.removeLast();
  m_workspace.setIndex(items.join(", ").toStdString());
}

void AxisBar::showFocus() {
  const Subject& subject = m_workspace.focus().subject;
  Shape shape = subject.wholeShape;
  Index index;
  try {
    index = completeIndex(parseIndex(subject.selection.index), shape.size());
  } catch (const Error&) {
    shape.clear();  // it reaches into a jagged leaf's components, which have no common size
  }
  m_items.clear();
  m_itemOf.clear();
  for (const IndexItem& item : index) {
    if (!std::holds_alternative<NewAxis>(item)) m_itemOf.push_back(static_cast<int>(m_items.size()));
    m_items << QString::fromStdString(formatIndex({item}));
  }
  for (std::size_t axis = 0; axis < kMostAxes; ++axis) {
    const Control& control = m_controls[axis];
    control.group->setVisible(axis < shape.size() && shape[axis] > 1);
    if (axis >= shape.size()) continue;
    const std::vector<std::string>& names = subject.labels.whole;
    control.caption->setText(axis < names.size() && !names[axis].empty() ? shown(printableUpTo(names[axis], 16))
                                                                         : tr("axis %1").arg(axis));
    control.item->setFixedWidth(
        fontMetrics().horizontalAdvance(QStringLiteral("%1:%1").arg(std::max<std::int64_t>(shape[axis], 10))) + 12);
    const QString& text = m_items[m_itemOf[axis]];
    if (!control.item->hasFocus()) control.item->setText(text == ":" ? QString() : text);
    control.group->setToolTip(
        tr("%1 long. Slide to hold it at one position, or type a range such as 10:20.").arg(countText(shape[axis])));
    const auto* held = std::get_if<std::int64_t>(&index[static_cast<std::size_t>(m_itemOf[axis])]);
    const std::int64_t step = positionsPerStep(shape[axis]);
    const QSignalBlocker quiet(control.slider);
    control.slider->setRange(-1, static_cast<int>((shape[axis] - 1) / step));
    if (!control.slider->isSliderDown())
      control.slider->setValue(held != nullptr ? static_cast<int>((*held < 0 ? *held + shape[axis] : *held) / step)
                                               : -1);
  }
}

}  // namespace tdscope::ui
