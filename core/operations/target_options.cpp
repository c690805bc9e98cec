#include "core/operations/target_options.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/operations/arguments.h"
#include "core/vocabulary/requests/entries.h"

namespace tdscope {

namespace {

Opened openOne(FrontEnd& frontEnd, const std::string& path, const OpenOptions& options,
               const std::optional<std::string>& key, Target& into) {
  const auto [service, ownPath] = frontEnd.locate(path);
  const Opened opened = service->ask(OpenRequest{ownPath, options, true, key}, frontEnd.job("Opening")).opened.at(0);
  const Snapshot& dataset = into.datasets.emplace_back(service, opened);
  frontEnd.tellAll(FrontEnd::Message::Omission, dataset.notes);
  frontEnd.tellAll(FrontEnd::Message::Guess, dataset.guesses());
  return opened;
}

/// `typed` is an option without its dashes: "length=500", "steps" or "no-filled".
void setOwnOption(OpenOptions& reading, std::string_view typed) {
  Options options;
  declareOpenOptions(options, reading);
  const std::size_t equals = std::min(typed.find('='), typed.size());
  const std::string name = lowerCased(typed.substr(0, equals));
  for (const Option& option : options.all()) {
    const bool isOpposite = !option.helpOfOpposite.empty() && name == "no-" + option.name;
    if ((name != option.name && !isOpposite) || (option.arity == Option::Arity::Flag) != (equals == typed.size()))
      continue;
    if (option.arity == Option::Arity::Flag) return option.set(!isOpposite, option.spelling());
    Json value = typed.substr(equals + 1);
    if (option.arity == Option::Arity::Many) {
      Json all = option.value();
      all.as<Json::Array>()->push_back(std::move(value));
      value = std::move(all);
    }
    return option.set(value, option.spelling());
  }
  throw Error(
      ErrorKind::Argument,
      fmt::format("--for takes an option that reads a dataset, with its value if it has one, and not '{}'", typed));
}

}  // namespace

void declareOpenOptions(Options& options, OpenOptions& reading) {
  options.add("filled", reading.rowChoice.filledOnly, "Only a replay buffer's filled rows")
      .orOpposite("Its unfilled rows too");
  options.add("oldest-first", reading.rowChoice.oldestFirst,
              "Number a ring buffer's rows from the oldest, and not as stored");
  options.add("group-dots", reading.groupDottedNames, "Read dotted names such as encoder.0.weight as nested keys");
  options.add("components", reading.allComponents, "Show all of a TorchRL checkpoint, and not only its buffer");
  options.add("raw", reading.rawLeaves, "Read a file of bare values: KEY=DTYPE:SHAPE, such as action=float32:-1,4");
  options.add("derive", reading.derived, "Add a computed entry: 'speed = norm(observation[..., 3:6])'");
  options.add("length", reading.filledRows, "How many rows are filled, whatever the dataset says");
  options.add("cursor", reading.oldestRow, "The oldest row of a full ring buffer, whatever the dataset says");
  options.add("with-sampler", reading.withSampler, "Add a prioritized buffer's priorities, as sampler/priority");
  options.add("steps", reading.asSteps, "Show the steps of D4RL, Minari, robomimic and the like as one timeline");
  options.add("time-axis", reading.timeAxis, "The batch dimension along which time runs");
  options.add("done-key", reading.stepKeys.done, "What ends an episode; by default next/done").key();
  options.add("reward-key", reading.stepKeys.reward, "What a return is the sum of; by default next/reward").key();
  options.add("id-key", reading.stepKeys.id, "The trajectory id; by default collector/traj_ids or episode").key();
}

OpenOptions optionsToReopen(const Snapshot& dataset, const std::optional<RowChoice>& rows) {
  OpenOptions options = dataset.effectiveOptions;
  if (rows && *rows != dataset.options.rowChoice) options.rowChoice = *rows;
  return options;
}

TargetOptions::TargetOptions(const OperationInfo& operation)
    : m_takes(operation.takes), m_opensAsSteps(operation.opensAsSteps), m_reading{.rowChoice = operation.rows} {}

TargetOptions::TargetOptions(const OperationInfo& operation, const Target& target) : TargetOptions(operation) {
  const Selection& selection = target.scope.selection;
  const OpenOptions usual = m_reading;
  std::vector<OpenOptions> each;
  for (const Snapshot& dataset : target.datasets) {
    m_paths.push_back(dataset.address());
    each.push_back(optionsToReopen(dataset, selection.rows));
    // Where all rows are filled, either choice takes them all.
    if (!dataset.options.rowChoice.filledOnly && dataset.effectiveOptions.rowChoice.filledOnly)
      each.back().rowChoice.filledOnly = usual.rowChoice.filledOnly;
  }
  m_path = m_paths.front();
  m_otherPath = m_paths.back();
  if (std::ranges::adjacent_find(each, std::not_equal_to()) == each.end()) {
    m_reading = each.front();
  } else {
    for (std::size_t place = 0; place < each.size(); ++place) {
      for (const auto& [name, value] : changedOptions(each[place], usual, declareOpenOptions).named)
        m_ownOptions.push_back(fmt::format("{}:{}{}", place + 1, name, value ? "=" + *value : ""));
    }
  }
  if (!selection.key.empty()) m_key = formatKey(selection.key);
  m_index = trim(selection.index);
  for (const Key& key : target.scope.keys) m_selected.push_back(formatKey(key));
}

void TargetOptions::declare(Options& options) {
  if (m_takes == Takes::Nothing) return;
  if (m_takes == Takes::Several) {
    options.add("PATH", m_paths, "Checkpoints of any formats, in any order, or a folder that holds them")
        .positional()
        .path();
  } else if (m_takes == Takes::Two) {
    options.add("A", m_path, "A dataset in any format").positional().path();
    options.add("B", m_otherPath, "The one to compare it with").positional().path();
  } else {
    options.add("PATH", m_path, "A dataset: a folder or a file, here or as HOST:PATH").positional().path();
  }
  declareOpenOptions(options, m_reading);
  if (m_takes == Takes::Two || m_takes == Takes::Several)
    options.add("for", m_ownOptions, "One of those options for the Nth path alone: 2:length=500, 1:steps");
  if (m_takes == Takes::Selection) options.add("KEY", m_key, "An entry; by default the root").key().isPositional = true;
  if (m_takes == Takes::Scope) options.add("key", m_key, "Take this sub-dict or leaf instead of the whole dataset");
  if (m_takes == Takes::Selection || m_takes == Takes::Scope) options.add("index", m_index, "Take this slice");
  if (m_takes == Takes::Scope) options.add("select", m_selected, "Take only this key; may be repeated");
}

OpenOptions TargetOptions::readingOf(std::size_t place, std::size_t count) const {
  OpenOptions reading = m_reading;
  reading.asSteps = reading.asSteps || m_opensAsSteps;
  for (const std::string& text : m_ownOptions) {
    const std::size_t colon = text.find(':');
    const std::int64_t number = colon != std::string::npos ? parseInteger(text.substr(0, colon), "--for") : 0;
    if (number < 1 || static_cast<std::size_t>(number) > count)
      throw Error(ErrorKind::Argument, "--for takes N:OPTION, where N is 1 to " + std::to_string(count));
    if (static_cast<std::size_t>(number) == place + 1) setOwnOption(reading, text.substr(colon + 1));
  }
  return reading;
}

Target TargetOptions::open(FrontEnd& frontEnd) const {
  if (m_takes == Takes::Several) return openSeveral(frontEnd);
  Target target;
  if (m_takes == Takes::Nothing) return target;
  const std::size_t count = m_takes == Takes::Two ? 2 : 1;
  target.scope.selection = {openOne(frontEnd, m_path, readingOf(0, count), m_key, target).key, m_index};
  if (count == 2) openOne(frontEnd, m_otherPath, readingOf(1, count), {}, target);
  for (const std::string& key : m_selected)
    target.scope.keys.push_back(target.dataset().ask(FindKeyRequest{key, target.scope.selection.key}));
  return target;
}

Target TargetOptions::openSeveral(FrontEnd& frontEnd) const {
  Target target;
  for (std::size_t place = 0; place < m_paths.size(); ++place) {
    const OpenOptions reading = readingOf(place, m_paths.size());
    const auto [service, path] = frontEnd.locate(withHomeExpanded(m_paths[place]));
    try {
      const OpenAnswer answer = service->ask(OpenRequest{path, reading}, frontEnd.job("Opening"));
      for (const Opened& opened : answer.opened) {
        frontEnd.tellAll(FrontEnd::Message::Guess, target.datasets.emplace_back(service, opened).guesses());
        target.wereFound.push_back(answer.opened.size() > 1);
      }
      target.leftOut.insert(target.leftOut.end(), answer.problems.begin(), answer.problems.end());
      if (answer.isIncomplete)
        target.leftOut.push_back(m_paths[place] + ": holds too much to search; name the checkpoints");
    } catch (const Error& error) {
      if (m_paths.size() == 1) throw;
      target.leftOut.emplace_back(error.what());
    }
  }
  return target;
}

}  // namespace tdscope
