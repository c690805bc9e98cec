#include <QPlainTextEdit>

#include "core/vocabulary/requests/entries.h"
#include "ui/views/view.h"
#include "ui/views/wording.h"

namespace tdscope::ui {
namespace {

/// For what has no numbers to draw: values, pickles, damaged and empty entries, and a jagged leaf's shapes. Of a text
/// for each row, it shows the one at the cursor.
class TextView final : public View {
 public:
  TextView(Workspace& workspace, QWidget* parent) : View(workspace, parent), m_text(new QPlainTextEdit(this)) {
    m_text->setObjectName("nodeText");
    m_text->setReadOnly(true);
    m_text->setFrameShape(QFrame::NoFrame);
    m_text->document()->setDocumentMargin(8);
    m_text->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    m_text->setAcceptDrops(false);
    setContent(m_text, tr("Text"));
  }

  [[nodiscard]] const RowAxis* cursorAxis() const override {
    return subject().kind == NodeKind::Value && subject().tableRows.linked && subject().tableRows.count > 0
               ? &subject().tableRows
               : nullptr;
  }

 private:
  void reset() override {
    m_job.abandon();
    if (!isRefreshing()) m_text->clear();
    if (!dataset()) return;
    if (subject().kind == NodeKind::Damaged)
      emit remarked(tr("This entry is damaged. The rest of the dataset is still readable."));
    if (subject().kind == NodeKind::Jagged)
      emit remarked(tr("Plots show all components end to end. An index such as 0 picks one."));
    followCursor();
  }

  void followCursor() override {
    if (m_job.isRunning()) return;
    Selection selection = subject().selection;
    if (const RowAxis* rows = cursorAxis()) selection.index = std::to_string(rows->rowAt(position()));
    m_job.ask(
        {}, dataset(), TextRequest{selection},
        [this, at = position()](const std::string& found) {
          const QString text = QString::fromStdString(found).chopped(found.ends_with('\n') ? 1 : 0);
          if (text != m_text->toPlainText()) m_text->setPlainText(text);
          if (const RowAxis* rows = cursorAxis())
            emit remarked(tr("%1. The table has all rows.").arg(rowsText(*rows, {at, at + 1})));
          setProgress(Progress::Complete);
          if (at != position()) followCursor();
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
