#include <algorithm>

#include "app/answers/results.h"
#include "app/cli/command.h"
#include "app/cli/reading.h"
#include "app/cli/sheet_output.h"
#include "core/base/text.h"
#include "core/operations/checkpoints.h"

namespace tdscope::cli {
namespace {

std::string describeStep(const SeriesCell& cell, bool isFirst) {
  if (!cell.problem.empty()) return cell.problem;
  if (!cell.magnitudes) return {};
  const std::string value = formatBriefly(isFirst ? cell.magnitudes->norm : cell.change.value_or(0), 3);
  return cell.magnitudes->nan > 0 ? formatCount(cell.magnitudes->nan) + " NaN" : value;
}

void printChanges(Console& console, Series series) {
  std::ranges::stable_sort(series.layers, std::greater(),
                           [](const SeriesLayer& layer) { return std::pair(!layer.isAuxiliary, layer.rank()); });
  std::vector<std::string> titles{"KEY"};
  for (const SeriesStep& step : series.steps) titles.push_back((titles.size() == 1 ? "NORM " : "CHANGE ") + step.name);
  titles.emplace_back("DRIFT");
  TextTable table("l" + std::string(series.steps.size() + 1, 'r'), titles);
  for (const SeriesLayer& layer : series.layers) {
    std::vector<std::string> cells{layer.label()};
    for (const SeriesCell& cell : layer.cells) cells.push_back(describeStep(cell, cells.size() == 1));
    cells.push_back(layer.greatestDrift() ? formatBriefly(*layer.greatestDrift(), 3) : "");
    table.addRow(cells);
  }
  console.print(table.render());
}

class SeriesCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.requiredPaths("PATH", m_paths, "Checkpoints of any formats, in any order, or a folder that holds them");
    m_reading.declareForSeveral(arguments);
  }

  ExitStatus run(Console& console, Machines& machines) override {
    std::vector<Snapshot> checkpoints;
    std::vector<std::string> problems;
    std::vector<bool> wasNamed;
    for (std::size_t place = 0; place < m_paths.size(); ++place) {
      const std::string& text = m_paths[place];
      const OpenOptions options = m_reading.options(place, m_paths.size());
      const auto [service, path] = machines.locate(text);
      try {
        const OpenAnswer answer = service->ask(OpenRequest{path, options}, console.job("Opening"));
        for (const Opened& opened : answer.opened) {
          for (const std::string& guess : checkpoints.emplace_back(service, opened).guesses()) console.tellGuess(guess);
          wasNamed.push_back(answer.opened.size() == 1);
        }
        problems.insert(problems.end(), answer.problems.begin(), answer.problems.end());
        if (answer.isIncomplete) problems.push_back(text + ": holds too much to search; name the checkpoints");
      } catch (const Error& error) {
        if (m_paths.size() == 1) throw;
        problems.emplace_back(error.what());
      }
    }
    for (const std::string& problem : problems) console.tell("left out: " + problem);
    const Series series = askForSeries(checkpoints, console.job("Reading"));
    // What a folder merely holds beside its checkpoints is no finding.
    bool isWhole = problems.empty();
    for (const std::size_t place : series.unrelated) {
      console.tell("left out: " + problems.emplace_back(describeUnrelated(checkpoints.at(place))));
      isWhole = isWhole && !wasNamed[place];
    }
    if (console.wantsJson()) {
      console.printJson(seriesJson(series, checkpoints).add("left_out", problems));
    } else if (console.wantsCsv()) {
      printSheet(console, sheetOf(series));
    } else {
      printChanges(console, series);
    }
    isWhole = isWhole && std::ranges::all_of(series.layers, [](const SeriesLayer& layer) {
                return std::ranges::all_of(layer.cells, &std::string::empty, &SeriesCell::problem);
              });
    return isWhole ? ExitStatus::Done : ExitStatus::Findings;
  }

 private:
  std::vector<std::string> m_paths;
  Reading m_reading;
};

}  // namespace

const CommandInfo kSeriesCommand{"series", "Follow each layer's norm, change and drift through checkpoints",
                                 "series run/step_*.safetensors", makeCommand<SeriesCommand>, true};

}  // namespace tdscope::cli
