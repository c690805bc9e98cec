#include "app/cli/target.h"

#include "core/base/text.h"
#include "core/vocabulary/requests/entries.h"

namespace tdscope::cli {

void Target::declarePath(Arguments& arguments) {
  arguments.requiredPath("PATH", m_path, "A dataset: a folder or a file, here or as HOST:PATH");
  arguments.flag("--group-dots", m_options.groupDottedNames,
                 "Read dotted names such as encoder.0.weight as nested keys");
  arguments.flag("--components", m_options.allComponents, "Show all of a TorchRL checkpoint, and not only its buffer");
  arguments.repeatable("--raw", m_options.rawLeaves,
                       "Where meta.json is lost: KEY=DTYPE:SHAPE, such as action=float32:-1,4");
  arguments.repeatable("--derive", m_options.derived, "Add a computed entry: 'speed = norm(observation[..., 3:6])'");
  arguments.optional("--length", m_length, "How many rows are filled, whatever the dataset says");
  arguments.optional("--cursor", m_cursor, "The oldest row of a full ring buffer, whatever the dataset says");
  arguments.flag("--with-sampler", m_options.withSampler, "Add a prioritized buffer's priorities, as sampler/priority");
  arguments.flag("--steps", m_options.asSteps,
                 "Show the steps of D4RL, Minari, robomimic and the like as one timeline");
  arguments.optional("--time-axis", m_timeAxis, "The batch dimension along which time runs");
  arguments.optional("--done-key", m_doneKey, "What ends an episode; by default next/done");
  arguments.optional("--reward-key", m_rewardKey, "What a return is the sum of; by default next/reward");
  arguments.optional("--id-key", m_idKey, "The trajectory id; by default collector/traj_ids or episode");
}

OpenOptions Target::options() const {
  OpenOptions all = m_options;
  if (m_length) all.filledRows = parseInteger(*m_length, "--length");
  if (m_cursor) all.oldestRow = parseInteger(*m_cursor, "--cursor");
  if (m_timeAxis) all.timeAxis = static_cast<std::size_t>(parseInteger(*m_timeAxis, "--time-axis"));
  all.stepKeys = {m_doneKey.value_or(""), m_rewardKey.value_or(""), m_idKey.value_or("")};
  return all;
}

void Target::declareKey(Arguments& arguments) {
  arguments.optional("KEY", m_key, "An entry; by default the root");
  declareRows(arguments);
}

void Target::declareScope(Arguments& arguments) {
  arguments.optional("--key", m_key, "Take this sub-dict or leaf instead of the whole dataset");
  declareRows(arguments);
  arguments.repeatable("--select", m_selected, "Take only this key; may be repeated");
}

void Target::declareRows(Arguments& arguments) {
  arguments.optional("--index", m_index, "Take this slice");
  arguments.flag("--filled", m_filled, "Leave out a replay buffer's unfilled rows, before any --index");
  arguments.flag("--oldest-first", m_oldestFirst, "Count a ring buffer's rows from the oldest, before any --index");
}

OpenedTarget Target::open(Console& console, Machines& machines, bool usesRows) const {
  const OpenOptions reading = options();
  const auto [service, path] = machines.locate(m_path);
  const Opened opened = service->ask(OpenRequest{path, reading, true, m_key}, console.job("Opening")).opened.at(0);
  const Snapshot dataset(service, opened);
  for (const std::string& note : dataset.notes) console.tell(note);
  if (usesRows || m_filled || m_oldestFirst) {
    for (const std::string& guess : describeGuesses(dataset.rows)) console.tellGuess(guess);
  }
  if (m_filled && !dataset.rows.filledRows) console.tell("this dataset records no filled length, so all rows count");

  Scope scope{{opened.key, m_index.value_or(""), m_filled, m_oldestFirst}};
  for (const std::string& key : m_selected) scope.keys.push_back(dataset.ask(FindKeyRequest{key, scope.selection.key}));
  return {dataset, scope};
}

}  // namespace tdscope::cli
