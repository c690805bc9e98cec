#include "core/operations/reproduction.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/operations/arguments.h"
#include "core/operations/target_options.h"
#include "core/vocabulary/tensors/index.h"

namespace tdscope {

namespace {

/// Empty unless it is opened through one.
std::string prefixOf(const Snapshot& dataset) {
  return dataset.isRemote() ? dataset.service()->remote()->route.prefix : "";
}

/// With `mayBePath`, just the path if that needs no option.
std::string pythonOpening(const Snapshot& dataset, const Selection& selection, bool mayBePath = false) {
  std::vector<std::string> arguments =
      changedOptions(optionsToReopen(dataset, selection.rows), {}, declareOpenOptions).python;
  if (!prefixOf(dataset).empty()) arguments.push_back("remote_prefix=" + pythonQuoted(prefixOf(dataset)));
  arguments.insert(arguments.begin(), pythonQuoted(dataset.address()));
  return mayBePath && arguments.size() == 1 ? arguments[0] : "tdscope.open(" + join(arguments, ", ") + ")";
}

std::string pythonProgram(const OperationInfo& kind, std::vector<std::string> arguments, const Target& target) {
  const Selection& selection = target.scope.selection;
  if (kind.takes == Takes::Several) {
    std::vector<std::string> items;
    for (const Snapshot& dataset : target.datasets) items.push_back(pythonOpening(dataset, {}, true));
    arguments.insert(arguments.begin(), "[" + join(items, ", ") + "]");
    return fmt::format("import tdscope\n\nanswer = tdscope.{}({})\n", kind.name, join(arguments, ", "));
  }
  if (kind.takes == Takes::Two) arguments.insert(arguments.begin(), pythonOpening(target.datasets.back(), {}));
  std::string answer = "data";
  if (!selection.key.empty()) answer += "[" + pythonKey(selection.key) + "]";
  if (const Index index = parseIndex(selection.index); !index.empty()) answer += "[" + pythonIndex(index) + "]";
  if (kind.name != "show")
    answer += fmt::format(".{}({})", kind.name, join(arguments, ", "));  // which is indexing there
  return fmt::format("import tdscope\n\ndata = {}\nanswer = {}\n", pythonOpening(target.dataset(), selection), answer);
}

}  // namespace

Reproduction reproduce(const OperationInfo& kind, Operation&& chosen, const Target& target) {
  if (target.datasets.empty() || std::ranges::any_of(target.datasets, &std::string::empty, &Snapshot::path)) return {};
  const Arguments where = changedOptions(TargetOptions(kind, target), TargetOptions(kind),
                                         [](Options& options, TargetOptions& each) { each.declare(options); });
  Options ofChosen;
  Options ofDefaults;
  chosen.declare(ofChosen);
  const std::unique_ptr<Operation> defaults = kind.make();
  defaults->declare(ofDefaults);
  const Arguments own(ofChosen, ofDefaults);
  const std::string prefix = prefixOf(target.dataset());
  return {fmt::format("tdscope-cli {}{}{}{}{}{}", kind.name, where.positionalWords(), own.positionalWords(),
                      where.namedWords(), own.namedWords(),
                      prefix.empty() ? "" : " --remote-prefix " + shellQuoted(prefix)),
          pythonProgram(kind, own.python, target)};
}

}  // namespace tdscope
