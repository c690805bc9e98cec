#include <QComboBox>
#include <QPushButton>
#include <QSpinBox>
#include <QTreeView>

#include "core/base/text.h"
#include "core/operations/questions.h"
#include "core/vocabulary/expression_text.h"
#include "core/vocabulary/requests/entries.h"
#include "ui/common/expression_edit.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"
#include "ui/questions/question_page.h"

namespace tdscope::ui {
namespace {

constexpr int kMostListedRows = 100'000;
/// Each may have a long text.
constexpr int kMostRowsWithColumns = 10'000;

AnswerModel::Cell cellOfJson(const Json& cell) {
  constexpr std::size_t kLongestToolTip = 1000;
  const auto* real = cell.as<double>();
  const auto* truth = cell.as<bool>();
  const double order =
      real != nullptr ? *real : (truth != nullptr && *truth ? 1 : static_cast<double>(cell.wholeNumber().value_or(0)));
  return {
      .text = QString::fromStdString(describeCell(cell, 80)),
      .order = order,
      .toolTip = QString::fromStdString(real != nullptr ? formatScalar(*real) : describeCell(cell, kLongestToolTip))};
}

QString indexText(const Shape& index) {
  return index.empty() ? QString() : (index.size() == 1 ? countText(index[0]) : shown(formatShape(index)));
}

/// The rows where an expression is true, or where it is highest or lowest.
class FindPage final : public QuestionPage {
 public:
  FindPage(Workspace& workspace, int id)
      : QuestionPage(workspace, id, "found", {tr("Row")}, "l"),
        m_mode(new QComboBox(this)),
        m_count(new QSpinBox(this)),
        m_expression(new ExpressionEdit("findExpression", {}, this)),
        m_shown(new ExpressionEdit("findColumns", tr("Also show: keys, …"), this)) {
    m_mode->setObjectName("findMode");
    m_mode->setAccessibleName(tr("Which rows"));
    m_mode->addItems({tr("Where"), tr("Highest"), tr("Lowest")});  // as Sought has them
    m_count->setObjectName("findCount");
    m_count->setAccessibleName(tr("How many rows"));
    m_count->setToolTip(m_count->accessibleName());
    m_count->setRange(1, kMostRowsWithColumns);
    m_count->setValue(20);
    m_shown->setAccessibleName(tr("Columns"));
    m_shown->setToolTip(tr("Keys or expressions to show for each row, joined by commas"));
    addField(m_mode);
    addField(m_count);
    addField(m_expression, 2);
    addField(m_shown, 1);
    addButton("runFind", tr("Find"), [this] { search(); });
    m_needRows = {addStepButton("previousFound", "back", tr("Previous row found"), -1),
                  addStepButton("nextFound", "forward", tr("Next row found"), 1),
                  addButton("saveFound", tr("Save…"), [this] { save(); })};
    for (QPushButton* button : m_needRows) button->setEnabled(false);
    for (ExpressionEdit* field : {m_expression, m_shown}) {
      connect(field, &QLineEdit::returnPressed, this, &FindPage::search);
      connect(&workspace, &Workspace::focusChanged, this, [this, field] { field->offerKeysOf(dataset()); });
      field->offerKeysOf(dataset());
    }
    connect(m_mode, &QComboBox::currentIndexChanged, this, [this] {
      showMode();
      search();
      m_expression->setFocus();
    });
    m_count->setKeyboardTracking(false);
    connect(m_count, &QSpinBox::valueChanged, this, &FindPage::search);
    showMode();
  }

  void begin() override { m_expression->setFocus(); }

 private:
  QPushButton* addStepButton(const char* name, const char* icon, const QString& title, int by) {
    QPushButton* button = addButton(name, {}, [this, by] { step(by); });
    button->setIcon(themedIcon(icon));
    button->setAccessibleName(title);
    button->setToolTip(title);
    return button;
  }

  void showMode() {
    const bool ranks = m_mode->currentIndex() > 0;
    m_count->setVisible(ranks);
    m_expression->setPlaceholderText(ranks ? tr("exp(log_probs - old_log_probs)")
                                           : tr("norm(action) > 1 and not next/done"));
  }

  void forget() override {
    QuestionPage::forget();
    m_locating.abandon();
    workspace().setMarks(place(), Mark::Found, {});
    for (QPushButton* button : m_needRows) button->setEnabled(false);
  }

  void search() {
    m_asked = m_expression->text().toStdString();
    m_sought = static_cast<Sought>(m_mode->currentIndex());
    if (trim(m_asked).empty()) return forget();
    const std::vector<std::string> columns = splitExpressions(m_shown->text().toStdString());
    const auto askFor = [this](const QString& label, const auto& request) {
      ask(
          label, [request](const OpenDatasetPtr& source, const Job& job) { return source->ask(request, job); },
          [this, request](auto answer) {
            if (dataset()) take(request, std::make_shared<const decltype(answer)>(std::move(answer)));
          });
    };
    if (m_sought != Sought::True)
      return askFor(tr("Ranking"), TopRequest{m_asked, m_count->value(), m_sought == Sought::Lowest, columns});
    askFor(tr("Searching"), FindRequest{m_asked, columns.empty() ? kMostListedRows : kMostRowsWithColumns, columns});
  }

  [[nodiscard]] Shape rowOf(std::size_t item) const { return unravel(m_found->positions[item], m_found->batchSize); }
  [[nodiscard]] AnswerModel::Cell rowCell(std::size_t item) const {
    return {indexText(rowOf(item)), static_cast<double>(m_found->positions[item])};
  }
  static AnswerModel::Cell shownCell(const ShownCells& cells, int column) {
    return column < std::ssize(cells) ? cellOfJson(cells[static_cast<std::size_t>(column)]) : AnswerModel::Cell();
  }

  void setColumns(QStringList titles, const std::vector<std::string>& columns) {
    for (const std::string& column : columns) titles << shown(column);
    model().setColumns(titles, QString(titles.size(), 'l'));
  }

  void take(const FindRequest& request, const std::shared_ptr<const FoundRows>& found) {
    m_found = found;
    setColumns({tr("Row")}, request.shown);
    showItems(found->positions.size(), [this](std::size_t item, int column) {
      return column == 0 || m_found->cells.empty() ? rowCell(item) : shownCell(m_found->cells[item], column - 1);
    });
    offer([found, request] { return tableOf(*found, request.shown).sheet(); }, reproduce(*dataset(), request));
    markRows();
    summariseRows(tr("%1 of %2 rows").arg(countText(found->count), countText(elementCount(found->batchSize))) +
                  (found->count > request.limit ? tr("; the first %1 are shown").arg(countText(request.limit)) : ""));
  }

  void take(const TopRequest& request, const std::shared_ptr<const Ranking>& ranking) {
    FoundRows rows{std::ssize(ranking->rows), ranking->batchSize, {}, ranking->isOfTimeline};
    for (const RankedRow& ranked : ranking->rows) rows.positions.push_back(*ravel(ranked.row, ranking->batchSize));
    m_found = std::make_shared<const FoundRows>(std::move(rows));
    const bool hasElements =
        std::ranges::any_of(ranking->rows, [](const RankedRow& row) { return !row.element.empty(); });
    const QStringList titles = QStringList{tr("Row"), tr("Value"), tr("At element")}.first(hasElements ? 3 : 2);
    setColumns(titles, request.shown);
    showItems(ranking->rows.size(),
              [this, ranking, own = static_cast<int>(titles.size())](std::size_t item, int column) {
                const RankedRow& ranked = ranking->rows[item];
                if (column >= own) return shownCell(ranked.cells, column - own);
                if (column == 2)
                  return AnswerModel::Cell{indexText(ranked.element),
                                           ranked.element.empty() ? -1 : static_cast<double>(ranked.element[0])};
                return column == 0 ? rowCell(item) : cellOfJson(toJson(ranked.value));
              });
    offer([ranking, request] { return tableOf(*ranking, request.shown).sheet(); }, reproduce(*dataset(), request));
    markRows();
    summariseRows((request.lowest ? tr("The lowest %1 of %2 rows. Click one to go to its value.")
                                  : tr("The highest %1 of %2 rows. Click one to go to its value."))
                      .arg(countText(m_found->count), countText(elementCount(m_found->batchSize))));
  }

  void markRows() {
    std::vector<std::int64_t> marks;
    for (std::size_t item = 0; item < m_found->positions.size() && !m_found->batchSize.empty(); ++item)
      marks.push_back(rowOf(item)[0]);
    std::ranges::sort(marks);
    if (!m_found->isOfTimeline) workspace().setMarks(place(), Mark::Found, {std::move(marks)});
    for (QPushButton* button : m_needRows) button->setEnabled(m_found->count > 0);
  }

  void showFailure(const QString& message) override {
    summarise(message);
    if (!message.startsWith("cannot show")) m_expression->pointAt(message);
  }

  void step(int by) {
    const int count = model().rowCount({});
    if (count == 0) return;
    const int from = list().selectionModel()->hasSelection() ? list().currentIndex().row() : (by > 0 ? -1 : 0);
    list().setCurrentIndex(model().index((from + by + count) % count, 0));
  }

  struct Landing {
    FoundValue value;
    bool hasTokens = false;
  };

  void pick(std::size_t item) override {
    if (m_found->isOfTimeline)
      return summarise(tr("These are rows of its steps. Choose Dataset > Show as steps to go there."));
    const Shape row = rowOf(item);
    if (row.size() == 1) {
      workspace().setRow(row[0]);
    } else {
      workspace().goToValue(workspace().selection().key, row);
    }
    m_locating.start(
        tr("Looking"),
        [source = dataset(), request = LocateRequest{m_asked, row, m_sought}](const Job& job) {
          Landing landing{source->ask(request, job)};
          const auto tokens =
              landing.value.key ? source->ask(DescribeRequest{{*landing.value.key}}, job).tokens : std::nullopt;
          landing.hasTokens = tokens && tokens->areNamedSo;
          return landing;
        },
        [this, row](const Landing& landing) { land(landing, row); },
        [this](const JobFailure& failure) { summarise(failure.message); });
  }

  /// A row of one value leaves the views as they are, so that the rows can be stepped through in any of them.
  void land(Landing landing, const Shape& row) {
    FoundValue& value = landing.value;
    if (place() != workspace().current() || !value.key || row.empty() || (!value.element && !landing.hasTokens)) return;
    const CatalogEntry* entry = dataset()->catalog().find(*value.key);
    if (landing.hasTokens) {
      // A member of a lazy stack has only its own row, so the tokens of all are read from the root.
      const Key key = entry != nullptr && (entry->followsRows || dataset()->batchSize.empty()) ? *value.key : Key();
      if (key.empty()) value.index = row;
      emit viewWanted(key, "tokens");
      workspace().goToValue(key, {row[0]});
    } else if (entry != nullptr && entry->kind == NodeKind::Jagged) {
      emit viewWanted(*value.key, "table");
      workspace().goToValue(*value.key, {row[0]});
    } else {
      return workspace().goToValue(*value.key, value.index);
    }
    emit pointingWanted(value);
  }

  void save() {
    const auto ranked = m_sought == Sought::True ? nullptr : m_found;
    saveAs("-found",
           [source = dataset(), text = m_asked, ranked](const std::string& path, bool allowsLoss, const Job& job) {
             FoundRows all = ranked ? *ranked : source->ask(FindRequest{text, kMostFoundRows}, job);
             std::ranges::sort(all.positions);
             return source->ask(SaveFoundRequest{std::move(all), path, false, allowsLoss, ranked ? "" : text}, job);
           });
  }

  QComboBox* m_mode;
  QSpinBox* m_count;
  ExpressionEdit* m_expression;
  ExpressionEdit* m_shown;
  std::vector<QPushButton*> m_needRows;
  std::string m_asked;
  Sought m_sought = Sought::True;
  std::shared_ptr<const FoundRows> m_found;  // in the answer's order, which for a ranking is not ascending
  LatestJob m_locating;
};

}  // namespace

DatasetPage* makeFindPage(Workspace& workspace, int id) { return new FindPage(workspace, id); }

}  // namespace tdscope::ui
