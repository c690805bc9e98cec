#include "app/cli/target.h"

#include "core/base/text.h"
#include "core/vocabulary/requests/entries.h"

namespace tdscope::cli {

OpenedTarget openTarget(Console& console, Machines& machines, const std::string& path, const OpenOptions& options,
                        const std::optional<std::string>& key) {
  const auto [service, ownPath] = machines.locate(path);
  const Opened opened = service->ask(OpenRequest{ownPath, options, true, key}, console.job("Opening")).opened.at(0);
  const Snapshot dataset(service, opened);
  tellOfOpening(console, dataset);
  return {dataset, {{opened.key}}};
}

void Target::declarePath(Arguments& arguments, RowChoice rows) {
  arguments.requiredPath("PATH", m_path, "A dataset: a folder or a file, here or as HOST:PATH");
  m_reading.defaults.rowChoice = rows;
  m_reading.declare(arguments);
}

void Target::declareKey(Arguments& arguments) {
  arguments.optional("KEY", m_key, "An entry; by default the root");
  declareIndex(arguments);
}

void Target::declareScope(Arguments& arguments) {
  arguments.optional("--key", m_key, "Take this sub-dict or leaf instead of the whole dataset");
  declareIndex(arguments);
  arguments.repeatable("--select", m_selected, "Take only this key; may be repeated");
}

void Target::declareIndex(Arguments& arguments) { arguments.optional("--index", m_index, "Take this slice"); }

OpenedTarget Target::open(Console& console, Machines& machines) const {
  OpenedTarget target = openTarget(console, machines, m_path, m_reading.options(), m_key);
  Scope& scope = target.scope;
  scope.selection.index = m_index.value_or("");
  for (const std::string& key : m_selected)
    scope.keys.push_back(target.dataset.ask(FindKeyRequest{key, scope.selection.key}));
  return target;
}

}  // namespace tdscope::cli
