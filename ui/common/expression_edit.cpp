#include "ui/common/expression_edit.h"

#include <QAbstractItemView>
#include <QCompleter>
#include <QKeyEvent>
#include <QRegularExpression>
#include <QStringListModel>

#include "ui/common/qt_text.h"

namespace tdscope::ui {
namespace {

/// Only keys that need no quotes.
QStringList plainKeysOf(const OpenDataset& dataset) {
  static const QRegularExpression kPlain(R"(\A[A-Za-z_][\w/]*\z)");
  QStringList keys;
  const Catalog& catalog = dataset.catalog();
  for (std::size_t place = 0; place < catalog.entries.size();) {
    const CatalogEntry& entry = catalog.entries[place];
    const bool isMember = place > 0 && catalog.entries[entry.parent].kind == NodeKind::Stack && !entry.isStackedView;
    if (isMember && entry.name != "0") {  // they have the same keys, and are too many to list
      place = entry.end;
      continue;
    }
    Key key;
    for (std::size_t at = place++; at > 0; at = catalog.entries[at].parent) {
      const CatalogEntry& step = catalog.entries[at];
      if (step.isStackedView || catalog.entries[step.parent].kind != NodeKind::Stack)
        key.insert(key.begin(), step.name);
    }
    const QString text = keyText(key);
    if ((entry.dtype || entry.kind == NodeKind::Value) && kPlain.match(text).hasMatch()) keys << text;
  }
  keys.removeDuplicates();
  return keys;
}

}  // namespace

ExpressionEdit::ExpressionEdit(const QString& objectName, const QString& example, QWidget* parent)
    : QLineEdit(parent), m_completer(new QCompleter(QStringList(), this)) {
  setObjectName(objectName);
  setAccessibleName(tr("Expression"));
  setPlaceholderText(example);
  m_completer->setWidget(this);
  m_completer->setFilterMode(Qt::MatchContains);
  connect(this, &QLineEdit::textEdited, this, &ExpressionEdit::suggest);
  connect(m_completer, qOverload<const QString&>(&QCompleter::activated), this, &ExpressionEdit::complete);
}

void ExpressionEdit::complete(const QString& key) {
  m_completer->popup()->hide();
  const QSignalBlocker quiet(this);  // or it would suggest again
  cursorBackward(true, static_cast<int>(typedWord().size()));
  insert(key);
}

void ExpressionEdit::offerKeysOf(const OpenDatasetPtr& dataset) { m_unlisted = dataset; }

bool ExpressionEdit::event(QEvent* event) {
  const int key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0;
  const bool chooses = key == Qt::Key_Tab || key == Qt::Key_Return || key == Qt::Key_Enter;
  if (chooses && m_completer->popup()->isVisible()) {
    const QModelIndex chosen = m_completer->popup()->currentIndex();
    if (chosen.isValid() || key == Qt::Key_Tab) {
      complete(chosen.isValid() ? chosen.data().toString() : m_completer->currentCompletion());
      event->accept();
      return true;
    }
  }
  return QLineEdit::event(event);
}

QString ExpressionEdit::typedWord() const {
  static const QRegularExpression kWord(R"(\b[A-Za-z_][\w/]*$)");
  return kWord.match(text().left(cursorPosition())).captured();
}

void ExpressionEdit::suggest() {
  if (const OpenDatasetPtr dataset = std::exchange(m_unlisted, {}).lock())
    static_cast<QStringListModel*>(m_completer->model())->setStringList(plainKeysOf(*dataset));
  const QString word = typedWord();
  m_completer->setCompletionPrefix(word);
  const bool helps = word.size() > 1 && m_completer->completionCount() > 0 && m_completer->currentCompletion() != word;
  if (helps) {
    m_completer->complete();
  } else {
    m_completer->popup()->hide();
  }
}

void ExpressionEdit::pointAt(const QString& error) {
  static const QRegularExpression kColumn(R"(column (\d+):)");
  const int column = kColumn.match(error).captured(1).toInt();
  if (column < 1 || column > text().size()) return;
  setFocus();
  setSelection(column - 1, 1);
}

ExpressionEdit* makeMaskEdit(QWidget* parent) {
  auto* field = new ExpressionEdit("mask", ExpressionEdit::tr("none"), parent);
  field->setToolTip(ExpressionEdit::tr("A key or an expression. Only the values where it is true count."));
  return field;
}

}  // namespace tdscope::ui
