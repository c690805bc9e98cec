#include "core/operations/reproduction.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/vocabulary/argument_lists.h"

namespace tdscope {
namespace {

ArgumentLists openingOf(const Snapshot& dataset) {
  ArgumentLists opening;
  addOpenOptions(opening.positional({}, pythonQuoted(dataset.address())), dataset.effectiveOptions);
  return opening.text("remote-prefix", dataset.isRemote() ? dataset.service()->remote()->route.prefix : "");
}

/// The paths of several datasets with the options that all of them have, and then each one's own.
std::string wordsOpening(const std::vector<Snapshot>& datasets) {
  std::vector<std::vector<ArgumentLists::Option>> options;
  ArgumentLists all;
  for (const Snapshot& dataset : datasets) {
    all.positional(dataset.address(), {});
    options.push_back(openingOf(dataset).options());
  }
  const bool areAlike = std::ranges::adjacent_find(options, std::not_equal_to()) == options.end();
  for (std::size_t place = 0; place < options.size(); ++place) {
    for (const auto& [name, value] : options[place]) {
      if (!areAlike && name != "remote-prefix") {
        all.option("for", fmt::format("{}:{}{}", place + 1, name, value ? "=" + *value : ""));
      } else if (place == 0) {
        all.option(name, value);
      }
    }
  }
  return all.words();
}

std::string pythonAsking(const Snapshot& dataset, const std::string& question) {
  return fmt::format("import tdscope\n\ndata = {}\nanswer = data{}\n", openingOf(dataset).call("tdscope.open"),
                     question);
}

/// `python` is what follows the opened dataset.
Reproduction assembled(const Snapshot& dataset, std::string_view command, const std::string& words,
                       const std::string& python) {
  if (dataset.path.empty()) return {};
  return {
      fmt::format("tdscope-cli {} {}{}{}", command, shellQuoted(dataset.address()), words, openingOf(dataset).words()),
      pythonAsking(dataset, python)};
}

std::string pythonSubscriptsOf(const Selection& selection) {
  const std::string index = pythonIndex(parseIndex(selection.index));
  return (selection.key.empty() ? "" : "[" + pythonKey(selection.key) + "]") + (index.empty() ? "" : "[" + index + "]");
}

std::string wordsOf(const Selection& selection) {
  const std::string key = formatKey(selection.key);
  return ArgumentLists()
      .positional(key.starts_with('-') ? Json(selection.key).dump() : (selection.key.empty() ? "" : key), {})
      .text("index", std::string(trim(selection.index)))
      .words();
}

Reproduction asked(const Snapshot& dataset, std::string_view name, const ArgumentLists& question) {
  return assembled(dataset, name, question.words(), "." + question.call(name));
}

}  // namespace

Reproduction reproduceValues(const Snapshot& dataset, const Selection& selection) {
  return assembled(dataset, "show", wordsOf(selection), pythonSubscriptsOf(selection));
}

Reproduction reproduce(const Snapshot& dataset, const ProfileRequest& request) {
  const auto& [axis, quantiles, mask] = request.options;
  ArgumentLists question;
  question.number("axis", axis).text("mask", mask);
  if (!quantiles.empty()) {
    question.option("quantiles", fmt::format("{}", fmt::join(quantiles, ",")))
        .keyword("quantiles", fmt::format("[{}]", fmt::join(quantiles, ", ")));
  }
  return assembled(dataset, "stats", wordsOf(request.selection) + question.words(),
                   pythonSubscriptsOf(request.selection) + "." + question.call("stats"));
}

Reproduction reproduce(const Snapshot& dataset, const CheckRequest& /*request*/) { return asked(dataset, "check", {}); }

Reproduction reproduce(const Snapshot& dataset, const FindRequest& request) {
  return asked(
      dataset, "find",
      ArgumentLists().expression(request.expression).number("limit", request.limit).each("show", request.shown));
}

Reproduction reproduce(const Snapshot& dataset, const TopRequest& request) {
  return asked(dataset, "top",
               ArgumentLists()
                   .expression(request.expression)
                   .number("k", request.count)
                   .flag("lowest", request.lowest)
                   .each("show", request.shown));
}

Reproduction reproduce(const Snapshot& dataset, const EpisodeQuery& query) {
  return asked(dataset, "episodes",
               ArgumentLists()
                   .choice("by-id", query.joinsById ? std::nullopt : std::optional(false))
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
  return assembled(dataset, "tokens", wordsOf(selection) + question.words(), "." + question.call("tokens"));
}

Reproduction reproduceDiff(const Snapshot& before, const Snapshot& after, Tolerance tolerance) {
  if (before.path.empty() || after.path.empty()) return {};
  ArgumentLists question;
  question.positional({}, openingOf(after).call("tdscope.open"))
      .amount("atol", tolerance.absolute)
      .amount("rtol", tolerance.relative);
  return {"tdscope-cli diff" + wordsOpening({before, after}) + question.words(),
          pythonAsking(before, "." + question.call("diff"))};
}

Reproduction reproduceSeries(const std::vector<Snapshot>& checkpoints) {
  std::vector<std::string> items;
  for (const Snapshot& checkpoint : checkpoints) {
    if (checkpoint.path.empty()) return {};
    const ArgumentLists opening = openingOf(checkpoint);
    items.push_back(opening.options().empty() ? pythonQuoted(checkpoint.address()) : opening.call("tdscope.open"));
  }
  return {"tdscope-cli series" + wordsOpening(checkpoints),
          "import tdscope\n\nanswer = tdscope.series([" + join(items, ", ") + "])\n"};
}

}  // namespace tdscope
