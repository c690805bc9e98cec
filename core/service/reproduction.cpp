#include "core/service/reproduction.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/vocabulary/index.h"

namespace tdscope {
namespace {

std::string pythonList(const std::vector<std::string>& texts) {
  std::vector<std::string> quoted;
  for (const std::string& text : texts) quoted.push_back(pythonQuoted(text));
  return "[" + join(quoted, ", ") + "]";
}

/// The same arguments for a command and for a Python call. An option's keyword is its name with underscores.
class ArgumentLists {
 public:
  ArgumentLists& positional(const std::string& forShell, std::string python) {
    if (!forShell.empty()) words += " " + shellQuoted(forShell);
    if (!python.empty()) arguments.push_back(std::move(python));
    return *this;
  }
  /// A space keeps a sign from reading as an option.
  ArgumentLists& expression(const std::string& text) {
    return positional(text.starts_with('-') ? " " + text : text, pythonQuoted(text));
  }
  ArgumentLists& flag(std::string_view name, bool isSet) {
    if (isSet) words += fmt::format(" --{}", name);
    return isSet ? keyword(name, "True") : *this;
  }
  ArgumentLists& text(std::string_view name, const std::string& value) {
    return value.empty() ? *this : option(name, value).keyword(name, pythonQuoted(value));
  }
  template <typename Number>
  ArgumentLists& number(std::string_view name, const std::optional<Number>& value) {
    return value ? option(name, fmt::format("{}", *value)).keyword(name, fmt::format("{}", *value)) : *this;
  }
  ArgumentLists& each(std::string_view name, const std::vector<std::string>& values, std::string_view pythonName = {}) {
    for (const std::string& value : values) option(name, value);
    return values.empty() ? *this : keyword(pythonName.empty() ? name : pythonName, pythonList(values));
  }
  ArgumentLists& option(std::string_view name, const std::string& value) {
    words += fmt::format(" --{}{}{}", name, value.starts_with('-') ? '=' : ' ', shellQuoted(value));
    return *this;
  }
  ArgumentLists& keyword(std::string_view name, const std::string& value) {
    std::string spelled(name);
    std::ranges::replace(spelled, '-', '_');
    arguments.push_back(spelled + "=" + value);
    return *this;
  }
  [[nodiscard]] std::string call(std::string_view function) const {
    return fmt::format("{}({})", function, join(arguments, ", "));
  }

  std::string words;
  std::vector<std::string> arguments;
};

ArgumentLists openingOf(const Snapshot& dataset, const OpenOptions& options) {
  ArgumentLists opening;
  opening.positional({}, pythonQuoted(dataset.address()))
      .flag("group-dots", options.groupDottedNames)
      .flag("components", options.allComponents)
      .flag("steps", dataset.isTimeline)
      .flag("with-sampler", options.withSampler && dataset.format.find("TorchRL") != std::string::npos)
      .each("raw", options.rawLeaves)
      .each("derive", options.derived)
      .number("length", options.filledRows)
      .number("cursor", options.oldestRow)
      .number("time-axis", options.timeAxis)
      .text("done-key", options.stepKeys.done)
      .text("reward-key", options.stepKeys.reward)
      .text("id-key", options.stepKeys.id)
      .text("remote-prefix", dataset.isRemote() ? dataset.service()->remote()->route.prefix : "");
  return opening;
}

/// `python` is what follows the opened dataset.
Reproduction assembled(const Snapshot& dataset, std::string_view command, const std::string& words,
                       const std::string& python, const Selection& rows = {.filledOnly = true, .oldestFirst = true}) {
  if (dataset.path.empty()) return {};
  // Python always takes the filled rows, oldest first, so it is told that those are all, as they are stored.
  OpenOptions options = dataset.options;
  if (!rows.filledOnly && hasUnfilledRows(dataset.rows, dataset.batchSize)) options.filledRows = dataset.batchSize[0];
  if (!rows.oldestFirst && dataset.rows.oldestRow != 0) options.oldestRow = 0;
  return {fmt::format("tdscope-cli {} {}{}{}", command, shellQuoted(dataset.address()), words,
                      openingOf(dataset, dataset.options).words),
          fmt::format("import tdscope\n\ndata = {}\nanswer = data{}\n",
                      openingOf(dataset, options).call("tdscope.open"), python)};
}

std::string pythonSubscriptsOf(const Selection& selection) {
  const std::string index = formatIndex(parseIndex(selection.index));
  return (selection.key.empty() ? "" : "[" + pythonKey(selection.key) + "]") + (index.empty() ? "" : "[" + index + "]");
}

std::string wordsOf(const Snapshot& dataset, const Selection& selection) {
  const std::string key = formatKey(selection.key);
  ArgumentLists words;
  words.positional(key.starts_with('-') ? Json(selection.key).dump() : (selection.key.empty() ? "" : key), {})
      .text("index", std::string(trim(selection.index)))
      .flag("filled", selection.filledOnly && hasUnfilledRows(dataset.rows, dataset.batchSize))
      .flag("oldest-first", selection.oldestFirst && dataset.rows.oldestRow != 0);
  return words.words;
}

Reproduction asked(const Snapshot& dataset, std::string_view name, const ArgumentLists& question) {
  return assembled(dataset, name, question.words, "." + question.call(name));
}

Reproduction askedOf(const Snapshot& dataset, const Selection& selection, std::string_view name,
                     const ArgumentLists& question) {
  return assembled(dataset, name, wordsOf(dataset, selection) + question.words,
                   pythonSubscriptsOf(selection) + "." + question.call(name), selection);
}

}  // namespace

Reproduction reproduceValues(const Snapshot& dataset, const Selection& selection) {
  return assembled(dataset, "show", wordsOf(dataset, selection), pythonSubscriptsOf(selection), selection);
}

Reproduction reproduce(const Snapshot& dataset, const ProfileRequest& request) {
  const auto& [axis, quantiles, mask] = request.options;
  ArgumentLists question;
  question.number("axis", axis).text("mask", mask);
  if (!quantiles.empty()) {
    question.option("quantiles", fmt::format("{}", fmt::join(quantiles, ",")))
        .keyword("quantiles", fmt::format("[{}]", fmt::join(quantiles, ", ")));
  }
  return askedOf(dataset, request.selection, "stats", question);
}

Reproduction reproduce(const Snapshot& dataset, const CheckRequest& /*request*/) { return asked(dataset, "check", {}); }

Reproduction reproduce(const Snapshot& dataset, const FindRequest& request) {
  return asked(dataset, "find",
               ArgumentLists()
                   .expression(request.expression)
                   .number("limit", std::optional(request.limit))
                   .each("show", request.shown));
}

Reproduction reproduce(const Snapshot& dataset, const TopRequest& request) {
  ArgumentLists question;
  question.expression(request.expression).keyword("k", std::to_string(request.count)).words +=
      fmt::format(" -k {}", request.count);
  return asked(dataset, "top", question.flag("lowest", request.lowest).each("show", request.shown));
}

Reproduction reproduce(const Snapshot& dataset, const EpisodeQuery& query) {
  return asked(dataset, "episodes",
               ArgumentLists()
                   .flag("by-id", query.joinsById)
                   .each("column", query.columns, "columns")
                   .text("where", query.filter)
                   .text("sort", query.sortBy)
                   .flag("descending", query.descending));
}

Reproduction reproduceTokens(const Snapshot& dataset, const TokensRequest& request, const std::string& tokenizer) {
  const Selection& selection = request.selection;
  ArgumentLists question;
  question.positional({}, pythonKey(selection.key))
      .positional({}, pythonQuoted(selection.index))
      .text("tokenizer", tokenizer)
      .each("show", request.shown);
  return assembled(dataset, "tokens", wordsOf(dataset, selection) + question.words, "." + question.call("tokens"),
                   selection);
}

Reproduction reproduceDiff(const Snapshot& before, const Snapshot& after, bool filledOnly, Tolerance tolerance) {
  if (before.path.empty() || after.path.empty()) return {};
  const auto ifSet = [](double amount) { return amount > 0 ? std::optional(amount) : std::nullopt; };
  ArgumentLists question;
  question.positional(after.address(), openingOf(after, after.options).call("tdscope.open"))
      .number("atol", ifSet(tolerance.absolute))
      .number("rtol", ifSet(tolerance.relative))
      .keyword("filled", filledOnly ? "True" : "False");
  Reproduction both = asked(before, "diff", question);
  // The command reads both in one way, and takes only these of the options.
  both.command = "tdscope-cli diff " + shellQuoted(before.address()) + question.words +
                 ArgumentLists()
                     .flag("filled", filledOnly)
                     .flag("group-dots", before.options.groupDottedNames)
                     .flag("components", before.options.allComponents)
                     .words;
  return both;
}

Reproduction reproduceSeries(const std::vector<Snapshot>& checkpoints) {
  std::string command = "tdscope-cli series";
  std::vector<std::string> addresses;
  for (const Snapshot& checkpoint : checkpoints) {
    if (checkpoint.path.empty()) return {};
    command += " " + shellQuoted(addresses.emplace_back(checkpoint.address()));
  }
  return {command, "import tdscope\n\nanswer = tdscope.series(" + pythonList(addresses) + ")\n"};
}

}  // namespace tdscope
