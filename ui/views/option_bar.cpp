#include "ui/views/option_bar.h"

#include <QCheckBox>
#include <QComboBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QSlider>
#include <QSpinBox>

#include "ui/common/flow_layout.h"
#include "ui/common/qt_text.h"

namespace tdscope::ui {

OptionBar::OptionBar(QWidget* parent) : QWidget(parent) {
  (new FlowLayout(this))->setContentsMargins(8, 4, 8, 4);
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Minimum);
}

void OptionBar::add(const QString& name, const QString& title, bool captioned, Option option) {
  option.group = new QWidget(this);
  auto* row = new QHBoxLayout(option.group);
  row->setContentsMargins({});
  row->setSpacing(5);
  if (captioned) row->addWidget(mutedLabel({}, option.group, title));
  row->addWidget(option.control);
  option.control->setObjectName(name);
  option.control->setAccessibleName(title);
  if (!captioned) option.control->setToolTip(title);
  // A text field would take a dropped folder as text.
  for (QWidget* child : option.group->findChildren<QWidget*>()) child->setAcceptDrops(false);
  layout()->addWidget(option.group);
  m_options[name] = std::move(option);
  refresh(name);
}

void OptionBar::addChoice(const QString& name, const QString& title, bool captioned, const QList<Choice>& choices) {
  auto* box = new QComboBox;
  box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  box->setMaximumWidth(fontMetrics().averageCharWidth() * 36);
  connect(box, &QComboBox::activated, this, [this, name, box] { change(name, box->currentData()); });
  add(name, title, captioned, {.control = box, .show = [this, name, box](const QVariant& value) {
                                 const int chosen = box->findData(value.toString());
                                 const int usual = box->findData(m_options.at(name).fallback);
                                 box->setCurrentIndex(chosen >= 0 ? chosen : std::max(usual, 0));
                               }});
  setChoices(name, choices);
}

void OptionBar::addToggle(const QString& name, const QString& title) {
  auto* box = new QCheckBox(title);
  connect(box, &QCheckBox::clicked, this, [this, name](bool on) { change(name, on); });
  add(name, title, false, {.control = box, .show = [box](const QVariant& value) { box->setChecked(value.toBool()); }});
}

void OptionBar::addNumber(const QString& name, const QString& title, std::pair<int, int> limits, int fallback,
                          const QString& lowestText) {
  auto* box = new QSpinBox;
  box->setRange(limits.first, limits.second);
  box->setSpecialValueText(lowestText);
  box->setKeyboardTracking(false);
  box->setStepType(QAbstractSpinBox::AdaptiveDecimalStepType);
  connect(box, &QSpinBox::valueChanged, this, [this, name](int value) { change(name, value); });
  add(name, title, true,
      {.control = box, .fallback = fallback, .show = [box](const QVariant& value) { box->setValue(value.toInt()); }});
}

void OptionBar::addField(const QString& name, const QString& title) {
  auto* field = new QLineEdit;
  addField(name, title, field, 0);
  field->setFixedWidth(fontMetrics().horizontalAdvance("-0.000000e+00"));
}

void OptionBar::addField(const QString& name, const QString& title, QLineEdit* field, int letters) {
  field->setFixedWidth(fontMetrics().averageCharWidth() * letters);
  connect(field, &QLineEdit::editingFinished, this, [this, name, field] {
    if (field->text() != m_state.value(name).toString()) change(name, field->text());
  });
  add(name, title, true, {.control = field, .show = [field](const QVariant& value) {
                            if (field->text() == value.toString()) return;
                            field->setText(value.toString());
                            field->setCursorPosition(0);
                          }});
}

void OptionBar::addSlider(const QString& name, const QString& title) {
  auto* slider = new QSlider(Qt::Horizontal);
  slider->setFixedWidth(90);
  QLabel* value = plainLabel({}, nullptr, "0");
  value->setMinimumWidth(fontMetrics().horizontalAdvance("000"));
  connect(slider, &QSlider::valueChanged, this, [this, name, value](int position) {
    value->setText(countText(position));
    change(name, position);
  });
  add(name, title, true, {.control = slider, .show = [slider](const QVariant& at) { slider->setValue(at.toInt()); }});
  m_options.at(name).group->layout()->addWidget(value);
}

void OptionBar::addWidget(QWidget* control) { layout()->addWidget(control); }

void OptionBar::setChoices(const QString& name, const QList<Choice>& choices, const QString& fallback) {
  Option& option = m_options.at(name);
  auto* box = static_cast<QComboBox*>(option.control);
  box->clear();
  for (const Choice& choice : choices) box->addItem(choice.title, choice.value);
  option.fallback = fallback;
  refresh(name);
}

void OptionBar::setLimits(const QString& name, std::int64_t highest, int fallback) {
  Option& option = m_options.at(name);
  option.fallback = fallback;
  const QScopedValueRollback quiet(m_refreshing, true);
  option.control->setProperty("maximum", static_cast<int>(std::min<std::int64_t>(highest, INT_MAX)));
  refresh(name);
}

void OptionBar::setShown(const QString& name, bool shown) { m_options.at(name).group->setVisible(shown); }

QString OptionBar::choice(const QString& name) const {
  return static_cast<QComboBox*>(m_options.at(name).control)->currentData().toString();
}

int OptionBar::number(const QString& name) const { return m_options.at(name).control->property("value").toInt(); }

std::optional<double> OptionBar::real(const QString& name) const {
  bool isNumber = false;
  const double value = m_state[name].toString().toDouble(&isNumber);
  return isNumber && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

void OptionBar::restore(const QVariantMap& state) {
  m_state = state;
  for (const auto& option : m_options) refresh(option.first);
}

void OptionBar::put(const QString& name, const QVariant& value) {
  m_state[name] = value;
  if (m_options.contains(name)) refresh(name);
}

void OptionBar::change(const QString& name, const QVariant& value) {
  if (m_refreshing) return;
  put(name, value);
  emit changed(name);
}

void OptionBar::refresh(const QString& name) {
  const QScopedValueRollback quiet(m_refreshing, true);
  const Option& option = m_options.at(name);
  option.show(m_state.value(name, option.fallback));
}

}  // namespace tdscope::ui
