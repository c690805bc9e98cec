#include <QPushButton>
#include <QTreeView>

#include "core/base/text.h"
#include "core/service/download.h"
#include "core/vocabulary/requests/find.h"
#include "ui/common/expression_edit.h"
#include "ui/common/qt_text.h"
#include "ui/questions/question_page.h"

namespace tdscope::ui {
namespace {

constexpr std::int64_t kMostListedRows = 100'000;

class FindPage final : public QuestionPage {
 public:
  FindPage(Workspace& workspace, int id)
      : QuestionPage(workspace, id, "found", {tr("Stored at row")}, "l"),
        m_expression(new ExpressionEdit("findExpression", tr("norm(action) > 1 and not next/done"), this)) {
    addField(m_expression, 1);
    addButton("runFind", tr("Find"), [this] { search(); });
    m_needRows = {addButton("previousFound", tr("Previous"), [this] { step(-1); }),
                  addButton("nextFound", tr("Next"), [this] { step(1); }),
                  addButton("saveFound", tr("Save…"), [this] { save(); })};
    for (QPushButton* button : m_needRows) button->setEnabled(false);
    connect(m_expression, &QLineEdit::returnPressed, this, &FindPage::search);
    connect(&workspace, &Workspace::focusChanged, this, [this] { m_expression->offerKeysOf(dataset()); });
    m_expression->offerKeysOf(dataset());
  }

  void begin() override { m_expression->setFocus(); }

 private:
  void forget() override {
    QuestionPage::forget();
    workspace().setMarks(place(), Mark::Found, {});
    for (QPushButton* button : m_needRows) button->setEnabled(false);
  }

  void search() {
    m_asked = m_expression->text().toStdString();
    if (trim(m_asked).empty()) return forget();
    ask(
        tr("Searching"),
        [text = m_asked](const OpenDatasetPtr& source, const Job& job) {
          return source->ask(FindRequest{text, kMostListedRows}, job);
        },
        [this](FoundRows found) { take(std::move(found)); });
  }

  [[nodiscard]] Shape rowOf(std::size_t item) const { return unravel(m_found.positions[item], m_found.batchSize); }

  void take(FoundRows found) {
    m_found = std::move(found);
    showItems(m_found.positions.size(), [this](std::size_t item, int) -> AnswerModel::Cell {
      const Shape row = rowOf(item);
      return {row.size() == 1 ? countText(row[0]) : shown(formatShape(row)), static_cast<double>(item)};
    });
    std::vector<std::int64_t> marks;
    for (std::size_t item = 0; item < m_found.positions.size() && !m_found.batchSize.empty(); ++item)
      marks.push_back(rowOf(item)[0]);
    if (dataset() && !m_found.isOfTimeline) workspace().setMarks(place(), Mark::Found, {std::move(marks)});
    for (QPushButton* button : m_needRows) button->setEnabled(m_found.count > 0);
    summariseRows(
        tr("%1 of %2 rows").arg(countText(m_found.count), countText(elementCount(m_found.batchSize))) +
        (m_found.count > kMostListedRows ? tr("; the first %1 are shown").arg(countText(kMostListedRows)) : ""));
  }

  void showFailure(const QString& message) override {
    summarise(message);
    m_expression->pointAt(message);
  }

  void step(int by) {
    const int count = model().rowCount({});
    if (count == 0) return;
    const int from = list().selectionModel()->hasSelection() ? list().currentIndex().row() : (by > 0 ? -1 : 0);
    list().setCurrentIndex(model().index((from + by + count) % count, 0));
  }

  void pick(std::size_t item) override {
    if (m_found.isOfTimeline)
      return summarise(tr("These are rows of its steps. Choose Dataset > Show as steps to go there."));
    const Shape row = rowOf(item);
    if (row.size() == 1) return workspace().setStoredRow(row[0]);
    workspace().goToValue(workspace().selection().key, row);
  }

  void save() {
    saveAs("-found", datasetDestination, [source = dataset(), text = m_asked](const std::string& path, const Job& job) {
      FoundRows all = source->ask(FindRequest{text, kMostFoundRows}, job);
      return source->ask(SaveFoundRequest{std::move(all), path}, job).warnings;
    });
  }

  ExpressionEdit* m_expression;
  std::vector<QPushButton*> m_needRows;
  std::string m_asked;
  FoundRows m_found;
};

}  // namespace

DatasetPage* makeFindPage(Workspace& workspace, int id) { return new FindPage(workspace, id); }

}  // namespace tdscope::ui
