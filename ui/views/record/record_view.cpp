#include <QScrollArea>

#include "ui/common/qt_text.h"
#include "ui/views/read_ahead.h"
#include "ui/views/record/record_cards.h"
#include "ui/views/view.h"
#include "ui/views/wording.h"

namespace tdscope::ui {
namespace {

/// Every entry of a dict at the row cursor.
class RecordView final : public View {
 public:
  RecordView(Workspace& workspace, QWidget* parent) : View(workspace, parent), m_cards(new RecordCards(this)) {
    auto* scroller = new QScrollArea(this);
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setWidgetResizable(true);
    scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroller->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);  // or its coming would narrow the cards it came for
    scroller->setWidget(m_cards);
    setContent(scroller, tr("Record"));
    connect(m_cards, &RecordCards::activated, this,
            [this](const Key& key) { emit keyPicked(joinKeys(subject().selection.key, key)); });
  }

  [[nodiscard]] const RowAxis* cursorAxis() const override {
    return subject().shape.empty() ? nullptr : &subject().rows;
  }

  [[nodiscard]] Exportable exportable() const override {
    return exportableOf({}, reproduceValues(*dataset(), selectionAtCursor()));
  }

 private:
  void reset() override {
    m_job.abandon();
    m_ahead.stop();
    if (!isRefreshing()) m_cards->setRecord({});
    if (dataset()) followCursor();
  }

  void followCursor() override {
    if (progress() != Progress::Reading && cursorAxis() != nullptr &&
        ReadAhead<RecordRequest>::suits(workspace(), *dataset()))
      return play();
    m_ahead.stop();
    // Superseding each row by the next would show none from a slow disk, so the one under way is finished first.
    if (m_job.isRunning()) return;
    askWithDrafts(m_job, tr("Reading"), RecordRequest{subject().selection, position()},
                  [this, at = position()](Record record, bool isDraft) {
                    draw(at, std::move(record));
                    if (!isDraft && at != position()) followCursor();
                  });
  }

  void play() {
    m_job.abandon();
    const auto requestAt = [this](std::int64_t at) { return RecordRequest{subject().selection, at}; };
    if (auto frame = m_ahead.advance(dataset(), position(), subject().rows.count, workspace().playbackSpeed(),
                                     requestAt, reportFailure()))
      draw(frame->position, std::move(frame->answer));
  }

  void draw(std::int64_t at, Record record) {
    QString text = cursorAxis() != nullptr ? rowsText(subject().rows, {at, at + 1}) + ". " : QString();
    if (record.isCut) text += tr("The first %1 entries. ").arg(countText(kMostRecordFields));
    emit remarked(text +
                  (record.fields.empty() ? tr("This dict has no entries.") : tr("Double-click a card to open it.")));
    const Progress reached = record.isLossy() ? Progress::Lossy : Progress::Complete;
    m_cards->setRecord(std::move(record));
    setProgress(reached);
  }

  RecordCards* m_cards;
  ReadAhead<RecordRequest> m_ahead;
  LatestJob m_job;
};

int recordScore(const Subject& subject) { return subject.isDict() && subject.rows.count > 0 ? 50 : 0; }

}  // namespace

const ViewKind kRecordView{"record", QT_TR_NOOP("Record"), recordScore, makeView<RecordView>};

}  // namespace tdscope::ui
