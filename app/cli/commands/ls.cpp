#include "app/cli/node_output.h"
#include "app/cli/target.h"
#include "core/dict/walk.h"

namespace tdscope::cli {
namespace {

ExitStatus printKeys(Console& console, const Dataset& dataset, const Selection& selection) {
  if (console.wantsJson()) return printListing(console, dataset, selection);
  std::string lines;
  forEachListedNode(resolve(dataset, selection), selection.key, [&](const Key& key, const Node&) {
    if (!key.empty()) lines += formatKey(key) + "\n";
  });
  console.print(lines);
  return ExitStatus::Done;
}

class LsCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    m_target.declarePath(arguments);
    m_target.declareKey(arguments);
    arguments.flag("--keys", m_keysOnly, "Print only each whole key, one to a line");
  }

  ExitStatus run(Console& console) override {
    const OpenedTarget target = m_target.open(console);
    if (m_keysOnly) return printKeys(console, *target.dataset, target.scope.selection);
    return printListing(console, *target.dataset, target.scope.selection);
  }

 private:
  Target m_target;
  bool m_keysOnly = false;
};

}  // namespace

const CommandInfo kLsCommand{"ls", "List keys, shapes, dtypes and storage", "ls buffer next", makeCommand<LsCommand>};

}  // namespace tdscope::cli
