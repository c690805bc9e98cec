#include "ui/episodes/episode_dialogs.h"

#include <QApplication>
#include <QButtonGroup>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFontDatabase>
#include <QFormLayout>
#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QRadioButton>
#include <QSpinBox>
#include <QVBoxLayout>

#include <limits>

#include "ui/common/expression_edit.h"
#include "ui/common/notice.h"

namespace tdscope::ui {
namespace {

QDialog* makeEpisodeDialog(QWidget* parent, const char* name, const QString& title) {
  auto* dialog = new QDialog(parent);
  dialog->setObjectName(name);
  dialog->setWindowTitle(title);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setMinimumWidth(460);
  new QVBoxLayout(dialog);
  return dialog;
}

QDialogButtonBox* addEpisodeButtons(QDialog* dialog, const QString& acceptance) {
  auto* buttons =
      new QDialogButtonBox(acceptance.isEmpty() ? QDialogButtonBox::Close : QDialogButtonBox::Cancel, dialog);
  if (!acceptance.isEmpty())
    buttons->addButton(acceptance, QDialogButtonBox::AcceptRole)->setObjectName("acceptEpisodes");
  QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  dialog->layout()->addWidget(buttons);
  return buttons;
}

QRadioButton* addEpisodeChoice(QDialog* dialog, QButtonGroup* group, int id, const char* name, const QString& text) {
  auto* choice = new QRadioButton(withLiteralAmpersands(text), dialog);
  choice->setObjectName(name);
  group->addButton(choice, id);
  dialog->layout()->addWidget(choice);
  return choice;
}

}  // namespace

void askForColumn(QWidget* parent, const OpenDatasetPtr& dataset, std::function<void(const std::string&)> add) {
  QDialog* dialog = makeEpisodeDialog(parent, "columnDialog", QDialog::tr("Add a column"));
  auto* field = new ExpressionEdit("columnDefinition", "peak = max(abs(action))", dialog);
  field->offerKeysOf(dataset);
  QLabel* help = mutedLabel(
      {}, dialog,
      QDialog::tr(
          "An expression over the steps, or the key of a text such as the instruction. An outermost sum, mean, "
          "min, max, any, all, first or last is taken over the whole episode; without one, the largest value counts."));
  help->setWordWrap(true);
  for (QWidget* part : std::initializer_list<QWidget*>{field, help}) dialog->layout()->addWidget(part);
  addEpisodeButtons(dialog, QDialog::tr("Add"));
  QObject::connect(dialog, &QDialog::accepted, parent, [field, take = std::move(add)] {
    if (!field->text().trimmed().isEmpty()) take(field->text().trimmed().toStdString());
  });
  dialog->open();
}

void askWhatToSave(QWidget* parent, const EpisodeBook& episodes, std::int64_t selectedCount,
                   std::function<void(EpisodesToSave)> save) {
  using enum EpisodesToSave::Which;
  QDialog* dialog = makeEpisodeDialog(parent, "saveEpisodesDialog", QDialog::tr("Save episodes"));
  const FoundEpisodes& found = episodes.listed()->found;
  const EpisodeCounts& counts = episodes.counts();
  auto* which = new QButtonGroup(dialog);
  const auto offer = [&](EpisodesToSave::Which id, const char* name, const QString& text, std::int64_t count) {
    addEpisodeChoice(dialog, which, static_cast<int>(id), name, QStringLiteral("%1 (%2)").arg(text, countText(count)))
        ->setEnabled(count > 0);
  };
  dialog->layout()->addWidget(mutedLabel({}, dialog, QDialog::tr("Which")));
  offer(NotDropped, "saveNotDropped", QDialog::tr("All that are not dropped"), counts.all - counts.dropped);
  offer(Kept, "saveKept", QDialog::tr("Only those marked keep"), counts.kept);
  offer(Listed, "saveListed", QDialog::tr("Those in the list, in its order"), found.count);
  offer(Selected, "saveSelected", QDialog::tr("Those selected"), selectedCount);
  EpisodesToSave::Which likeliest = selectedCount > 0 ? Selected : NotDropped;
  if (found.count > 0 && found.count < counts.all) likeliest = Listed;
  if (counts.kept + counts.dropped > 0) likeliest = counts.dropped > 0 ? NotDropped : Kept;
  if (selectedCount > 1) likeliest = Selected;
  which->button(static_cast<int>(likeliest))->setChecked(true);
  auto* withDropped = new QCheckBox(QDialog::tr("Also those among them that are dropped"), dialog);
  withDropped->setObjectName("withDropped");
  dialog->layout()->addWidget(withDropped);
  withDropped->setVisible(counts.dropped > 0);
  const auto offerDropped = [which, withDropped] {
    withDropped->setEnabled(which->checkedId() >= static_cast<int>(Listed));
  };
  QObject::connect(which, &QButtonGroup::idToggled, withDropped, offerDropped);
  offerDropped();

  auto* form = new QButtonGroup(dialog);
  dialog->layout()->addWidget(mutedLabel({}, dialog, QDialog::tr("How")));
  if (found.ownSuffix)
    addEpisodeChoice(dialog, form, 1, "saveInLayout",
                     QDialog::tr("In the source's layout (%1)").arg(shown(found.layout)));
  addEpisodeChoice(dialog, form, 0, "saveAsCheckpoint", QDialog::tr("As a checkpoint that TorchRL loads"));
  form->buttons().front()->setChecked(true);
  auto* capacity = new QSpinBox(dialog);
  capacity->setObjectName("capacity");
  capacity->setRange(0, std::numeric_limits<int>::max());
  capacity->setSingleStep(100'000);
  capacity->setGroupSeparatorShown(true);
  capacity->setSpecialValueText(QDialog::tr("just these steps"));
  capacity->setToolTip(QDialog::tr("With room for more steps, training can go on in the checkpoint"));
  capacity->setEnabled(form->checkedId() == 0);
  QObject::connect(form->button(0), &QAbstractButton::toggled, capacity, &QWidget::setEnabled);
  auto* dreamer = new QComboBox(dialog);
  dreamer->setObjectName("dreamerVersion");
  dreamer->addItem(QDialog::tr("as the values tell"), 0);
  dreamer->addItem(QDialog::tr("Dreamer 2: a row's action led to it"), 2);
  dreamer->addItem(QDialog::tr("Dreamer 3: a row's action was taken from it"), 3);
  auto* details = new QFormLayout;
  static_cast<QVBoxLayout*>(dialog->layout())->addLayout(details);
  details->addRow(QDialog::tr("Ca&pacity"), capacity);
  details->addRow(QDialog::tr("&Written by"), dreamer);
  details->setRowVisible(dreamer, found.isOfDreamer);
  addEpisodeButtons(dialog, QDialog::tr("Save…"));
  QObject::connect(dialog, &QDialog::accepted, parent, [=, take = std::move(save)] {
    EpisodeSaving how{.keepsLayout = form->checkedId() == 1,
                      .withDropped = withDropped->isEnabled() && withDropped->isChecked()};
    if (!how.keepsLayout && capacity->value() > 0) how.capacity = capacity->value();
    if (dreamer->currentIndex() > 0) how.dreamerVersion = dreamer->currentData().toInt();
    take({static_cast<EpisodesToSave::Which>(which->checkedId()), how});
  });
  dialog->open();
}

void showSavedEpisodes(QWidget* parent, const SavedEpisodes& saved, const std::string& path) {
  QDialog* dialog = makeEpisodeDialog(parent, "savedEpisodesDialog", QDialog::tr("Saved"));
  dialog->setMinimumWidth(620);
  auto* notice = new Notice("savedEpisodes", dialog);
  QStringList lines{shown(saved.describe())};
  for (const std::string& warning : saved.caveats.sentences()) lines << shown(warning);
  notice->showLines(losesData(saved.caveats.losses) ? Tone::Caution : Tone::Good, lines);
  auto* python = new QPlainTextEdit(QString::fromStdString(saved.python(path)).trimmed(), dialog);
  python->setObjectName("episodesPython");
  python->setAccessibleName(QDialog::tr("The Python that loads them"));
  python->setReadOnly(true);
  python->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  python->setFixedHeight(7 * python->fontMetrics().height());
  for (QWidget* part :
       std::initializer_list<QWidget*>{notice, mutedLabel({}, dialog, QDialog::tr("To load them in Python:")), python})
    dialog->layout()->addWidget(part);
  QPushButton* copy =
      addEpisodeButtons(dialog, {})->addButton(QDialog::tr("Copy the Python"), QDialogButtonBox::ActionRole);
  QObject::connect(copy, &QPushButton::clicked, dialog,
                   [python] { QApplication::clipboard()->setText(python->toPlainText() + '\n'); });
  dialog->open();
}

}  // namespace tdscope::ui
