#include "app/cli/node_output.h"
#include "app/cli/target.h"

namespace tdscope::cli {
namespace {

class LsCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    m_target.declarePath(arguments);
    m_target.declareKey(arguments);
  }

  ExitStatus run(Console& console) override {
    const OpenedTarget target = m_target.open(console);
    return printListing(console, *target.dataset, target.scope.selection);
  }

 private:
  Target m_target;
};

}  // namespace

const CommandInfo kLsCommand{"ls", "List keys, shapes, dtypes and storage", "ls buffer next", makeCommand<LsCommand>};

}  // namespace tdscope::cli
