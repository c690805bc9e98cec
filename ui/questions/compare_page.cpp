#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/typed_numbers.h"
#include "core/operations/questions.h"
#include "core/vocabulary/requests/summaries.h"
#include "ui/common/qt_text.h"
#include "ui/questions/question_page.h"
#include "ui/questions/side_plot.h"

namespace tdscope::ui {
namespace {

/// Compares a dataset with another open one.
class ComparePage final : public QuestionPage {
 public:
  ComparePage(Workspace& workspace, int id)
      : QuestionPage(workspace, id, "differences", {tr("Key"), tr("What"), tr("Relative"), tr("How")}, "llll"),
        m_other(new QComboBox(this)),
        m_distributions(new SidePlot("distributionsPlot", tr("value"), tr("density"), this)) {
    m_other->setObjectName("compareWith");
    m_other->setAccessibleName(tr("The dataset to compare with"));
    m_other->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_other->setMinimumContentsLength(12);
    addField(m_other, 1);
    m_absolute = addTolerance("atol");
    m_relative = addTolerance("rtol");
    m_compare = addButton("runCompare", tr("Compare"), [this] { compare(); });
    m_subtract = addButton("showDifference", tr("Show the difference"), [this] { subtract(); });
    addBesideList(m_distributions);
    connect(&workspace, &Workspace::selectionChanged, this, &ComparePage::listOthers);
    connect(&workspace, &Workspace::datasetRemoved, this, &ComparePage::listOthers, Qt::QueuedConnection);
    connect(m_other, &QComboBox::activated, this, &ComparePage::forget);
    m_subtract->setEnabled(false);
    listOthers();
  }

  void begin() override { m_other->setFocus(); }

 private:
  QLineEdit* addTolerance(const QString& name) {
    auto* field = new QLineEdit(this);
    field->setObjectName(name);
    field->setAccessibleName(name);
    field->setPlaceholderText(name + " 0");
    field->setToolTip(tr("Values are the same if |a − b| ≤ atol + rtol × |b|"));
    field->setFixedWidth(fontMetrics().averageCharWidth() * 9);
    connect(field, &QLineEdit::returnPressed, this, &ComparePage::compare);
    addField(field);
    return field;
  }

  void listOthers() {
    const QVariant chosen = m_other->currentData();
    m_other->clear();
    for (int at = 0; at < workspace().count(); ++at) {
      if (at != place())
        m_other->addItem(tr("with %1").arg(workspace().nameOf(*workspace().dataset(at))), workspace().idOf(at));
    }
    m_other->setCurrentIndex(std::max(0, m_other->findData(chosen)));
    m_compare->setEnabled(m_other->count() > 0);
    if (m_other->currentData() != chosen) forget();
    if (!wasAsked()) summarise(m_other->count() == 0 ? tr("Open a second dataset to compare this one with.") : "");
  }

  [[nodiscard]] OpenDatasetPtr other() const {
    const int at = m_other->count() > 0 ? workspace().placeOf(m_other->currentData().toInt()) : -1;
    return at < 0 ? nullptr : workspace().dataset(at);
  }

  void forget() override {
    QuestionPage::forget();
    m_counting.abandon();
    m_subtracting.abandon();
    m_distributions->clear();
    m_subtract->setEnabled(false);
  }

  void compare() {
    if (!other()) return;
    const auto amountIn = [](const QLineEdit* field) {
      return parseAmount(field->text().isEmpty() ? "0" : field->text().toStdString(),
                         field->objectName().toStdString());
    };
    Tolerance tolerance;
    try {
      tolerance = {amountIn(m_absolute), amountIn(m_relative)};
    } catch (const Error& error) {
      forget();
      return summarise(shown(error.what()));
    }

    ask(
        tr("Comparing"),
        [after = other(), tolerance](const OpenDatasetPtr& before, const Job& job) {
          Differences found = before->ask(DiffRequest{after->handleBeside(*before), tolerance}, job);
          std::ranges::stable_sort(found.list, std::greater(), sizeOfChange);
          return found;
        },
        [this, tolerance](Differences found) {
          m_differences = std::move(found);
          showItems(m_differences.list.size(),
                    [this](std::size_t item, int column) { return cellOf(m_differences.list[item], column); });
          if (dataset() && other()) {
            offer([all = m_differences.list] { return tableOf(all).sheet(); },
                  reproduceDiff(*dataset(), *other(), tolerance));
          }
          QString text = m_differences.list.empty()
                             ? tr("No differences.")
                             : shown(formatCount(std::ssize(m_differences.list), "difference", "differences"));
          for (const OpenDatasetPtr& side : {dataset(), other()}) {
            if (side) text += describeLimits(*side);
          }
          summarise(text);
        });
    restOn(workspace().placeOf(other()));
  }

  /// What the verdict does not cover of one side, or only guesses.
  [[nodiscard]] QString describeLimits(const OpenDataset& side) const {
    std::vector<std::string> limits = side.unreadContent;
    for (std::string& line : limits) line = "Not compared: " + line + ".";
    std::ranges::copy(side.guesses(), std::back_inserter(limits));
    return limits.empty() ? QString() : " – " + shown(side.name + ": " + join(limits, " "));
  }

  /// What is not a change of numbers, such as a missing key, counts as greater than any that is.
  static double sizeOfChange(const Difference& difference) { return orderOfChange(difference.relative.value_or(NAN)); }

  static AnswerModel::Cell cellOf(const Difference& difference, int column) {
    switch (column) {
      case 0: return {keyText(difference.key)};
      case 1: return {shown(changeWord(difference.change))};
      case 2:
        return {.text = difference.relative ? shown(formatBriefly(*difference.relative, 3)) : QString(),
                .order = sizeOfChange(difference),
                .toolTip = tr("‖b − a‖ / ‖a‖")};
      default: return {shown(describeDifference(difference)), difference.largest};
    }
  }

  void pick(std::size_t item) override {
    const Difference difference = m_differences.list[item];
    if (!other()) return;
    m_picked = difference.key;
    m_subtract->setEnabled(difference.change == Change::Values && difference.detail.empty());
    showDistributions();
    if (difference.change == Change::Added) return;
    const bool overlays = difference.change == Change::Values || difference.change == Change::Reshaped;
    if (overlays) emit viewWanted(difference.key, "line");
    workspace().goToValue(difference.key, difference.first);
    if (overlays) emit overlayWanted({m_other->currentData().toInt(), m_differences.otherKey(difference.key)});
  }

  void showDistributions() {
    using Named = std::vector<std::pair<OpenDatasetPtr, Histogram>>;
    m_distributions->clear();
    const std::array sides{std::pair{dataset(), Selection{m_picked}},
                           std::pair{other(), Selection{m_differences.otherKey(m_picked)}}};
    m_counting.start(
        tr("Counting"),
        [sides](const Job& job) {
          constexpr std::size_t kBins = 64;
          Named counted;
          for (const auto& [side, selection] : sides) {
            const CatalogEntry* entry = side->catalog().find(selection.key);
            if (entry != nullptr && entry->dtype)
              counted.emplace_back(side, side->ask(DistributionRequest{selection, kBins}, job).histogram);
          }
          return counted;
        },
        [this](const Named& counted) {
          for (const auto& [each, bins] : counted) m_distributions->addDensity(bins, workspace().nameOf(*each));
        },
        [this](const JobFailure& failure) { summarise(failure.message); });
  }

  void subtract() {
    if (!other()) return;
    m_subtracting.start(
        {},
        [before = dataset(), after = other(), selection = Selection{m_picked}](const Job& job) {
          const Opened made = before->ask(SubtractRequest{after->handleBeside(*before), selection}, job);
          return std::pair{std::make_shared<const OpenDataset>(before->service(), made, job), made.key};
        },
        [this](const std::pair<OpenDatasetPtr, Key>& made) {
          emit viewWanted(made.second, "heatmap");
          workspace().add(made.first, made.second);
        },
        [this](const JobFailure& failure) { summarise(failure.message); });
  }

  QComboBox* m_other;
  SidePlot* m_distributions;
  QLineEdit* m_absolute;
  QLineEdit* m_relative;
  QPushButton* m_compare;
  QPushButton* m_subtract;
  Differences m_differences;
  Key m_picked;
  LatestJob m_counting{Lane::Scan};
  LatestJob m_subtracting;
};

}  // namespace

DatasetPage* makeComparePage(Workspace& workspace, int id) { return new ComparePage(workspace, id); }

}  // namespace tdscope::ui
