#include "ui/panels/steps_strip.h"

#include <QAction>
#include <QHBoxLayout>
#include <QToolButton>

#include "ui/common/elided_label.h"

namespace tdscope::ui {

StepsStrip::StepsStrip(Workspace& workspace, QAction* nameKeys, QAction* review, QWidget* parent) : QWidget(parent) {
  auto* label = new ElidedLabel("stepLayout", this);
  label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(2, 0, 0, 0);
  layout->setSpacing(4);
  layout->addWidget(label, 1);
  for (QAction* action : {nameKeys, review}) {
    auto* button = new QToolButton(this);
    button->setObjectName(action->objectName() + "Button");
    button->setDefaultAction(action);
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    layout->addWidget(button);
  }
  hide();
  connect(&workspace, &Workspace::focusChanged, this, [this, label, &workspace] {
    const OpenDatasetPtr& dataset = workspace.focus().dataset;
    setVisible(dataset && !dataset->stepLayout.empty());
    if (!dataset) return;
    const bool isGuess = !dataset->layoutGuess.empty();
    label->setText((isGuess ? tr("Layout: %1 (a guess)") : tr("Layout: %1")).arg(shown(dataset->stepLayout)));
    QStringList lines{label->text()};
    if (isGuess) lines << shown(dataset->layoutGuess);
    for (const std::string& line : dataset->unreadContent) lines << tr("Not shown: %1").arg(shown(line));
    if (dataset->isTimeline()) lines << tr("Turn off Dataset > Show as steps to see what the file stores.");
    setToolTip(plainToolTip(lines.join('\n')));
  });
}

}  // namespace tdscope::ui
