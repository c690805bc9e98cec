#include "ui/dialogs/key_picker.h"

#include <QKeyEvent>
#include <QLineEdit>
#include <QListWidget>
#include <QVBoxLayout>

#include "ui/common/item_views.h"
#include "ui/common/qt_text.h"

namespace tdscope::ui {

KeyPicker::KeyPicker(const Workspace& workspace, const QString& title, QWidget* parent)
    : QDialog(parent), m_workspace(workspace), m_words(new QLineEdit(this)), m_list(new QListWidget(this)) {
  setObjectName("keyPicker");
  setWindowTitle(title);
  setAttribute(Qt::WA_DeleteOnClose);
  m_words->setObjectName("pickerWords");
  m_words->setPlaceholderText(tr("Type part of a key"));
  m_words->setAccessibleName(title);
  m_list->setObjectName("pickerList");
  m_list->setAccessibleName(tr("Matching keys"));
  m_list->setItemDelegate(new RoomyDelegate(m_list));
  m_list->setFocusPolicy(Qt::NoFocus);
  auto* layout = new QVBoxLayout(this);
  layout->addWidget(m_words);
  layout->addWidget(m_list);
  resize(480, 340);
  connect(m_words, &QLineEdit::textChanged, this, &KeyPicker::listMatches);
  connect(m_words, &QLineEdit::returnPressed, this, &KeyPicker::choose);
  connect(m_list, &QListWidget::clicked, this, &KeyPicker::choose);
  listMatches();
}

void KeyPicker::keyPressEvent(QKeyEvent* event) {
  if (event->key() != Qt::Key_Up && event->key() != Qt::Key_Down) return QDialog::keyPressEvent(event);
  const int row = m_list->currentRow() + (event->key() == Qt::Key_Up ? -1 : 1);
  if (row >= 0 && row < m_list->count()) m_list->setCurrentRow(row);
}

void KeyPicker::listMatches() {
  constexpr std::size_t kMostListed = 200;
  const KeyFilter filter(m_words->text());
  const std::string whole = m_words->text().trimmed().toLower().toStdString();
  m_matches.clear();
  m_list->clear();
  for (int turn = 0; turn < m_workspace.count(); ++turn) {
    const int place = (std::max(m_workspace.current(), 0) + turn) % m_workspace.count();
    const OpenDataset& dataset = *m_workspace.dataset(place);
    const QString owner = m_workspace.count() > 1 ? m_workspace.nameOf(dataset) + " / " : QString();
    for (std::size_t item = 1; item < dataset.catalog().entries.size(); ++item) {
      const bool isExact = turn == 0 && dataset.searchText(item) == whole;
      if (!isExact && (m_matches.size() >= kMostListed || !filter.matches(dataset.searchText(item)))) continue;
      const int row = isExact ? 0 : m_list->count();
      const NodeRef& node =
          *m_matches.insert(m_matches.begin() + row, {m_workspace.idOf(place), dataset.catalog().keyOf(item)});
      m_list->insertItem(row, owner + keyText(node.key));
    }
  }
  m_list->setCurrentRow(0);
}

void KeyPicker::choose() {
  if (m_list->currentRow() < 0) return;
  emit chosen(m_matches[static_cast<std::size_t>(m_list->currentRow())]);
  accept();
}

}  // namespace tdscope::ui
