#include <QPlainTextEdit>

#include "core/vocabulary/requests/entries.h"
#include "ui/views/view.h"

namespace tdscope::ui {
namespace {

/// For what has no numbers to draw: values, pickles, damaged and empty entries, and a jagged leaf's shapes.
class TextView final : public View {
 public:
  TextView(Workspace& workspace, QWidget* parent) : View(workspace, parent), m_text(new QPlainTextEdit(this)) {
    m_text->setObjectName("nodeText");
    m_text->setReadOnly(true);
    m_text->setFrameShape(QFrame::NoFrame);
    m_text->document()->setDocumentMargin(14);
    m_text->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    m_text->setAcceptDrops(false);
    setContent(m_text, tr("Text"));
  }

 private:
  void reset() override {
    m_job.abandon();
    m_text->clear();
    if (!dataset()) return;
    if (subject().kind == NodeKind::Damaged)
      emit remarked(tr("This entry is damaged. The rest of the dataset is still readable."));
    if (subject().kind == NodeKind::Jagged)
      emit remarked(tr("Plots show all components end to end. An index such as 0 picks one."));
    m_job.ask(
        {}, dataset(), TextRequest{subject().selection},
        [this](const std::string& text) {
          m_text->setPlainText(QString::fromStdString(text));
          setProgress(Progress::Complete);
        },
        reportFailure());
  }

  QPlainTextEdit* m_text;
  LatestJob m_job;
};

int textScore(const Subject& subject) {
  return subject.isDict() || (subject.readable && subject.kind == NodeKind::Tensor) ? 0 : 70;
}

}  // namespace

const ViewKind kTextView{"text", QT_TR_NOOP("Text"), textScore, makeView<TextView>};

}  // namespace tdscope::ui
