#include "ui/dialogs/equivalents_box.h"

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>

#include "core/base/text.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"

namespace tdscope::ui {

EquivalentsBox::EquivalentsBox(QWidget* parent)
    : QWidget(parent),
      m_python(makeLine("pythonLine")),
      m_command(makeLine("commandLine")),
      m_differences(mutedLabel("pythonDifferences", this)) {
  m_differences->setWordWrap(true);
  auto* form = new QFormLayout(this);
  form->setContentsMargins({});
  form->setVerticalSpacing(4);
  form->addRow(tr("Shell"), m_command);
  form->addRow(tr("Python"), m_python);
  form->addRow(QString(), m_differences);
}

QLineEdit* EquivalentsBox::makeLine(const QString& objectName) {
  auto* line = new QLineEdit(this);
  line->setObjectName(objectName);
  line->setReadOnly(true);
  line->setMaxLength(std::numeric_limits<int>::max());  // the default would cut a long list of keys short
  QFont fixed("monospace");
  fixed.setStyleHint(QFont::Monospace);
  fixed.setPointSizeF(font().pointSizeF());
  line->setFont(fixed);
  QAction* copy = line->addAction(themedIcon("copy"), QLineEdit::TrailingPosition);
  copy->setObjectName(objectName + "Copy");
  copy->setToolTip(tr("Copy"));
  connect(copy, &QAction::triggered, line, [line] { QApplication::clipboard()->setText(line->text()); });
  return line;
}

void EquivalentsBox::setEquivalents(const Equivalents& equivalents, const std::string& command) {
  for (const auto& [line, text] : {std::pair{m_python, &equivalents.python}, {m_command, &command}}) {
    line->setText(QString::fromStdString(*text));
    line->setCursorPosition(0);
    line->setEnabled(!text->empty());
  }
  m_differences->setText(shown(join(equivalents.differences, " ")));
}

}  // namespace tdscope::ui
