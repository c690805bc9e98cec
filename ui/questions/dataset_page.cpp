#include "ui/questions/dataset_page.h"

#include <QHBoxLayout>
#include <QToolButton>

#include "core/base/text.h"
#include "core/remote/download.h"
#include "ui/common/elided_label.h"
#include "ui/common/qt_text.h"
#include "ui/dialogs/file_dialogs.h"
#include "ui/dialogs/loss_box.h"
#include "ui/dialogs/path_edit.h"

namespace tdscope::ui {

DatasetPage::DatasetPage(Workspace& workspace, int id, const QString& name)
    : m_workspace(workspace),
      m_id(id),
      m_summary(new ElidedLabel(name + "Summary", this)),
      m_takeAway(new ExportButton([this] { return exportable(); }, this)) {
  connect(m_takeAway, &ExportButton::told, this, &DatasetPage::summarise);
  m_summary->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

QHBoxLayout* DatasetPage::makeFoot() {
  auto* foot = new QHBoxLayout;
  foot->addWidget(m_summary, 1);
  foot->addWidget(m_takeAway->makeButton(m_summary->objectName().replace("Summary", "ExportButton"), this));
  return foot;
}

void DatasetPage::summarise(const QString& text) {
  m_summary->setText(sentence(text));
  m_summary->setToolTip(plainToolTip(m_summary->text()));
}

void DatasetPage::summariseRows(const QString& text) {
  const RowModel rows = dataset() ? dataset()->rows : RowModel();
  const std::vector<std::string> guesses = dataset() ? dataset()->guesses() : std::vector<std::string>();
  if (guesses.empty()) return summarise(text);
  // First, since the end of a long summary is cut off.
  summarise((rows.isEstimated ? tr("Length guessed. %1") : tr("Order guessed. %1")).arg(sentence(text)));
  m_summary->setToolTip(plainToolTip(sentence(text) + "\n" + shown(join(guesses, " "))));
}

void DatasetPage::startSaving(const Saving& saving, bool allowsLoss) {
  const auto work = [source = saving.source, write = saving.write, path = saving.path, downloads = saving.downloads,
                     allowsLoss](const Job& job) {
    const auto writeTo = [&](const std::string& place, const Job& part) { return write(place, allowsLoss, part); };
    return downloads ? writeOnThisMachine(*source, datasetDestination(path), job, writeTo) : writeTo(path, job);
  };
  anotherJob().start(
      tr("Saving"), work,
      [this, saving](const Caveats& caveats) {
        const std::string where = saving.downloads ? saving.path : saving.source->service()->addressOf(saving.path);
        const std::string remarks = join(caveats.sentences(), " ");
        summarise(tr("Saved to %1").arg(shown(where)) + (remarks.empty() ? "" : ". " + shown(remarks)));
        if (saving.saved) saving.saved(saving.path);
      },
      [this, saving](const JobFailure& failure) {
        summarise(tr("Not saved: %1").arg(failure.message));
        if (!failure.losses.isEmpty())
          askToAllowLoss(this, failure.losses, [this, saving] { startSaving(saving, true); });
      });
}

void DatasetPage::saveAs(const QString& suffix, Write write, Saved saved) {
  const auto save = [this, source = dataset(), writer = std::move(write), then = std::move(saved)](
                        const std::string& path, bool downloads) {
    startSaving({source, writer, then, path, downloads}, false);
  };
  if (dataset()->isRemote()) return askWhereToCreateFrom(dataset(), suffix, this, save);
  askWhereToCreate(this, shown(dataset()->name), suffix, [save](const std::string& path) { save(path, false); });
}

}  // namespace tdscope::ui
