#pragma once
#include <cstdint>
#include <memory>
#include <string_view>

#include "app/cli/arguments.h"
#include "app/cli/console.h"
#include "app/cli/machines.h"
#include "core/service/service.h"

namespace tdscope::cli {

enum class ExitStatus : std::uint8_t { Done = 0, Findings = 1, Failed = 2 };

class Command {
 public:
  virtual ~Command() = default;
  virtual void declare(Arguments& arguments) = 0;
  /// Throws Error if it cannot be done, and Cancelled.
  virtual ExitStatus run(Console& console, Machines& machines) = 0;
};

/// A new command is a file that defines such a constant, and a line in parser.cpp.
struct CommandInfo {
  std::string_view name;
  std::string_view summary;
  std::string_view example;
  std::unique_ptr<Command> (*make)();
  bool printsTable = false;  ///< It then takes --csv.
  bool scans = false;        ///< It then takes --slurm and --reuse.
};

template <typename Kind>
std::unique_ptr<Command> makeCommand() {
  return std::make_unique<Kind>();
}

extern const CommandInfo kLsCommand;
extern const CommandInfo kShowCommand;
extern const CommandInfo kStatsCommand;
extern const CommandInfo kExportCommand;
extern const CommandInfo kLikeCommand;
extern const CommandInfo kDevicesCommand;
extern const CommandInfo kToCommand;
extern const CommandInfo kConvertCommand;
extern const CommandInfo kCheckCommand;
extern const CommandInfo kFindCommand;
extern const CommandInfo kTopCommand;
extern const CommandInfo kTokensCommand;
extern const CommandInfo kDiffCommand;
extern const CommandInfo kSeriesCommand;
extern const CommandInfo kEpisodesCommand;
extern const CommandInfo kWatchCommand;
extern const CommandInfo kReportCommand;
extern const CommandInfo kPrepareCommand;
extern const CommandInfo kCacheCommand;
extern const CommandInfo kSampleCommand;
extern const CommandInfo kBenchCommand;
extern const CommandInfo kServeCommand;
extern const CommandInfo kShardCommand;

}  // namespace tdscope::cli
