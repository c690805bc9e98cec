#include "ui/questions/dataset_page.h"

#include <QHBoxLayout>
#include <QToolButton>

#include "core/base/text.h"
#include "core/service/download.h"
#include "ui/common/elided_label.h"
#include "ui/common/qt_text.h"
#include "ui/dialogs/file_dialogs.h"
#include "ui/dialogs/path_edit.h"

namespace tdscope::ui {

DatasetPage::DatasetPage(Workspace& workspace, int id, const QString& name)
    : m_workspace(workspace),
      m_id(id),
      m_summary(new ElidedLabel(name + "Summary", this)),
      m_takeAway(new TakeAway([this] { return takings(); }, this)) {
  connect(m_takeAway, &TakeAway::told, this, &DatasetPage::summarise);
  m_summary->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

QHBoxLayout* DatasetPage::makeFoot() {
  auto* foot = new QHBoxLayout;
  foot->addWidget(m_summary, 1);
  foot->addWidget(m_takeAway->makeButton(m_summary->objectName().replace("Summary", "TakeAway"), this));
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

void DatasetPage::saveAs(const QString& suffix, Destination (*destinationOf)(const std::string&), Write write,
                         Saved saved) {
  const auto save = [this, source = dataset(), destinationOf, writer = std::move(write), then = std::move(saved)](
                        const std::string& path, bool downloads) {
    anotherJob().start(
        tr("Saving"),
        [source, writer, destination = destinationOf(path), downloads](const Job& job) {
          return downloads ? writeOnThisMachine(*source, destination, job, writer) : writer(destination.path, job);
        },
        [this, then, path,
         where = downloads ? path : source->service()->addressOf(path)](const std::vector<std::string>& warnings) {
          summarise(tr("Saved to %1").arg(shown(where)) + (warnings.empty() ? "" : ". " + shown(join(warnings, " "))));
          if (then) then(path, warnings);
        },
        [this](const JobFailure& failure) { summarise(tr("Not saved: %1").arg(failure.message)); });
  };
  if (dataset()->isRemote()) return askWhereToCreateFrom(dataset(), suffix, this, save);
  askWhereToCreate(this, shown(dataset()->name), suffix, [save](const std::string& path) { save(path, false); });
}

}  // namespace tdscope::ui
