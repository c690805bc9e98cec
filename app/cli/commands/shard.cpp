#include "app/cli/command.h"
#include "core/base/text.h"
#include "core/cluster/shards.h"

namespace tdscope::cli {
namespace {

class ShardCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.required("FOLDER", m_folder, "The one that holds the shard's log");
    arguments.required("NUMBER", m_number, "Which shard");
  }

  ExitStatus run(Console& console, Machines& /*machines*/) override {
    runShardIn(m_folder, static_cast<std::size_t>(parseInteger(m_number, "NUMBER")),
               console.job("Scanning").stopToken());
    if (console.wantsJson()) console.printJson(Json::Object{});
    return ExitStatus::Done;
  }

 private:
  std::string m_folder;
  std::string m_number;
};

}  // namespace

const CommandInfo kShardCommand{"shard", "Run one shard of a scan; --slurm starts this on the nodes", "shard --help",
                                makeCommand<ShardCommand>};

}  // namespace tdscope::cli
