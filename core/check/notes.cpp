#include <fmt/format.h>

#include <map>

#include "core/base/text.h"
#include "core/check/check.h"

namespace tdscope {
namespace {

/// With a star in place of each run of digits.
std::string withoutNumbers(std::string_view text) {
  std::string pattern;
  bool isInNumber = false;
  for (const char letter : text) {
    const bool isDigit = (letter >= '0' && letter <= '9') || (isInNumber && (letter == ',' || letter == '.'));
    if (!isDigit || !isInNumber) pattern += isDigit ? '*' : letter;
    isInNumber = isDigit;
  }
  return pattern;
}

std::string patternOf(const Key& key) {
  Key starred;
  for (const std::string& name : key) {
    std::vector<std::string> parts;
    for (const std::string_view part : split(name, '.')) parts.push_back(withoutNumbers(part));
    starred.push_back(join(parts, "."));
  }
  return printable(join(starred, "/"));
}

}  // namespace

void groupNotes(Problems& problems) {
  constexpr std::size_t kFewestGrouped = 3;
  std::map<std::pair<std::string, std::string>, std::vector<std::size_t>> alike;
  for (std::size_t i = 0; i < problems.size(); ++i) {
    if (problems[i].severity == Severity::Note && !problems[i].key.empty())
      alike[{patternOf(problems[i].key), withoutNumbers(problems[i].message)}].push_back(i);
  }
  for (const auto& [kind, places] : alike) {
    if (places.size() < kFewestGrouped) continue;
    std::string& message = problems[places.front()].message;
    const bool areSame = std::ranges::all_of(places, [&](std::size_t i) { return problems[i].message == message; });
    message += fmt::format("; {} in {} more of {}", areSame ? "the same" : "the like",
                           formatCount(std::ssize(places) - 1), kind.first);
    for (const std::size_t place : std::span(places).subspan(1)) problems[place].message.clear();
  }
  std::erase_if(problems, [](const Problem& problem) { return problem.message.empty(); });
}

}  // namespace tdscope
