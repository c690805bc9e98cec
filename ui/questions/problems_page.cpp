#include "core/operations/questions.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"
#include "ui/questions/question_page.h"

namespace tdscope::ui {
namespace {

class ProblemsPage final : public QuestionPage {
 public:
  ProblemsPage(Workspace& workspace, int id)
      : QuestionPage(workspace, id, "problems", {tr("Severity"), tr("Key"), tr("Problem")}, "lll") {
    addButton("runCheck", tr("Check"), [this] { check(); });
  }

  void begin() override {
    if (!wasAsked()) check();
  }

 private:
  void check() {
    ask(
        tr("Checking"), [](const OpenDatasetPtr& source, const Job& job) { return source->ask(CheckRequest{}, job); },
        [this](Problems problems) {
          m_problems = std::move(problems);
          showItems(m_problems.size(),
                    [this](std::size_t item, int column) { return cellOf(m_problems[item], column); });
          if (dataset())
            offer([all = m_problems] { return tableOf(all).sheet(); }, reproduce(*dataset(), CheckRequest{}));
          summariseRows(shown(summariseProblems(m_problems)) +
                        (isSound(m_problems) ? "." : tr(". Click one to go to it.")));
        });
  }

  static AnswerModel::Cell cellOf(const Problem& problem, int column) {
    if (column == 1 && problem.key.empty()) return {};
    if (column > 0) return {shown(column == 1 ? formatKey(problem.key) : problem.message)};
    const QIcon icon = problem.severity == Severity::Note
                           ? themedIcon("info", Tone::Info)
                           : themedIcon("damaged", problem.severity == Severity::Error ? Tone::Bad : Tone::Caution);
    return {shown(severityWord(problem.severity)), static_cast<double>(problem.severity), icon};
  }

  void pick(std::size_t item) override {
    workspace().goToValue(m_problems[item].key, m_problems[item].index.value_or(Shape()));
  }

  Problems m_problems;
};

}  // namespace

DatasetPage* makeProblemsPage(Workspace& workspace, int id) { return new ProblemsPage(workspace, id); }

}  // namespace tdscope::ui
