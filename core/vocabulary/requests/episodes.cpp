#include "core/vocabulary/requests/episodes.h"

#include <fmt/format.h>

#include <array>
#include <numeric>

#include "core/base/text.h"

namespace tdscope {

std::string_view endingWord(Ending ending) {
  constexpr std::array kWords{"terminated", "truncated", "done", "cut", "unfinished"};
  return kWords[static_cast<std::size_t>(ending)];
}

std::string_view decisionWord(Decision decision) {
  constexpr std::array kWords{"", "keep", "drop"};
  return kWords[static_cast<std::size_t>(decision)];
}

Decision decisionNamed(std::string_view word) {
  for (const Decision decision : {Decision::Keep, Decision::Drop}) {
    if (word == decisionWord(decision)) return decision;
  }
  return Decision::None;
}

std::vector<std::int64_t> placesIn(Range range) {
  std::vector<std::int64_t> places(static_cast<std::size_t>(std::max<std::int64_t>(range.size(), 0)));
  std::iota(places.begin(), places.end(), range.begin);
  return places;
}

std::string ImportedMarks::describe() const {
  const std::string taken = "Imported " + formatCount(count, "mark", "marks") + ".";
  return unmatched.empty() ? taken
                           : taken + " This dataset lacks the episode of " + formatCount(std::ssize(unmatched)) +
                                 " more: " + joinSome(unmatched) + ".";
}

std::string SavedEpisodes::describe() const {
  std::string saved =
      formatCount(episodes, "episode", "episodes") + " with " + formatCount(steps, "step", "steps") + " saved.";
  if (dropped == 0) return saved;
  return saved + " " +
         formatCount(dropped, "more is marked as dropped, and was", "more are marked as dropped, and were") +
         " left out.";
}

std::string SavedEpisodes::python(const std::string& path) const {
  return "path = " + pythonQuoted(path) + "\n" + loading;
}

std::string EpisodeSummary::describeEnding() const {
  return std::string(endingWord(ending)) + (mayLackStart ? "; its start may be missing" : "");
}

std::string EpisodeSummary::describeCell(std::size_t column) const {
  if (column >= cells.size() || cells[column].isNull()) return {};
  if (const auto* value = cells[column].as<double>()) return fmt::format("{:.6g}", *value);
  return cells[column].as<std::string>() != nullptr ? *cells[column].as<std::string>() : cells[column].dump();
}

std::span<const double> EpisodePage::agentReturnsOf(std::size_t episode) const {
  const std::size_t agents = agentReturns.size() / episodes.size();
  return std::span(agentReturns).subspan(episode * agents, agents);
}

}  // namespace tdscope
