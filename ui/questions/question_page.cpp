#include "ui/questions/question_page.h"

#include <QFileDialog>
#include <QHBoxLayout>
#include <QHeaderView>
#include <QPushButton>
#include <QTreeView>

#include "core/base/text.h"
#include "core/service/download.h"
#include "ui/common/elided_label.h"
#include "ui/common/qt_text.h"
#include "ui/dialogs/file_dialogs.h"
#include "ui/dialogs/path_edit.h"

namespace tdscope::ui {

QuestionPage::QuestionPage(Workspace& workspace, const QString& name, const QStringList& titles,
                           const QString& alignments)
    : m_workspace(workspace),
      m_model(new AnswerModel(titles, alignments, this)),
      m_list(makeListView(name + "List", m_model, this)),
      m_summary(new ElidedLabel(name + "Summary", this)),
      m_controls(new QHBoxLayout),
      m_body(new QHBoxLayout) {
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  m_list->setAccessibleName(sentence(name));
  m_list->header()->setSortIndicator(-1, Qt::AscendingOrder);
  m_list->setSortingEnabled(true);
  m_summary->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  m_controls->addWidget(m_summary, 3);
  m_body->addWidget(m_list, 3);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 6, 0, 0);
  layout->addLayout(m_controls);
  layout->addLayout(m_body, 1);

  // A press is followed by a click, which also comes on a row that is selected already.
  const auto pickAt = [this](const QModelIndex& index) {
    if (index.isValid() && dataset()) pick(m_model->itemAt(index));
  };
  connect(m_list->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this, pickAt] {
    if (m_list->selectionModel()->hasSelection() && QGuiApplication::mouseButtons() == Qt::NoButton)
      pickAt(m_list->currentIndex());
  });
  connect(m_list, &QTreeView::clicked, this, pickAt);
  // A reload may read the rows in another way.
  connect(&workspace, &Workspace::datasetRemoved, this, [this] {
    if (m_workspace.current() < 0) forget();
  });
  connect(&workspace, &Workspace::selectionChanged, this, [this] {
    const int id = m_workspace.current() < 0 ? -1 : m_workspace.idOf(m_workspace.current());
    if (std::exchange(m_datasetId, id) != id) forget();
  });
}

void QuestionPage::forget() {
  m_job.abandon();
  m_wasAsked = false;
  showItems(0, {});
  summarise({});
}

OpenDatasetPtr QuestionPage::dataset() const {
  return m_workspace.current() < 0 ? nullptr : m_workspace.dataset(m_workspace.current());
}

void QuestionPage::addControl(QWidget* control, int stretch) {
  m_controls->insertWidget(m_controls->count() - 1, control, stretch);
}

QPushButton* QuestionPage::addButton(const char* name, const QString& text, const std::function<void()>& act) {
  auto* button = new QPushButton(text, this);
  button->setObjectName(name);
  connect(button, &QPushButton::clicked, this, act);
  addControl(button);
  return button;
}

void QuestionPage::addBesideList(QWidget* widget) { m_body->addWidget(widget, 2); }

void QuestionPage::showItems(std::size_t count, AnswerModel::Cells cells) {
  m_list->header()->setSortIndicator(-1, Qt::AscendingOrder);
  m_model->setItems(count, std::move(cells));
}

void QuestionPage::summarise(const QString& text) {
  m_summary->setText(sentence(text));
  m_summary->setToolTip(plainToolTip(m_summary->text()));
}

void QuestionPage::summariseRows(const QString& text) {
  const RowModel rows = dataset() ? dataset()->rows : RowModel();
  const std::vector<std::string> guesses = describeGuesses(rows);
  if (guesses.empty()) return summarise(text);
  // First, since the end of a long summary is cut off.
  summarise((rows.isEstimated ? tr("Length guessed. %1") : tr("Order guessed. %1")).arg(sentence(text)));
  m_summary->setToolTip(plainToolTip(sentence(text) + "\n" + shown(join(guesses, " "))));
}

void QuestionPage::saveAs(const QString& suffix, bool isAlwaysFolder, Write write) {
  const auto save = [this, source = dataset(), isAlwaysFolder, writer = std::move(write)](const std::string& path,
                                                                                          bool downloads) {
    const Destination destination = isAlwaysFolder ? Destination{path} : datasetDestination(path);
    m_saving.another().start(
        tr("Saving"),
        [source, writer, destination, downloads](const Job& job) {
          return downloads ? writeOnThisMachine(*source, destination, job, writer) : writer(destination.path, job);
        },
        [this,
         where = downloads ? path : source->service()->addressOf(path)](const std::vector<std::string>& warnings) {
          summarise(tr("Saved to %1").arg(shown(where)) + (warnings.empty() ? "" : ". " + shown(join(warnings, " "))));
        },
        [this](const JobFailure& failure) { summarise(tr("Not saved: %1").arg(failure.message)); });
  };
  if (dataset()->isRemote()) return askWhereToCreateFrom(dataset(), suffix, this, save);
  askWhereToCreate(this, shown(dataset()->name) + suffix, [save](const std::string& path) { save(path, false); });
}

}  // namespace tdscope::ui
