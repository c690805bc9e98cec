#include "core/vocabulary/requests/check.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"

namespace tdscope {

std::int64_t countOf(const Problems& problems, Severity severity) {
  return std::ranges::count(problems, severity, &Problem::severity);
}

bool isSound(const Problems& problems) { return countOf(problems, Severity::Note) == std::ssize(problems); }

std::string summariseProblems(const Problems& problems) {
  if (isSound(problems)) return "No errors and no warnings";
  return formatCount(countOf(problems, Severity::Error), "error", "errors") + ", " +
         formatCount(countOf(problems, Severity::Warning), "warning", "warnings");
}

std::string_view severityWord(Severity severity) {
  constexpr std::array kWords{"error", "warning", "note"};
  return kWords[static_cast<std::size_t>(severity)];
}

}  // namespace tdscope
