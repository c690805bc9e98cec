// The one file of the command line that includes CLI11.

#include "app/cli/parser.h"

#include <CLI/CLI.hpp>

#include <array>
#include <iostream>

#include "app/repeatable_option.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/text.h"

namespace tdscope::cli {
namespace {

constexpr std::array kCommands{&kLsCommand,      &kShowCommand,   &kStatsCommand,   &kExportCommand, &kLikeCommand,
                               &kDevicesCommand, &kToCommand,     &kConvertCommand, &kCheckCommand,  &kFindCommand,
                               &kTopCommand,     &kTokensCommand, &kDiffCommand,    &kSeriesCommand, &kEpisodesCommand,
                               &kWatchCommand,   &kReportCommand, &kPrepareCommand, &kCacheCommand,  &kSampleCommand,
                               &kBenchCommand,   &kServeCommand,  &kShardCommand};

constexpr const char* kFooter =
    "PATH may be on another machine: [user@]host:path, or ssh://[user@]host[:port]/path.\n"
    "KEY is next/observation, next.observation, a Python tuple, or a JSON list such as [\"a/b\",\"c\"].\n"
    "--index takes NumPy syntax: 3, -1, 10:20:2, ::-1, ..., None, [0,5,7], joined by commas.\n"
    "Exit status: 0 done; 1 done, with findings; 2 could not be done.";

void declareRemoteOptions(Arguments& arguments, RemoteOptions& remote) {
  arguments.flag("--install-remote", remote.installs, "Upload tdscope-cli to a host that lacks it, without asking");
  arguments.optional("--remote-prefix", remote.prefix, "Start it there through this, such as 'docker exec -i NAME'");
}

void declareScanOptions(CLI::App& command, ScanOptions& scans, bool canReuse) {
  CLI::Option* slurm = command.add_option("--slurm", scans.shards, "Scan in this many Slurm tasks")
                           ->check(CLI::Range(std::int64_t{1}, kMostShards));
  command.add_option("--slurm-args", scans.slurmArguments, "For sbatch or srun, such as '-p cpu -c 16'")->needs(slurm);
  if (canReuse)
    command.add_flag("--reuse", scans.reuses, "Answer from kept scans where they still hold, and keep long ones");
}

/// Newer versions of CLI11 would break an example in two, and then it could not be pasted.
void keepFooterLinesWhole(auto& formatter) {
  if constexpr (requires { formatter.footer_paragraph_width(0); }) formatter.footer_paragraph_width(1000);
}

}  // namespace

void Arguments::required(const std::string& name, std::string& target, const std::string& help) {
  m_command.add_option(name, target, help)->required()->type_name(name.starts_with('-') ? "TEXT" : "");
}

void Arguments::optional(const std::string& name, std::optional<std::string>& target, const std::string& help) {
  m_command
      .add_option_function<std::string>(
          name, [&target](const std::string& value) { target = value; }, help)
      ->type_name(name.starts_with('-') ? "TEXT" : "");
}

void Arguments::requiredPath(const std::string& name, std::string& target, const std::string& help) {
  required(name, target, help);
  m_command.get_options().back()->transform(withHomeExpanded);
}

void Arguments::optionalPath(const std::string& name, std::optional<std::string>& target, const std::string& help) {
  optional(name, target, help);
  m_command.get_options().back()->transform(withHomeExpanded);
}

void Arguments::repeatable(const std::string& name, std::vector<std::string>& target, const std::string& help) {
  addRepeatableOption(m_command, name, target, help);
}

void Arguments::requiredPaths(const std::string& name, std::vector<std::string>& target, const std::string& help) {
  m_command.add_option(name, target, help)->required()->type_name("")->transform(withHomeExpanded);
}

void Arguments::flag(const std::string& name, bool& target, const std::string& help) {
  m_command.add_flag(name, target, help);
}

void Arguments::choice(const std::string& name, bool& target, const std::string& help,
                       const std::string& helpOfOpposite) {
  CLI::Option* yes = m_command.add_flag_callback(
      "--" + name, [&target] { target = true; }, help + (target ? "; the default" : ""));
  m_command
      .add_flag_callback(
          "--no-" + name, [&target] { target = false; }, helpOfOpposite + (target ? "" : "; the default"))
      ->excludes(yes);
}

void Arguments::choice(const std::string& name, std::optional<bool>& target, const std::string& help,
                       const std::string& helpOfOpposite) {
  CLI::Option* yes = m_command.add_flag_callback(
      "--" + name, [&target] { target = true; }, help);
  m_command
      .add_flag_callback(
          "--no-" + name, [&target] { target = false; }, helpOfOpposite)
      ->excludes(yes);
}

void Arguments::parse(std::vector<std::string> words, FunctionRef<void(Arguments&)> declare) {
  CLI::App app;
  app.set_help_flag();
  Arguments arguments(app);
  declare(arguments);
  std::ranges::reverse(words);
  try {
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    throw Error(ErrorKind::Argument, error.what());
  }
}

Invocation parseCommandLine(int argc, const char* const* argv) {
  CLI::App app("Inspect memory-mapped tensor dicts.", "tdscope-cli");
  app.set_version_flag("--version", "tdscope-cli " TDSCOPE_VERSION);
  app.footer(kFooter);
  keepFooterLinesWhole(*app.get_formatter());
  app.require_subcommand(0, 1);

  Invocation invocation;
  Arguments beforeCommand(app);
  declareRemoteOptions(beforeCommand, invocation.remote);
  std::vector<std::pair<CLI::App*, std::unique_ptr<Command>>> commands;
  for (const CommandInfo* info : kCommands) {
    CLI::App* parser = app.add_subcommand(std::string(info->name), std::string(info->summary));
    parser->footer("Example: tdscope-cli " + std::string(info->example) + "\n\n" + kFooter);
    Arguments arguments(*parser);
    commands.emplace_back(parser, info->make()).second->declare(arguments);
    arguments.flag("--json", invocation.json, "Print one JSON object");
    if (info->printsTable)
      parser->add_flag("--csv", invocation.csv, "Print the table as CSV, with every digit")->excludes("--json");
    if (info->scans) declareScanOptions(*parser, invocation.scans, info != &kPrepareCommand);
    if (info != &kServeCommand && info != &kShardCommand) declareRemoteOptions(arguments, invocation.remote);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return {};
  } catch (const CLI::ParseError& error) {
    std::cerr << "tdscope-cli: " << printable(error.what()) << "\nRun with --help for the usage.\n";
    return {.status = ExitStatus::Failed};
  }
  for (auto& [parser, command] : commands) {
    if (parser->parsed()) invocation.command = std::move(command);
  }
  if (invocation.command) return invocation;
  std::cerr << app.help();
  return {.status = ExitStatus::Failed};
}

}  // namespace tdscope::cli
