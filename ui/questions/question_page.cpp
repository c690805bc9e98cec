#include "ui/questions/question_page.h"

#include <QGuiApplication>
#include <QHBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QTreeView>

#include "ui/common/qt_text.h"
#include "ui/common/turning_box.h"

namespace tdscope::ui {

QuestionPage::QuestionPage(Workspace& workspace, int id, const QString& name, const QStringList& titles,
                           const QString& alignments)
    : DatasetPage(workspace, id, name),
      m_model(new AnswerModel(titles, alignments, this)),
      m_list(makeListView(name + "List", m_model, this)),
      m_stale(plainLabel(name + "Stale", this, tr("Out of date"))),
      m_fields(new QHBoxLayout(new QWidget(this))),
      m_buttons(new QHBoxLayout(new QWidget(this))),
      m_body(new QHBoxLayout),
      m_name(name) {
  exportButton().serve(*m_list);
  m_list->setAccessibleName(sentence(name));
  m_list->header()->setSortIndicator(-1, Qt::AscendingOrder);
  m_list->setSortingEnabled(true);
  m_stale->setAutoFillBackground(true);
  m_stale->setBackgroundRole(QPalette::Highlight);
  m_stale->setForegroundRole(QPalette::HighlightedText);
  m_stale->setContentsMargins(6, 0, 6, 0);
  m_stale->setToolTip(tr("The data has changed, or was read again, since this was asked."));
  m_stale->hide();
  auto* controls = new TurningBox(90 * fontMetrics().averageCharWidth(), this);
  for (QHBoxLayout* row : {m_fields, m_buttons}) {
    row->setContentsMargins({});
    controls->add(row->parentWidget(), row == m_fields ? 1 : 0);
  }
  m_fields->parentWidget()->hide();
  m_buttons->addStretch();
  m_body->addWidget(m_list, 3);
  QHBoxLayout* foot = makeFoot();
  foot->insertWidget(0, m_stale);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(3);
  layout->addWidget(controls);
  layout->addLayout(m_body, 1);
  layout->addLayout(foot);

  // A press is followed by a click, which also comes on a row that is selected already.
  const auto pickAt = [this](const QModelIndex& index) {
    if (!index.isValid() || !dataset()) return;
    this->workspace().catchUp(place());
    pick(m_model->itemAt(index));
  };
  connect(m_list->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this, pickAt] {
    if (m_list->selectionModel()->hasSelection() && QGuiApplication::mouseButtons() == Qt::NoButton)
      pickAt(m_list->currentIndex());
  });
  connect(m_list, &QTreeView::clicked, this, pickAt);
  for (const auto signal : {&Workspace::datasetAdded, &Workspace::datasetRefreshed, &Workspace::snapshotOffered})
    connect(&workspace, signal, this, &QuestionPage::showStaleness);
}

void QuestionPage::forget() {
  m_job.abandon();
  m_revisions.clear();
  showStaleness();
  showItems(0, {});
  offer({}, {});
  summarise({});
}

void QuestionPage::offer(std::function<Sheet()> sheet, Reproduction reproduction) {
  m_sheet = std::move(sheet);
  m_reproduction = std::move(reproduction);
}

Exportable QuestionPage::exportable() const {
  if (!m_sheet) return {};
  return {dataset(), m_name,
          [sheet = m_sheet, order = m_model->items()](const Job&) { return sheet().reordered(order); }, m_reproduction};
}

void QuestionPage::restOn(int place) { m_revisions[workspace().idOf(place)] = workspace().revisionOf(place); }

void QuestionPage::showStaleness() {
  m_stale->setVisible(std::ranges::any_of(m_revisions, [&](const auto& asked) {
    const int at = workspace().placeOf(asked.first);
    return at >= 0 && workspace().revisionOf(at) != asked.second;
  }));
}

void QuestionPage::addField(QWidget* field, int stretch) {
  m_fields->addWidget(field, stretch);
  m_fields->parentWidget()->show();
}

QPushButton* QuestionPage::addButton(const char* name, const QString& text, const std::function<void()>& act) {
  auto* button = new QPushButton(text, this);
  button->setObjectName(name);
  connect(button, &QPushButton::clicked, this, act);
  m_buttons->insertWidget(m_buttons->count() - 1, button);
  return button;
}

void QuestionPage::addBesideList(QWidget* widget) { m_body->addWidget(widget, 2); }

void QuestionPage::addBelowList(QWidget* widget) {
  m_body->setDirection(QBoxLayout::TopToBottom);
  addBesideList(widget);
}

void QuestionPage::showItems(std::size_t count, AnswerModel::Cells cells) {
  m_list->header()->setSortIndicator(-1, Qt::AscendingOrder);
  m_model->setItems(count, std::move(cells));
}

}  // namespace tdscope::ui
