#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>

#include "core/analysis/histogram.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/inspect/diff.h"
#include "ui/common/qt_text.h"
#include "ui/questions/question_page.h"
#include "ui/questions/side_plot.h"

namespace tdscope::ui {
namespace {

/// The leaf's values as the window counts its rows; empty if the dataset has none at that key.
std::optional<Tensor> comparedValues(const Dataset& dataset, const Selection& selection) {
  const Node* node = dataset.root.find(selection.key);
  return node != nullptr && node->values() != nullptr ? std::optional(resolveValues(dataset, selection)) : std::nullopt;
}

/// Compares the current dataset with another open one.
class ComparePage final : public QuestionPage {
 public:
  explicit ComparePage(Workspace& workspace)
      : QuestionPage(workspace, "differences", {tr("Key"), tr("What"), tr("How")}, "lll"),
        m_other(new QComboBox(this)),
        m_distributions(new SidePlot("distributionsPlot", tr("value"), tr("density"), this)) {
    m_other->setObjectName("compareWith");
    m_other->setAccessibleName(tr("The dataset to compare with"));
    m_other->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_other->setMinimumContentsLength(12);
    addControl(m_other);
    m_absolute = addTolerance("atol");
    m_relative = addTolerance("rtol");
    m_compare = addButton("runCompare", tr("Compare"), [this] { compare(); });
    m_subtract = addButton("showDifference", tr("Show the difference"), [this] { subtract(); });
    addBesideList(m_distributions);
    connect(&workspace, &Workspace::selectionChanged, this, &ComparePage::listOthers);
    connect(&workspace, &Workspace::datasetRemoved, this, &ComparePage::listOthers, Qt::QueuedConnection);
    connect(m_other, &QComboBox::activated, this, &ComparePage::forget);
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
    addControl(field);
    return field;
  }

  void listOthers() {
    const QVariant chosen = m_other->currentData();
    m_other->clear();
    for (int place = 0; place < workspace().count(); ++place) {
      if (place != workspace().current())
        m_other->addItem(tr("with %1").arg(workspace().nameOf(*workspace().outline(place)->dataset)),
                         workspace().idOf(place));
    }
    m_other->setCurrentIndex(std::max(0, m_other->findData(chosen)));
    m_compare->setEnabled(m_other->count() > 0);
    if (m_other->currentData() != chosen) forget();
    if (!wasAsked()) summarise(m_other->count() == 0 ? tr("Open a second dataset to compare this one with.") : "");
  }

  [[nodiscard]] DatasetPtr other() const {
    const int place = m_other->count() > 0 ? workspace().placeOf(m_other->currentData().toInt()) : -1;
    return place < 0 ? nullptr : workspace().outline(place)->dataset;
  }

  [[nodiscard]] Selection selectionOf(const Key& key) const {
    return {.key = key, .filledOnly = workspace().selection().filledOnly};
  }

  void forget() override {
    QuestionPage::forget();
    m_counting.abandon();
    m_distributions->clear();
    m_subtract->setEnabled(false);
  }

  void compare() {
    if (!other()) return;
    const auto amountIn = [](const QLineEdit* field) {
      return field->text().isEmpty() ? "0" : field->text().toStdString();
    };
    ask(
        tr("Comparing"),
        [after = other(), all = selectionOf({}), absolute = amountIn(m_absolute), relative = amountIn(m_relative)](
            const DatasetPtr& before, const Job& job) {
          return diffDatasets(*before, *after, all.filledOnly,
                              {parseAmount(absolute, "atol"), parseAmount(relative, "rtol")}, job);
        },
        [this](std::vector<Difference> found) {
          m_differences = std::move(found);
          showItems(m_differences.size(),
                    [this](std::size_t item, int column) { return cellOf(m_differences[item], column); });
          QString text = m_differences.empty()
                             ? tr("No differences.")
                             : shown(formatCount(std::ssize(m_differences), "difference", "differences"));
          for (const DatasetPtr& side : {dataset(), other()}) {
            if (side) text += describeLimits(*side);
          }
          summarise(text);
        });
  }

  /// What the verdict does not cover of one side, or only guesses.
  [[nodiscard]] QString describeLimits(const Dataset& side) const {
    std::vector<std::string> limits = describeUnreadContent(side);
    for (std::string& line : limits) line = "Not compared: " + line + ".";
    if (workspace().selection().filledOnly && side.rows.isEstimated)
      limits.push_back(describeGuesses(side.rows).front());
    return limits.empty() ? QString() : " – " + shown(side.name + ": " + join(limits, " "));
  }

  static AnswerModel::Cell cellOf(const Difference& difference, int column) {
    if (column == 0) return {keyText(difference.key)};
    return column == 1
               ? AnswerModel::Cell{shown(changeWord(difference.change))}
               : AnswerModel::Cell{shown(describeDifference(difference)), static_cast<double>(difference.count)};
  }

  void pick(std::size_t item) override {
    const Difference difference = m_differences[item];
    if (!other()) return;
    m_picked = difference.key;
    m_subtract->setEnabled(difference.change == Change::Values && difference.detail.empty());
    showDistributions();
    if (difference.change == Change::Added) return;
    const bool overlays = difference.change == Change::Values || difference.change == Change::Reshaped;
    if (overlays) emit viewWanted(difference.key, "line");
    workspace().goToValue(difference.key, difference.first);
    if (overlays)
      emit overlayWanted({m_other->currentData().toInt(), counterpartOf(difference.key, *dataset(), *other())});
  }

  void showDistributions() {
    using Named = std::vector<std::pair<DatasetPtr, Histogram>>;
    m_distributions->clear();
    m_counting.start(
        tr("Counting"),
        [both = std::array{dataset(), other()}, selection = selectionOf(m_picked)](const Job& job) {
          constexpr std::size_t kBins = 64;
          Named counted;
          for (const DatasetPtr& each : both) {
            Selection own = selection;
            own.key = counterpartOf(selection.key, *both.front(), *each);
            if (const auto values = comparedValues(*each, own))
              counted.emplace_back(each, computeDistribution(*values, job).histogram.coarsened(kBins));
          }
          return counted;
        },
        [this](const Named& counted) {
          for (const auto& [each, bins] : counted) addDensity(workspace().nameOf(*each), bins);
        },
        [this](const JobFailure& failure) { summarise(failure.message); });
  }

  /// As a density, so that datasets of different lengths compare.
  void addDensity(const QString& name, const Histogram& bins) {
    const double area = std::accumulate(bins.counts.begin(), bins.counts.end(), 0.0) * bins.width;
    if (!(area > 0)) return;
    QVector<double> edges;
    QVector<double> densities;
    for (std::size_t bin = 0; bin <= bins.counts.size(); ++bin) {
      edges << bins.edge(bin);
      densities << (bin < bins.counts.size() ? static_cast<double>(bins.counts[bin]) / area : 0);
    }
    m_distributions->addLine(edges, densities, name).setLineStyle(QCPGraph::lsStepLeft);
  }

  void subtract() {
    if (!other()) return;
    try {
      const auto difference =
          std::make_shared<const Dataset>(subtractDatasets(*dataset(), *other(), selectionOf(m_picked)));
      const Key key{difference->dict().entries().front().name};
      emit viewWanted(key, "heatmap");
      workspace().add(Outline::of(difference), key);
    } catch (const Error& error) {
      summarise(shown(error.what()));
    }
  }

  QComboBox* m_other;
  SidePlot* m_distributions;
  QLineEdit* m_absolute;
  QLineEdit* m_relative;
  QPushButton* m_compare;
  QPushButton* m_subtract;
  std::vector<Difference> m_differences;
  Key m_picked;
  LatestJob m_counting{Lane::Scan};
};

}  // namespace

QuestionPage* makeComparePage(Workspace& workspace) { return new ComparePage(workspace); }

}  // namespace tdscope::ui
