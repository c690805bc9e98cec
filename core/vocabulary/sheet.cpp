#include "core/vocabulary/sheet.h"

#include <set>

#include "core/base/text.h"
#include "core/vocabulary/tensors/scalar.h"

namespace tdscope {
namespace {

std::string fieldOfCell(const Json& cell, char separator) {
  if (cell.isNull()) return {};
  if (const auto* real = cell.as<double>()) return formatScalar(*real);
  if (const auto* truth = cell.as<bool>()) return formatScalar(*truth);
  if (cell.as<std::int64_t>() != nullptr || cell.as<std::uint64_t>() != nullptr) return cell.dump();
  return csvField(cell.as<std::string>() != nullptr ? *cell.as<std::string>() : cell.dump(Json::NonFinite::AsPython),
                  separator);
}

std::string delimitedLine(const Sheet::Row& row, std::size_t width, char separator) {
  std::string line;
  for (std::size_t i = 0; i < width; ++i) {
    if (i < row.size()) line += fieldOfCell(row[i], separator);
    line += i + 1 < width ? separator : '\n';
  }
  return line;
}

std::string delimitedText(const Sheet& sheet, char separator) {
  std::string text = delimitedLine({sheet.titles.begin(), sheet.titles.end()}, sheet.titles.size(), separator);
  for (const Sheet::Row& row : sheet.rows) text += delimitedLine(row, sheet.titles.size(), separator);
  return text;
}

}  // namespace

std::string csvLine(const Sheet::Row& row) { return delimitedLine(row, row.size(), ','); }

std::string Sheet::asCsv() const { return delimitedText(*this, ','); }
std::string Sheet::asTabSeparated() const { return delimitedText(*this, '\t'); }

std::string Sheet::asJson() const {
  // A reader would keep only one of two members with the same name.
  std::vector<std::string> names;
  std::set<std::string> taken;
  for (const std::string& title : titles) {
    std::string& name = names.emplace_back(title);
    for (int copy = 2; !taken.insert(name).second; ++copy) name = title + " " + std::to_string(copy);
  }
  std::string text = "[";
  for (const Row& row : rows) {
    Json::Object members;
    for (std::size_t i = 0; i < names.size(); ++i) members.emplace_back(names[i], i < row.size() ? row[i] : Json());
    text += (text.size() > 1 ? ",\n" : "\n") + Json(std::move(members)).dump();
  }
  return text + "\n]\n";
}

Sheet Sheet::reordered(const std::vector<std::size_t>& order) && {
  Sheet result{std::move(titles)};
  for (const std::size_t place : order) result.rows.push_back(std::move(rows.at(place)));
  return result;
}

}  // namespace tdscope
