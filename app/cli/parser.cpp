// The one file of the command line that includes CLI11.

#include "app/cli/parser.h"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cctype>
#include <iostream>

#include "core/base/text.h"
#include "core/operations/arguments.h"

namespace tdscope::cli {

namespace {

constexpr const char* kFooter =
    "PATH may be on another machine: [user@]host:path, or ssh://[user@]host[:port]/path.\n"
    "KEY is next/observation, next.observation, a Python tuple, or a JSON list such as [\"a/b\",\"c\"].\n"
    "--index takes NumPy syntax: 3, -1, 10:20:2, ::-1, ..., None, [0,5,7], joined by commas.\n"
    "A number may be written as 1e6, 1_000_000 or 1M, a fraction as 1%, and a range as 1-3.\n"
    "Exit status: 0 done; 1 done, with findings; 2 could not be done.";

/// Goes before a value that CLI11 would take for an option, or for a list of its own. It is then taken off.
constexpr char kLiteral = '\x1F';

void declareRemoteOptions(Options& options, ConsoleOptions& console) {
  options.add("install-remote", console.installsRemote, "Upload tdscope-cli to a host that lacks it, without asking");
  options.add("remote-prefix", console.remotePrefix, "Start it there through this, such as 'docker exec -i NAME'");
}

void declareConsoleOptions(Options& options, const OperationInfo& kind, ConsoleOptions& console) {
  options.add("json", console.json, "Print one JSON object");
  if (kind.hasTable) options.add("csv", console.csv, "Print the table as CSV, with every digit");
  if (kind.scans) {
    options.add("slurm", console.slurmTasks, "Scan in this many Slurm tasks").within(1, kMostShards);
    options.add("slurm-args", console.slurmArguments, "For sbatch or srun, such as '-p cpu -c 16'").needs("slurm");
    if (kind.reuses())
      options.add("reuse", console.reuses, "Answer from kept scans where they still hold, and keep long ones");
  }
  if (kind.name != "serve" && kind.name != "shard") declareRemoteOptions(options, console);
}

std::string helpOf(const Option& option) {
  const Json usual = option.value();
  if (const auto* flag = usual.as<bool>()) return option.help + (*flag ? "; the default" : "");
  const bool isNumber = usual.as<std::int64_t>() != nullptr || usual.as<double>() != nullptr;
  return option.help + (isNumber && !option.isRequired ? "; by default " + pythonLiteral(usual) : "");
}

/// `wrongValue` takes the first value that cannot be read.
void addOption(CLI::App& app, const Option& option, std::optional<Error>& wrongValue) {
  const std::string names = (option.letter != 0 ? std::string{'-', option.letter, ','} : "") + option.spelling();
  if (option.arity == Option::Arity::Flag) {
    CLI::Option* yes = app.add_flag_callback(
        names, [&option] { option.set(true, {}); }, helpOf(option));
    if (option.helpOfOpposite.empty()) return;
    const bool isOff = option.value().as<bool>() != nullptr && !*option.value().as<bool>();
    app.add_flag_callback(
           "--no-" + option.name, [&option] { option.set(false, {}); },
           option.helpOfOpposite + (isOff ? "; the default" : ""))
        ->excludes(yes);
    return;
  }
  const bool takesMany = option.arity == Option::Arity::Many;
  const auto take = [&option, &wrongValue, takesMany](CLI::results_t values) {
    for (std::string& value : values) value.erase(0, value.starts_with(kLiteral) ? 1 : 0);
    try {
      option.set(takesMany ? Json(values) : Json(values.back()), option.spelling());
    } catch (const Error& error) {
      if (!wrongValue) wrongValue = error;
    }
    return true;
  };
  CLI::Option* added = app.add_option(names, CLI::callback_t(take), helpOf(option))->required(option.isRequired);
  added->type_name(option.isPositional ? "" : (takesMany ? "TEXT ..." : "TEXT"));
  if (takesMany) added->take_all();
  if (takesMany && option.isPositional) added->expected(1, -1)->allow_extra_args();
}

void addOptions(CLI::App& app, const Options& options, std::optional<Error>& wrongValue) {
  for (const Option& option : options.all()) addOption(app, option, wrongValue);
  for (const Option& option : options.all()) {
    if (!option.neededOption.empty()) app.get_option(option.spelling())->needs("--" + option.neededOption);
  }
  if (CLI::Option* csv = app.get_option_no_throw("--csv")) csv->excludes("--json");
}

/// In any letter case, and with underscores for dashes.
std::string normalisedName(std::string_view typed) {
  std::string name = lowerCased(typed);
  std::ranges::replace(name, '_', '-');
  return name;
}

/// The words as CLI11 is to have them. One that starts with a dash is a value unless it can be an option: `-return`.
std::vector<std::string> wordsFor(const Options& options, std::span<const char* const> typed) {
  std::vector<std::string> words;
  bool expectsValue = false;
  bool areAllPositional = false;
  for (const std::string_view word : typed) {
    const bool isLong = word.starts_with("--");
    const std::size_t end = isLong ? std::min(word.find('='), word.size()) : std::min<std::size_t>(word.size(), 2);
    const std::string name = normalisedName(word.substr(0, end));
    const auto option = std::ranges::find_if(options.all(), [&](const Option& each) {
      return !each.isPositional &&
             (each.spelling() == name || (each.letter != 0 && name == std::string{'-', each.letter}));
    });
    // -k5 is an option, and -key an expression.
    const bool isShort =
        word == "-h" || (option != options.all().end() && (word.size() == 2 || option->letter != 0 ||
                                                           std::isalpha(static_cast<unsigned char>(word[2])) == 0));
    if (areAllPositional || (!isLong && (expectsValue || !isShort))) {
      words.push_back(kLiteral + std::string(word));
      expectsValue = false;
    } else if (word == "--") {
      areAllPositional = true;
    } else {
      words.push_back(expectsValue ? std::string(word) : name + std::string(word.substr(end)));
      expectsValue =
          !expectsValue && end == word.size() && option != options.all().end() && option->arity != Option::Arity::Flag;
    }
  }
  return words;
}

/// Newer versions of CLI11 would break an example in two, and then it could not be pasted.
void keepFooterLinesWhole(auto& formatter) {
  if constexpr (requires { formatter.footer_paragraph_width(0); }) formatter.footer_paragraph_width(1000);
}

}  // namespace

Invocation::Invocation(int argc, const char* const* argv) {
  CLI::App app("Inspect memory-mapped tensor dicts.", "tdscope-cli");
  app.set_version_flag("--version", "tdscope-cli " TDSCOPE_VERSION);
  app.footer(kFooter);
  keepFooterLinesWhole(*app.get_formatter());
  app.require_subcommand(0, 1);
  Options before;
  declareRemoteOptions(before, console);
  addOptions(app, before, wrongValue);

  // Only the command that is named gets its options.
  const std::span<const char* const> typed(argv + 1, argv + argc);
  auto named = typed.begin();
  for (; named != typed.end() && **named == '-'; ++named) {
    if (normalisedName(*named) == "--remote-prefix" && named + 1 != typed.end()) ++named;
  }
  std::vector<std::string> words = wordsFor(before, {typed.begin(), named});
  Options options;
  for (const OperationInfo* each : operations()) {
    if (each->example.empty()) continue;
    CLI::App* command = app.add_subcommand(std::string(each->name), std::string(each->summary));
    if (named == typed.end() || lowerCased(*named) != each->name) continue;
    kind = each;
    operation = each->make();
    target = std::make_unique<TargetOptions>(*each);
    target->declare(options);
    operation->declare(options);
    declareConsoleOptions(options, *each, console);
    addOptions(*command, options, wrongValue);
    command->footer("Example: tdscope-cli " + std::string(each->example) + "\n\n" + kFooter);
  }
  if (named != typed.end()) {
    words.push_back(kind != nullptr ? std::string(kind->name) : *named);
    std::ranges::move(wordsFor(options, {named + 1, typed.end()}), std::back_inserter(words));
  }

  try {
    std::ranges::reverse(words);
    app.parse(words);
    if (kind != nullptr) return;
    std::cerr << app.help();
    status = ExitStatus::Failed;
  } catch (const CLI::Success& request) {
    app.exit(request);
  } catch (const CLI::ParseError& error) {
    std::string message = error.what();
    std::erase(message, kLiteral);
    std::cerr << "tdscope-cli: " << printable(message) << "\nRun with --help for the usage.\n";
    status = ExitStatus::Failed;
  }
  kind = nullptr;
}

}  // namespace tdscope::cli
