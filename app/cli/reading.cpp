#include "app/cli/reading.h"

#include "core/base/text.h"

namespace tdscope::cli {

void Reading::declare(Arguments& arguments) {
  arguments.choice("filled", defaults.rowChoice.filledOnly, "Only a replay buffer's filled rows",
                   "Its unfilled rows too");
  arguments.flag("--oldest-first", defaults.rowChoice.oldestFirst,
                 "Number a ring buffer's rows from the oldest, and not as stored");
  arguments.flag("--group-dots", defaults.groupDottedNames,
                 "Read dotted names such as encoder.0.weight as nested keys");
  arguments.flag("--components", defaults.allComponents, "Show all of a TorchRL checkpoint, and not only its buffer");
  arguments.repeatable("--raw", defaults.rawLeaves,
                       "Read a file of bare values: KEY=DTYPE:SHAPE, such as action=float32:-1,4");
  arguments.repeatable("--derive", defaults.derived, "Add a computed entry: 'speed = norm(observation[..., 3:6])'");
  arguments.optional("--length", m_length, "How many rows are filled, whatever the dataset says");
  arguments.optional("--cursor", m_cursor, "The oldest row of a full ring buffer, whatever the dataset says");
  arguments.flag("--with-sampler", defaults.withSampler, "Add a prioritized buffer's priorities, as sampler/priority");
  arguments.flag("--steps", defaults.asSteps, "Show the steps of D4RL, Minari, robomimic and the like as one timeline");
  arguments.optional("--time-axis", m_timeAxis, "The batch dimension along which time runs");
  arguments.optional("--done-key", m_doneKey, "What ends an episode; by default next/done");
  arguments.optional("--reward-key", m_rewardKey, "What a return is the sum of; by default next/reward");
  arguments.optional("--id-key", m_idKey, "The trajectory id; by default collector/traj_ids or episode");
}

void Reading::declareForSeveral(Arguments& arguments) {
  declare(arguments);
  arguments.repeatable("--for", m_own, "One of those options for the Nth path alone: 2:length=500, 1:steps");
}

OpenOptions Reading::options(std::size_t place, std::size_t count) const {
  std::vector<std::string> words;
  for (const std::string& text : m_own) {
    const std::size_t colon = text.find(':');
    const std::int64_t number = colon != std::string::npos ? parseInteger(text.substr(0, colon), "--for") : 0;
    if (number < 1 || static_cast<std::size_t>(number) > count)
      throw Error(ErrorKind::Argument, "--for takes N:OPTION, where N is 1 to " + std::to_string(count));
    if (static_cast<std::size_t>(number) == place + 1) words.push_back("--" + text.substr(colon + 1));
  }
  Reading own = *this;
  if (!words.empty()) Arguments::parse(words, [&](Arguments& arguments) { own.declare(arguments); });

  OpenOptions all = own.defaults;
  if (own.m_length) all.filledRows = parseInteger(*own.m_length, "--length");
  if (own.m_cursor) all.oldestRow = parseInteger(*own.m_cursor, "--cursor");
  if (own.m_timeAxis) all.timeAxis = static_cast<std::size_t>(parseInteger(*own.m_timeAxis, "--time-axis"));
  all.stepKeys = {own.m_doneKey.value_or(""), own.m_rewardKey.value_or(""), own.m_idKey.value_or("")};
  return all;
}

void tellOfOpening(Console& console, const Snapshot& dataset) {
  for (const std::string& note : dataset.notes) console.tell(note);
  for (const std::string& guess : dataset.guesses()) console.tellGuess(guess);
}

}  // namespace tdscope::cli
