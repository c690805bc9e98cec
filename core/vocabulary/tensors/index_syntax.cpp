#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/typed_numbers.h"
#include "core/vocabulary/tensors/index.h"

namespace tdscope {
namespace {

Error syntaxError(const std::string& cause) { return {ErrorKind::Argument, cause}; }

std::optional<std::int64_t> parseSlicePart(std::string_view text) {
  text = trim(text);
  if (text.empty() || lowerCased(text) == "none") return std::nullopt;
  return parseTypedInteger(text, "each part of a slice");
}

Slice parseSlice(std::string_view text) {
  const auto parts = split(text, ':');
  if (parts.size() > 3) throw syntaxError(fmt::format("a slice is start:stop:step, but '{}' has more colons", text));
  const std::int64_t step = parts.size() == 3 ? parseSlicePart(parts[2]).value_or(1) : 1;
  return {parseSlicePart(parts[0]), parseSlicePart(parts[1]), step};
}

void appendRun(IndexList& list, const Slice& run) {
  constexpr std::int64_t kLongestList = 100'000'000;
  if (!run.start || !run.stop || run.step != 1 || *run.start < 0 || *run.stop < *run.start)
    throw syntaxError("a run in a list is start:stop, rising from 0 or more");
  if (*run.stop - *run.start > kLongestList - std::ssize(list))
    throw Error(ErrorKind::Refused, "a list has at most " + formatCount(kLongestList) + " positions");
  for (std::int64_t position = *run.start; position < *run.stop; ++position) list.push_back(position);
}

/// "1-3" is 1, 2 and 3.
std::optional<Slice> parseInclusiveRange(std::string_view text, IndexSyntax syntax) {
  const std::size_t dash = text.find('-');
  if (dash == std::string_view::npos || dash == 0 || text.find(':') != std::string_view::npos) return std::nullopt;
  if (syntax == IndexSyntax::NumPy)
    throw syntaxError(fmt::format("'{}' is no index here; a range is start:stop", text));
  const std::int64_t first = parseTypedInteger(text.substr(0, dash), "the start of a range");
  const std::int64_t last = parseTypedInteger(text.substr(dash + 1), "the end of a range");
  if (last < first) throw syntaxError(fmt::format("the range '{}' does not rise", text));
  return Slice{first, saturatingAdd(last, 1)};
}

IndexItem parseBracketed(std::string_view text, IndexSyntax syntax) {
  if (!text.ends_with(']')) throw syntaxError(fmt::format("the list '{}' must end with ']'", text));
  text = trim(text.substr(1, text.size() - 2));
  if (text.find(':') != std::string_view::npos && text.find(',') == std::string_view::npos) return parseSlice(text);
  if (text.ends_with(',')) text.remove_suffix(1);
  IndexList list;
  if (text.empty()) return list;
  for (const std::string_view part : split(text, ',')) {
    if (part.find(':') != std::string_view::npos) {
      appendRun(list, parseSlice(part));
    } else if (const auto range = parseInclusiveRange(trim(part), syntax)) {
      appendRun(list, *range);
    } else {
      list.push_back(parseTypedInteger(part, "each item of a list"));
    }
  }
  return list;
}

IndexItem parseItem(std::string_view text, IndexSyntax syntax) {
  if (text.empty()) throw syntaxError("an index is missing before a comma");
  if (text == "..." || text == "…") return Ellipsis{};
  if (lowerCased(text) == "none") return NewAxis{};
  if (text.starts_with('[')) return parseBracketed(text, syntax);
  if (text.find(':') != std::string_view::npos) return parseSlice(text);
  if (text.find_first_of("+-0123456789") != 0)
    throw syntaxError(fmt::format("'{}' is no index; use a number, start:stop:step, ..., None or [0,5,7]", text));
  if (const auto range = parseInclusiveRange(text, syntax)) return *range;
  return parseTypedInteger(text, "an index");
}

/// An episode that is stored in pieces is a list of a few long runs.
std::string formatList(const IndexList& list, bool isForPython) {
  constexpr std::int64_t kShortestRun = 4;
  const std::vector<Range> runs = runsOf(list);
  std::vector<std::string> parts;
  for (Range run : runs) {
    // A lone run in brackets would read as a slice.
    if (runs.size() == 1 && !isForPython) parts.push_back(std::to_string(run.begin++));
    if (run.size() >= kShortestRun) {
      parts.push_back(isForPython ? fmt::format("*range({}, {})", run.begin, run.end)
                                  : fmt::format("{}:{}", run.begin, run.end));
      continue;
    }
    for (; !run.empty(); ++run.begin) parts.push_back(std::to_string(run.begin));
  }
  return "[" + join(parts, ", ") + "]";
}

std::string formatItem(const IndexItem& item, bool isForPython) {
  if (const auto* position = std::get_if<std::int64_t>(&item)) return std::to_string(*position);
  if (const auto* list = std::get_if<IndexList>(&item)) return formatList(*list, isForPython);
  if (const auto* slice = std::get_if<Slice>(&item)) {
    const auto part = [](std::optional<std::int64_t> end) { return end ? std::to_string(*end) : std::string(); };
    return part(slice->start) + ":" + part(slice->stop) + (slice->step == 1 ? "" : ":" + std::to_string(slice->step));
  }
  return std::holds_alternative<Ellipsis>(item) ? "..." : "None";
}

std::string formatItems(const Index& index, bool isForPython) {
  std::vector<std::string> parts;
  for (const IndexItem& item : index) parts.push_back(formatItem(item, isForPython));
  return join(parts, ", ");
}

}  // namespace

Index parseIndex(std::string_view text, IndexSyntax syntax) {
  Index index;
  for (text = trim(text); !text.empty();) {
    const std::size_t comma = text.find(',', text.starts_with('[') ? text.find(']') : 0);
    index.push_back(parseItem(trim(text.substr(0, comma)), syntax));
    text = comma == std::string_view::npos ? std::string_view() : trim(text.substr(comma + 1));
  }
  return index;
}

std::string formatIndex(const Index& index) { return formatItems(index, false); }

std::string pythonIndex(const Index& index) { return formatItems(index, true); }

std::vector<Range> runsOf(const IndexList& list) {
  std::vector<Range> runs;
  for (const std::int64_t position : list) {
    const std::int64_t next = saturatingAdd(position, 1);
    if (!runs.empty() && runs.back().end == position && runs.back().begin >= 0) {
      runs.back().end = next;
    } else {
      runs.push_back({next - 1, next});
    }
  }
  return runs;
}

}  // namespace tdscope
