#include "ui/dialogs/scope_editor.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QTreeView>

#include "ui/common/qt_text.h"

namespace tdscope::ui {

ScopeEditor::ScopeEditor(const Focus& focus, bool takesStructure, QWidget* parent)
    : QWidget(parent),
      m_dataset(focus.dataset),
      m_source(new QComboBox(this)),
      m_index(new QLineEdit(this)),
      m_filledOnly(new QCheckBox(tr("Filled rows only"), this)),
      m_keys(new KeyChoiceModel(this)) {
  // The selected node and each dict above it. A leaf is usually selected just to be looked at, so unless it is sliced,
  // the whole dataset is offered first.
  const Selection& selected = focus.subject.selection;
  for (auto end = selected.key.begin();; ++end) {
    const Key& key = m_sources.emplace_back(selected.key.begin(), end);
    m_source->addItem(key.empty() ? tr("All of %1").arg(shown(m_dataset->name)) : keyText(key));
    if (end == selected.key.end()) break;
  }
  if (focus.subject.isDict() || !selected.index.empty()) m_source->setCurrentIndex(m_source->count() - 1);
  m_source->setObjectName("scopeSource");
  m_source->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  m_index->setObjectName("scopeIndex");
  m_index->setText(QString::fromStdString(selected.index));
  m_index->setPlaceholderText(tr("all rows; or 0, or 10:20"));
  m_filledOnly->setObjectName("scopeFilledOnly");
  // An index was typed against the rows that are shown.
  const RowChoice rows = takesStructure && selected.index.empty() ? kWholeCapacity : m_dataset->options.rowChoice;
  m_filledOnly->setChecked(m_dataset->rows.oldestRow != 0 ? rows.oldestFirst : rows.filledOnly);

  QTreeView* list = makeListView("keyChoices", m_keys, this);
  list->setAccessibleName(tr("Keys"));
  list->header()->setStretchLastSection(false);
  list->header()->setSectionResizeMode(KeyChoiceModel::KeyColumn, QHeaderView::Stretch);
  list->setEditTriggers(takesStructure ? QAbstractItemView::AllEditTriggers : QAbstractItemView::NoEditTriggers);
  if (takesStructure) list->setItemDelegateForColumn(KeyChoiceModel::DTypeColumn, new DTypeDelegate(list));
  auto* all = new QCheckBox(tr("All keys"), this);
  all->setObjectName("allKeys");
  all->setChecked(true);

  auto* form = new QFormLayout(this);
  form->setContentsMargins({});
  form->addRow(tr("&From"), m_source);
  form->addRow(tr("&Index"), m_index);
  if (m_dataset->rows.oldestRow != 0) m_filledOnly->setText(tr("Oldest row first"));
  if (!m_dataset->hasUnfilledRows() && m_dataset->rows.oldestRow == 0) {
    m_filledOnly->hide();
  } else {
    form->addRow(QString(), m_filledOnly);
  }
  form->addRow(list);
  form->addRow(all);

  connect(all, &QCheckBox::clicked, m_keys, &KeyChoiceModel::chooseAll);
  connect(m_keys, &KeyChoiceModel::dataChanged, this, &ScopeEditor::changed);
  connect(m_source, &QComboBox::currentIndexChanged, this, &ScopeEditor::listKeys);
  connect(m_index, &QLineEdit::textChanged, this, &ScopeEditor::listKeys);
  connect(m_filledOnly, &QCheckBox::toggled, this, &ScopeEditor::changed);
  listKeys();
}

Selection ScopeEditor::selection() const {
  RowChoice rows = m_dataset->options.rowChoice;
  if (m_dataset->rows.oldestRow != 0) rows.oldestFirst = m_filledOnly->isChecked();
  if (m_dataset->hasUnfilledRows()) rows.filledOnly = m_filledOnly->isChecked();
  return {m_sources[static_cast<std::size_t>(m_source->currentIndex())], m_index->text().toStdString(), rows};
}

void ScopeEditor::listKeys() {
  m_listing.ask(
      {}, m_dataset, ScopeListRequest{selection()},
      [this](std::vector<LeafSummary> entries) {
        m_keys->setEntries(std::move(entries));
        emit changed();
      },
      [this](const JobFailure&) { emit changed(); });  // the plan fails the same way, and says why
  emit changed();
}

}  // namespace tdscope::ui
