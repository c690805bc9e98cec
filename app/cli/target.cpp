#include "app/cli/target.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/dict/typed_key.h"
#include "core/formats/locate.h"
#include "core/formats/open.h"

namespace tdscope::cli {

void Target::declarePath(Arguments& arguments) {
  arguments.requiredPath("PATH", m_path, "A dataset: a folder or a file");
  arguments.flag("--group-dots", m_options.groupDottedNames,
                 "Read dotted names such as encoder.0.weight as nested keys");
  arguments.repeatable("--raw", m_options.rawLeaves,
                       "Where meta.json is lost: KEY=DTYPE:SHAPE, such as action=float32:-1,4");
  arguments.repeatable("--derive", m_options.derived, "Add a computed entry: 'speed = norm(observation[..., 3:6])'");
  arguments.optional("--length", m_length, "How many rows are filled, whatever the dataset says");
  arguments.optional("--cursor", m_cursor, "The oldest row of a full ring buffer, whatever the dataset says");
}

void Target::declareStepKeys(Arguments& arguments) {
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

OpenedTarget Target::open(Console& console, bool usesRows) const {
  const Job job = console.job("Opening");
  const Located located = locateDatasets(m_path, job);
  if (located.paths.size() > 1)
    throw Error(ErrorKind::Argument, "holds several datasets; name one of " + join(located.paths, ", "), m_path);
  OpenedTarget opened{openDataset(located.paths.front(), job, options())};
  for (const std::string& note : opened.dataset->notes) console.tell(note);
  if (usesRows || m_filled || m_oldestFirst) {
    for (const std::string& guess : describeGuesses(opened.dataset->rows)) console.tellGuess(guess);
  }
  const Node& root = opened.dataset->root;
  if (m_filled && !opened.dataset->rows.filledRows)
    console.tell("this dataset records no filled length, so all rows count");
  opened.scope.selection = {m_key ? findTypedKey(root, *m_key) : keyOfFile(*opened.dataset, located.leafFile),
                            m_index.value_or(""), m_filled, m_oldestFirst};
  for (const std::string& key : m_selected)
    opened.scope.keys.push_back(findTypedKey(root.at(opened.scope.selection.key), key));
  return opened;
}

}  // namespace tdscope::cli
