#include "ui/panels/index_bar.h"

#include <QCheckBox>
#include <QComboBox>
#include <QHBoxLayout>
#include <QLineEdit>

#include "ui/common/elided_label.h"
#include "ui/common/notice.h"
#include "ui/common/qt_text.h"
#include "ui/panels/axis_bar.h"

namespace tdscope::ui {

IndexBar::IndexBar(Workspace& workspace, QWidget* parent)
    : QWidget(parent),
      m_workspace(workspace),
      m_title(new ElidedLabel("focusTitle", this)),
      m_index(new QLineEdit(this)),
      m_result(new ElidedLabel("resultShape", this)),
      m_part(new QComboBox(this)),
      m_filledOnly(new QCheckBox(tr("Filled rows only"), this)),
      m_error(new Notice("indexError", this)) {
  QFont bold = font();
  bold.setBold(true);
  m_title->setFont(bold);
  m_result->setForegroundRole(QPalette::PlaceholderText);
  m_index->setObjectName("indexEdit");
  m_index->setAccessibleName(tr("Index"));
  m_index->setPlaceholderText(tr("index, such as 10:20, 0"));
  m_index->setToolTip(tr("NumPy syntax: 3, -1, 10:20:2, ..., None and [0,5,7], joined by commas"));
  m_index->setClearButtonEnabled(true);
  m_index->setMinimumWidth(fontMetrics().averageCharWidth() * 14);
  m_index->setMaximumWidth(fontMetrics().averageCharWidth() * 26);
  m_filledOnly->setObjectName("filledOnly");
  m_part->setObjectName("complexPart");
  m_part->setAccessibleName(tr("The part of complex values to plot"));
  m_part->setToolTip(m_part->accessibleName());
  m_part->addItems({tr("Magnitude"), tr("Real"), tr("Imaginary"), tr("Phase")});

  auto* row = new QHBoxLayout;
  row->addWidget(m_title);
  row->addWidget(plainLabel({}, this, "["));
  row->addWidget(m_index);
  row->addWidget(plainLabel({}, this, "]"));
  row->addWidget(m_result);
  row->addStretch();
  row->addWidget(m_part);
  row->addWidget(m_filledOnly);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->addLayout(row);
  layout->addWidget(new AxisBar(workspace, this));
  layout->addWidget(m_error);
  layout->setSpacing(4);

  connect(m_index, &QLineEdit::textChanged, this,
          [this](const QString& text) { m_workspace.setIndex(text.toStdString()); });
  connect(m_filledOnly, &QCheckBox::clicked, this, [this](bool isOn) {
    const OpenDatasetPtr& dataset = m_workspace.focus().dataset;
    if (!dataset) return;
    RowChoice choice = dataset->options.rowChoice;
    (dataset->ring().oldestRow != 0 ? choice.oldestFirst : choice.filledOnly) = isOn;
    m_workspace.chooseRows(choice);
  });
  connect(m_part, &QComboBox::activated, this,
          [this](int part) { m_workspace.setComplexPart(static_cast<ComplexPart>(part)); });
  connect(&workspace, &Workspace::indexChecked, this, [this](const QString& error) {
    const QString index = QString::fromStdString(m_workspace.selection().index);
    if (m_index->text() != index) m_index->setText(index);
    m_error->showMessage(Tone::Bad, sentence(error));
  });
  connect(&workspace, &Workspace::focusChanged, this, &IndexBar::showFocus);
  showFocus();
}

void IndexBar::focusIndex() {
  m_index->setFocus();
  m_index->selectAll();
}

void IndexBar::showFocus() {
  const Focus& focus = m_workspace.focus();
  const Subject& subject = focus.subject;
  m_title->setText(focus.title());
  const QString shape = subject.kind == NodeKind::Jagged
                            ? tr("%1 components of").arg(countText(subject.tableRows.count))
                            : shown(formatShape(subject.shape));
  m_result->setText(subject.dtype ? tr("→ %1 %2").arg(shape, shown(dtypeName(*subject.dtype)))
                                  : (subject.isDict() && focus.dataset ? tr("→ batch %1").arg(shape) : QString()));
  m_part->setVisible(subject.dtype && isComplex(*subject.dtype));
  const bool followsRows = focus.dataset && focus.dataset->followsRows(subject.selection.key);
  const bool wraps = followsRows && focus.dataset->ring().oldestRow != 0;
  const bool isEstimated = focus.dataset && focus.dataset->rows.isEstimated;
  m_filledOnly->setVisible(wraps || (followsRows && focus.dataset->hasUnfilledRows()));
  const bool isOrderGuessed = focus.dataset && focus.dataset->rows.order != RingOrder::Known;
  if (wraps) {
    m_filledOnly->setText(isOrderGuessed ? tr("Oldest row first (guessed)") : tr("Oldest row first"));
  } else {
    m_filledOnly->setText(isEstimated ? tr("Filled rows only (estimated)") : tr("Filled rows only"));
  }
  const RowChoice choice = focus.dataset ? focus.dataset->options.rowChoice : RowChoice();
  m_filledOnly->setChecked(wraps ? choice.oldestFirst : choice.filledOnly);
  m_filledOnly->setToolTip(focus.dataset ? shown(focus.dataset->describeRows()) : QString());
}

}  // namespace tdscope::ui
