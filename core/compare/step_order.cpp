#include "core/compare/step_order.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "core/base/file.h"
#include "core/base/text.h"

namespace tdscope {
namespace {

constexpr std::string_view kDecimalDigits = "0123456789";

/// Each path less the folders that all start with and the names that all end with, and less a file's extension.
std::vector<std::string> distinctParts(const std::vector<std::string>& paths) {
  std::vector<std::vector<std::string>> names;
  for (const std::string& path : paths) {
    const std::string extension = fileExtension(path);
    const bool isExtension = extension.size() > 1 && std::isalpha(static_cast<unsigned char>(extension[1])) != 0;
    const auto parts = split(std::string_view(path).substr(0, path.size() - (isExtension ? extension.size() : 0)), '/');
    names.emplace_back(parts.begin(), parts.end());
  }
  const auto allShare = [&](auto nameOf) {
    return std::ranges::all_of(names,
                               [&](const auto& own) { return own.size() > 1 && nameOf(own) == nameOf(names[0]); });
  };
  while (allShare([](const auto& own) { return own.front(); })) {
    for (auto& own : names) own.erase(own.begin());
  }
  while (allShare([](const auto& own) { return own.back(); })) {
    for (auto& own : names) own.pop_back();
  }
  std::vector<std::string> parts;
  for (const auto& own : names) parts.push_back(join(own, "/"));
  return parts;
}

/// Reads on from the whole part of "500k" or "1.5M", which ends at `at`. Returns where the number ends.
std::size_t applyMultiplier(std::string_view name, std::size_t at, std::int64_t& number) {
  constexpr std::size_t kMostDecimals = 3;
  const bool hasPoint = at < name.size() && name[at] == '.';
  const std::size_t letter = hasPoint ? name.find_first_not_of(kDecimalDigits, at + 1) : at;
  if (letter >= name.size() || (hasPoint && (letter == at + 1 || letter > at + 1 + kMostDecimals))) return at;
  const std::size_t power = std::string_view("kKmMbB").find(name[letter]);
  const bool startsWord = letter + 1 < name.size() && std::isalpha(static_cast<unsigned char>(name[letter + 1])) != 0 &&
                          !name.substr(letter + 1).starts_with("step");
  if (power == std::string_view::npos || startsWord || number > 1'000'000'000) return at;
  for (std::size_t digit = 0; digit < 3 * (power / 2 + 1); ++digit)
    number = 10 * number + (hasPoint && at + 1 + digit < letter ? name[at + 1 + digit] - '0' : 0);
  return letter + 1;
}

std::vector<std::int64_t> numbersIn(std::string_view name) {
  std::vector<std::int64_t> numbers;
  for (std::size_t at = 0; (at = name.find_first_of(kDecimalDigits, at)) != std::string_view::npos;) {
    const char* end = std::from_chars(name.data() + at, name.data() + name.size(), numbers.emplace_back()).ptr;
    at = static_cast<std::size_t>(end - name.data());
    at = applyMultiplier(name, at, numbers.back());
  }
  return numbers;
}

/// The number after "step" or "iter", or else the first that is not the same in all names that have one there.
std::optional<std::int64_t> stepIn(const std::string& name, const std::vector<std::vector<std::int64_t>>& all) {
  for (const std::string_view word : {"step", "iter"}) {
    const std::size_t at = name.rfind(word);
    const auto after = at != std::string::npos ? numbersIn(name.substr(at)) : std::vector<std::int64_t>();
    if (!after.empty()) return after.front();
  }
  const std::vector<std::int64_t> own = numbersIn(name);
  for (std::size_t i = 0; i < own.size(); ++i) {
    const auto differs = [&](const auto& other) { return i < other.size() && other[i] != own[i]; };
    if (std::ranges::any_of(all, differs)) return own[i];
  }
  return std::nullopt;
}

}  // namespace

std::vector<SeriesStep> orderCheckpoints(const std::vector<std::string>& paths) {
  if (paths.empty()) return {};
  const std::vector<std::string> names = distinctParts(paths);
  std::vector<std::vector<std::int64_t>> numbers;
  for (const std::string& name : names) numbers.push_back(numbersIn(name));
  std::vector<SeriesStep> steps;
  std::vector<SeriesStep> numbered;
  for (std::size_t place = 0; place < names.size(); ++place) {
    steps.push_back({place, names[place], stepIn(names[place], numbers)});
    if (steps.back().step) numbered.push_back(steps.back());
  }
  std::ranges::stable_sort(numbered, {},
                           [&](const SeriesStep& each) { return std::tie(*each.step, numbers[each.place]); });
  auto next = numbered.begin();
  for (SeriesStep& slot : steps) {
    if (slot.step) slot = *next++;
  }
  std::ranges::stable_partition(steps, [](const SeriesStep& each) {
    const auto isCalled = [&](const char* word) { return each.name.find(word) != std::string::npos; };
    return each.step || !(isCalled("final") || isCalled("last") || isCalled("latest"));
  });
  return steps;
}

}  // namespace tdscope
