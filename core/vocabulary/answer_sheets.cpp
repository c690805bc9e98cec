#include "core/vocabulary/answer_sheets.h"

#include <fmt/format.h>

#include "core/base/text.h"

namespace tdscope {
namespace {

Json cellOfIndex(const Shape& index) {
  if (index.size() == 1) return index[0];
  return index.empty() ? Json() : Json(index);
}

template <typename Value>
Json cellOrNull(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

template <typename Item>
std::vector<Item> followedBy(std::vector<Item> first, const std::vector<Item>& rest) {
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

}  // namespace

Sheet sheetOf(const Problems& problems) {
  Sheet sheet{{"severity", "key", "message", "index"}};
  for (const auto& [key, severity, message, index] : problems)
    sheet.rows.push_back({severityWord(severity), formatKey(key), message, cellOfIndex(index.value_or(Shape()))});
  return sheet;
}

Sheet sheetOf(const std::vector<Difference>& differences) {
  Sheet sheet{{"key", "what", "detail", "relative", "count", "max_abs", "first"}};
  for (const Difference& each : differences) {
    Sheet::Row& row = sheet.rows.emplace_back(
        Sheet::Row{formatKey(each.key), changeWord(each.change), each.detail, cellOrNull(each.relative)});
    if (each.change == Change::Values) row.insert(row.end(), {each.count, each.largest, cellOfIndex(each.first)});
  }
  return sheet;
}

Sheet sheetOf(const FoundRows& found, const std::vector<std::string>& shown) {
  Sheet sheet{followedBy({"row"}, shown)};
  for (std::size_t i = 0; i < found.positions.size(); ++i) {
    sheet.rows.push_back(followedBy<Json>(Sheet::Row(1, cellOfIndex(unravel(found.positions[i], found.batchSize))),
                                          found.cells.empty() ? ShownCells() : found.cells[i]));
  }
  return sheet;
}

Sheet sheetOf(const Ranking& ranking, const std::vector<std::string>& shown) {
  Sheet sheet{followedBy({"row", "element", "value"}, shown)};
  for (const auto& [row, value, element, cells] : ranking.rows)
    sheet.rows.push_back(followedBy({cellOfIndex(row), cellOfIndex(element), toJson(value)}, cells));
  return sheet;
}

Sheet sheetOf(const Series& series) {
  Sheet sheet{{"key", "parameter", "problems"}};
  for (const char* measure : {"norm", "change", "max_abs", "nan", "drift"}) {
    for (const SeriesStep& step : series.steps) sheet.titles.push_back(fmt::format("{} {}", measure, step.name));
  }
  const std::size_t count = series.steps.size();
  for (const SeriesLayer& layer : series.layers) {
    Sheet::Row& row = sheet.rows.emplace_back(sheet.titles.size());
    std::vector<std::string> problems;
    for (std::size_t i = 0; i < count; ++i) {
      const SeriesCell& cell = layer.cells[i];
      if (!cell.problem.empty()) problems.push_back(series.steps[i].name + ": " + cell.problem);
      row[3 + count + i] = cellOrNull(cell.change);
      row[3 + 4 * count + i] = cellOrNull(cell.drift);
      if (!cell.magnitudes) continue;
      row[3 + i] = cell.magnitudes->norm;
      row[3 + 2 * count + i] = cell.magnitudes->largest;
      row[3 + 3 * count + i] = cell.magnitudes->nan;
    }
    row[0] = formatKey(layer.key);
    row[1] = layer.parameter + (layer.isGuessed ? " (guessed)" : "");
    row[2] = join(problems, "; ");
  }
  return sheet;
}

Sheet sheetOf(const TokenRow& row, const DecodedTokens& decoded, const std::vector<std::string>& shown) {
  Sheet sheet{followedBy({"position", "id", "text"}, shown)};
  for (std::size_t i = 0; i < row.ids.size(); ++i) {
    const auto place = static_cast<std::int64_t>(i);
    const bool hasText = i < decoded.tokens.size() && decoded.tokens[i].isKnown;
    Sheet::Row& cells = sheet.rows.emplace_back(
        Sheet::Row{row.firstPosition + place, row.ids[i], hasText ? Json(decoded.tokens[i].text) : Json()});
    for (const TokenValues& values : row.shown) cells.push_back(cellOrNull(values.at(place)));
  }
  return sheet;
}

std::vector<std::string> episodeTitles(const FoundEpisodes& found) {
  return followedBy({"episode", "start", "length", "return", "ending", "name", "mark", "note"}, found.columnNames);
}

Sheet::Row episodeCells(const FoundEpisodes& found, const EpisodeSummary& episode) {
  return followedBy(
      {episode.number, cellOfIndex(unravel(episode.start, found.batchSize)), episode.length, episode.totalReturn,
       episode.describeEnding(), episode.name, decisionWord(episode.decision), episode.note},
      episode.cells);
}

std::vector<std::string> withProfileTitles(std::vector<std::string> titles, const std::vector<double>& quantiles) {
  titles.insert(titles.end(), {"count", "nan", "inf", "zeros", "min", "max", "mean", "std", "norm"});
  for (const double fraction : quantiles) titles.push_back(fmt::format("q{}", fraction));
  return titles;
}

Sheet::Row withProfileCells(Sheet::Row cells, const Profile& profile) {
  const Statistics& stats = profile.statistics;
  cells.insert(cells.end(), {stats.count, stats.nan, stats.inf, stats.zeros});
  if (const auto& finite = stats.finite)
    cells.insert(cells.end(), {toJson(finite->min), toJson(finite->max), finite->mean, finite->std, stats.norm()});
  cells.insert(cells.end(), profile.quantiles.begin(), profile.quantiles.end());
  return cells;
}

std::string describeCell(const Json& cell, std::size_t longest) {
  if (cell.isNull()) return {};
  if (const auto* text = cell.as<std::string>()) return printableUpTo(*text, longest);
  if (const auto* real = cell.as<double>()) return formatBriefly(*real);
  if (const auto* truth = cell.as<bool>()) return formatBriefly(*truth);
  if (cell.as<Json::Array>() == nullptr) return printableUpTo(cell.dump(Json::NonFinite::AsPython), longest);
  std::string list = "[";
  for (const Json& item : *cell.as<Json::Array>()) {
    if (list.size() > longest) return list + ", …]";
    list += (list.size() > 1 ? ", " : "") + describeCell(item, longest);
  }
  return list + "]";
}

}  // namespace tdscope
