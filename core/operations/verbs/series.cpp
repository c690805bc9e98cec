#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/operations/questions.h"
#include "core/operations/text_table.h"

namespace tdscope {

namespace {

struct Measure {
  std::string_view name;
  Json (*of)(const SeriesCell& cell);
  bool isInCsv = true;
};

template <auto Member>
Json magnitudeOf(const SeriesCell& cell) {
  return cell.magnitudes ? Json(*cell.magnitudes.*Member) : Json();
}

/// JSON has a list for each, and CSV a column for each checkpoint.
constexpr std::array kMeasures{
    Measure{"norm", magnitudeOf<&Magnitudes::norm>},
    Measure{"change", [](const SeriesCell& cell) { return Table::cellOf(cell.change); }},
    Measure{"max_abs", magnitudeOf<&Magnitudes::largest>},
    Measure{"nan", magnitudeOf<&Magnitudes::nan>},
    Measure{"drift", [](const SeriesCell& cell) { return Table::cellOf(cell.drift); }},
    Measure{"inf", magnitudeOf<&Magnitudes::inf>, false},
    Measure{"problem", [](const SeriesCell& cell) { return unlessEmpty(cell.problem); }, false},
};

std::string listProblems(const Series& series, const SeriesLayer& layer) {
  std::vector<std::string> problems;
  for (std::size_t i = 0; i < layer.cells.size(); ++i) {
    if (!layer.cells[i].problem.empty()) problems.push_back(series.steps[i].name + ": " + layer.cells[i].problem);
  }
  return join(problems, "; ");
}

std::string describeStep(const SeriesCell& cell, bool isFirst) {
  if (!cell.problem.empty()) return cell.problem;
  if (!cell.magnitudes) return {};
  const std::string value = formatBriefly(isFirst ? cell.magnitudes->norm : cell.change.value_or(0), 3);
  return cell.magnitudes->nan > 0 ? formatCount(cell.magnitudes->nan) + " NaN" : value;
}

std::string describeChanges(Series series) {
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
  return table.render();
}

class SeriesOperation final : public Operation {
 public:
  ExitStatus run(const Target& target, FrontEnd& frontEnd, const Job& job) override {
    std::vector<std::string> leftOut = target.leftOut;
    for (const std::string& reason : leftOut) frontEnd.tell(FrontEnd::Message::Omission, "left out: " + reason);
    const Series series = askForSeries(target.datasets, job);
    bool isWhole = leftOut.empty() && std::ranges::all_of(series.layers, [&](const SeriesLayer& layer) {
                     return listProblems(series, layer).empty();
                   });
    for (const std::size_t place : series.unrelated) {
      frontEnd.tell(FrontEnd::Message::Omission,
                    "left out: " + leftOut.emplace_back(describeUnrelated(target.datasets.at(place))));
      // What a folder merely holds beside its checkpoints is no finding.
      isWhole = isWhole && place < target.wereFound.size() && target.wereFound[place];
    }
    const auto fields = [&] {
      Json::Array steps;
      for (const auto& [place, name, step] : series.steps)
        steps.emplace_back(
            Json::Object{{"path", target.datasets.at(place).address()}, {"name", name}, {"step", Table::cellOf(step)}});
      return Json::Object{{"checkpoints", std::move(steps)}, {"left_out", leftOut}};
    };
    frontEnd.present({fields, tableOf(series), [&](Answer::Print print) { print(describeChanges(series)); }});
    return isWhole ? ExitStatus::Done : ExitStatus::Findings;
  }
};

}  // namespace

extern const OperationInfo kSeriesOperation{.name = "series",
                                            .summary = "Follow each layer's norm, change and drift through checkpoints",
                                            .example = "series run/step_*.safetensors",
                                            .make = makeOperation<SeriesOperation>,
                                            .takes = Takes::Several,
                                            .hasTable = true};

Table tableOf(const Series& series) {
  const std::vector<SeriesLayer>& layers = series.layers;
  Table table("series", layers.size());
  table.add(
      "key", [&](std::size_t i) { return layers[i].key; }, Column::Form::Names);
  table.add("parameter", [&](std::size_t i) { return layers[i].parameter + (layers[i].isGuessed ? " (guessed)" : ""); })
      .isInJson = false;
  table.add("problems", [&](std::size_t i) { return listProblems(series, layers[i]); }).isInJson = false;
  for (const Measure& measure : kMeasures) {
    const auto list = [&](std::size_t i) {
      Json::Array items;
      for (const SeriesCell& cell : layers[i].cells) items.push_back(measure.of(cell));
      return items;
    };
    table.add(std::string(measure.name), list).isInCsv = false;
    for (std::size_t step = 0; measure.isInCsv && step < series.steps.size(); ++step) {
      table
          .add(fmt::format("{} {}", measure.name, series.steps[step].name),
               [&, step](std::size_t i) { return measure.of(layers[i].cells[step]); })
          .isInJson = false;
    }
  }
  table.addForJson("parameter", [&](std::size_t i) { return unlessEmpty(layers[i].parameter); });
  table.addForJson("parameter_guessed",
                   [&](std::size_t i) { return layers[i].parameter.empty() ? Json() : layers[i].isGuessed; });
  return table;
}

Series askForSeries(const std::vector<Snapshot>& checkpoints, const Job& job) {
  if (checkpoints.empty()) throw Error(ErrorKind::Argument, "there is no checkpoint to follow");
  SeriesRequest request;
  for (const Snapshot& checkpoint : checkpoints) request.checkpoints.push_back(checkpoint.handleBeside(checkpoints[0]));
  return checkpoints[0].service()->ask(request, job);
}

std::string describeUnrelated(const Snapshot& checkpoint) {
  return checkpoint.address() + ": shares no key with the other checkpoints";
}

Reproduction reproduceSeries(const std::vector<Snapshot>& checkpoints) {
  return reproduce(kSeriesOperation, SeriesOperation(), {checkpoints});
}

}  // namespace tdscope
