#include <QLineEdit>
#include <QPlainTextEdit>

#include "core/vocabulary/expression_text.h"
#include "core/vocabulary/requests/entries.h"
#include "ui/common/theme.h"
#include "ui/views/view.h"
#include "ui/views/wording.h"

namespace tdscope::ui {
namespace {

/// For what has no numbers to draw: values, pickles, damaged and empty entries, and a jagged leaf's shapes. Of a text
/// for each row, it shows the one at the cursor.
class TextView final : public View {
 public:
  TextView(Workspace& workspace, QWidget* parent)
      : View(workspace, parent), m_text(new QPlainTextEdit(this)), m_search(new QLineEdit(this)) {
    m_text->setObjectName("nodeText");
    m_text->setReadOnly(true);
    m_text->setFrameShape(QFrame::NoFrame);
    m_text->document()->setDocumentMargin(8);
    m_text->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    m_text->setAcceptDrops(false);
    m_search->setObjectName("searchText");
    m_search->setAccessibleName(tr("Search the text"));
    m_search->setPlaceholderText(tr("Search; Enter for the next"));
    m_search->setFixedWidth(fontMetrics().averageCharWidth() * 32);
    m_search->setAcceptDrops(false);
    options().addWidget(m_search);
    connect(m_search, &QLineEdit::textChanged, this, &TextView::markMatches);
    connect(m_search, &QLineEdit::returnPressed, this, &TextView::findNext);
    setContent(m_text, tr("Text"));
  }

  [[nodiscard]] const RowAxis* cursorAxis() const override {
    return subject().kind == NodeKind::Value && subject().tableRows.linked && subject().tableRows.count > 0
               ? &subject().tableRows
               : nullptr;
  }

  [[nodiscard]] Exportable exportable() const override {
    return exportableOf({}, reproduceValues(*dataset(), selectionAtCursor()));
  }

 private:
  void reset() override {
    m_job.abandon();
    m_searching.abandon();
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
          markMatches();
          if (const RowAxis* rows = cursorAxis()) {
            const QString more = m_matchingRows.isEmpty() ? tr("The table has all rows.") : m_matchingRows;
            emit remarked(rowsText(*rows, {at, at + 1}) + ". " + more);
          }
          if (!std::exchange(m_matchingRows, {}).isEmpty()) findFromStart();
          setProgress(Progress::Complete);
          if (at != position()) followCursor();
        },
        reportFailure());
  }

  void markMatches() {
    constexpr qsizetype kMostMarked = 2000;
    QTextCharFormat marked;
    marked.setBackground(withAlpha(toneColour(Tone::Caution), 0.35F));
    QList<QTextEdit::ExtraSelection> matches;
    for (QTextCursor at(m_text->document()); matches.size() < kMostMarked; matches.append({at, marked})) {
      at = m_text->document()->find(m_search->text(), at, QTextDocument::FindCaseSensitively);
      if (at.isNull()) break;
    }
    m_text->setExtraSelections(matches);
  }

  bool findHere() { return m_text->find(m_search->text(), QTextDocument::FindCaseSensitively); }
  bool findFromStart() {
    m_text->moveCursor(QTextCursor::Start);
    return findHere();
  }

  /// In this text, and then in the rows that follow, round to the first.
  void findNext() {
    if (!dataset() || m_search->text().isEmpty() || findHere()) return;
    if (cursorAxis() == nullptr) return emit remarked(findFromStart() ? QString() : tr("Not found."));
    const std::string test = "contains(" + keyInExpression(subject().selection.key) + ", " +
                             textInExpression(m_search->text().toStdString()) + ")";
    m_searching.ask(
        tr("Searching"), dataset(), FindRequest{test, kMostFoundRows},
        [this](const FoundRows& found) { goToNext(found); },
        [this](const JobFailure& failure) { emit remarked(sentence(failure.message)); });
  }

  void goToNext(const FoundRows& found) {
    const RowAxis& rows = *cursorAxis();
    std::vector<std::int64_t> positions;
    for (const Shape& index : found.rows()) {
      const std::int64_t row = index.empty() ? -1 : index[0];
      if (const auto position = rows.pickedPositionOf(row)) positions.push_back(*position);
      if (!rows.picked.empty()) continue;
      if (rows.rowAt(rows.positionOf(row)) == row) positions.push_back(rows.positionOf(row));
    }
    std::ranges::sort(positions);
    positions.erase(std::unique(positions.begin(), positions.end()), positions.end());
    if (positions.empty()) return emit remarked(tr("Not found in any row."));
    auto next = std::ranges::upper_bound(positions, position());
    if (next == positions.end()) next = positions.begin();
    m_matchingRows =
        tr("Matching row %1 of %2.").arg(countText(next - positions.begin() + 1), countText(std::ssize(positions)));
    if (*next == position()) return followCursor();
    pickPosition(*next);
  }

  QPlainTextEdit* m_text;
  QLineEdit* m_search;
  QString m_matchingRows;  // set from when a search moves the cursor until that row is shown
  LatestJob m_job;
  LatestJob m_searching;
};

int textScore(const Subject& subject) {
  return subject.isDict() || (subject.readable && subject.kind == NodeKind::Tensor) ? 0 : 70;
}

}  // namespace

const ViewKind kTextView{"text", QT_TR_NOOP("Text"), textScore, makeView<TextView>};

}  // namespace tdscope::ui
