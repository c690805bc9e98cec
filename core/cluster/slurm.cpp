#include "core/cluster/slurm.h"

#include <boost/algorithm/string/replace.hpp>
#include <boost/tokenizer.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <charconv>
#include <condition_variable>
#include <cstdlib>
#include <set>

#include "core/base/child_process.h"
#include "core/base/file.h"
#include "core/base/installation.h"
#include "core/base/text.h"
#include "core/cluster/shard_order.h"
#include "core/scan/sealed_file.h"
#include "core/serial/archive.h"

namespace tdscope {
namespace {

using Words = std::vector<std::string>;
using Seconds = std::chrono::duration<double>;

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

/// Without the variables by which a user filters what these two take, since they apply even to a job that is named.
std::string runUnfiltered(const Words& command, const Job& job, std::string& output) {
  return runChild(command, {"SQUEUE_", "SCANCEL_"}, job, [&](std::string_view text) { output += text; });
}

bool isUnknownJob(const std::string& failure) { return failure.find("Invalid job id") != std::string::npos; }

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// A terminal multiplexer keeps the variables of a job long after that has ended.
bool isInAllocation(const Job& job) {
  const std::string id(variable("SLURM_JOB_ID"));
  if (id.empty()) return false;
  std::string state;
  const std::string failure =
      runUnfiltered({"squeue", "--noheader", "--all", "--states=all", "--format=%T", "--jobs=" + id}, job, state);
  if (!failure.empty()) return !isUnknownJob(failure);
  return state.find("RUNNING") != std::string::npos || state.find("CONFIGURING") != std::string::npos;
}

/// 0 if it starts with none.
int leadingNumber(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// srun waits for ever for more cores than the job has on a node. This gives each task what there is instead.
Words coresWithinJob(const Words& arguments) {
  int asked = leadingNumber(variable("SRUN_CPUS_PER_TASK"));
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    for (const std::string_view option : {"-c", "--cpus-per-task", "--cpus-per-task="}) {
      if (!arguments[i].starts_with(option)) continue;
      const bool isApart = arguments[i] == option && i + 1 < arguments.size();
      asked = leadingNumber(isApart ? arguments[i + 1] : arguments[i].substr(option.size()));
    }
  }
  int cores = asked;
  for (const std::string_view nodes : split(variable("SLURM_JOB_CPUS_PER_NODE"), ',')) {  // "32(x2),16"
    if (leadingNumber(nodes) > 0) cores = std::min(cores, leadingNumber(nodes));
  }
  return cores < asked ? Words{fmt::format("--cpus-per-task={}", cores)} : Words();
}

/// Follows a round through the files that its tasks write, which costs the scheduler nothing.
class RoundWatch {
 public:
  RoundWatch(const ShardRound& round, const Job& job) : m_round(round), m_job(job) {}

  /// Waits a moment, which grows with the wait so far, and looks. Throws Cancelled.
  void poll() {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, m_job.stopToken(),
                                           std::clamp(waited() / 200, Seconds(0.01), Seconds(2)), [] { return false; });
    m_job.checkpoint();
    // A listing, since NFS remembers for a while that a name was not there.
    const Words names = listFolder(m_round.folder);
    const auto has = [&](const std::string& file) { return std::ranges::binary_search(names, fileName(file)); };
    double done = 0;
    m_finished = 0;
    for (const std::size_t shard : m_round.shards) {
      const std::string progressFile = shardFileIn(m_round.folder, shard, kProgressEnding);
      if (has(shardFileIn(m_round.folder, shard, kResultEnding))) {
        ++m_finished;
        ++done;
      } else if (const auto fraction = has(progressFile) ? readSealed(progressFile) : std::nullopt) {
        done += deserialised<double>(*fraction);
      }
    }
    constexpr std::int64_t kSteps = 1000;
    const auto steps = static_cast<std::int64_t>(done / static_cast<double>(m_round.shards.size()) * kSteps);
    if (steps > m_steps) m_job.advance(steps - m_steps, kSteps);
    m_steps = std::max(m_steps, steps);
  }

  void tell(const std::string& state) {
    std::string text =
        fmt::format("{}{} of {} done", state.empty() ? "" : state + ", ", m_finished, m_round.shards.size());
    if (text != m_told) m_job.tell({.queue = m_told = std::move(text)});
  }

  [[nodiscard]] bool isFinished() const { return m_finished == m_round.shards.size(); }
  [[nodiscard]] Seconds waited() const { return std::chrono::steady_clock::now() - m_start; }

 private:
  const ShardRound& m_round;
  const Job& m_job;
  std::chrono::steady_clock::time_point m_start = std::chrono::steady_clock::now();
  std::size_t m_finished = 0;
  std::int64_t m_steps = 0;
  std::string m_told;
};

/// Cancelled with this object, unless it has ended.
class JobArray {
 public:
  explicit JobArray(const Words& command) {
    // It is not stopped halfway, which could leave a job whose number is not known.
    std::string output;
    const std::string failure = runChild(command, {}, {}, [&](std::string_view text) { output += text; });
    if (!failure.empty()) throw Error(ErrorKind::Refused, failure, "sbatch");
    // "123" or "123;cluster", after whatever a site's own filter prints.
    const std::vector<std::string_view> fields = split(split(trim(output), '\n').back(), ';');
    m_id = std::to_string(parseInteger(fields[0], "the job number that sbatch printed"));
    if (fields.size() > 1) m_cluster = {"--clusters=" + std::string(fields[1])};
  }
  JobArray(const JobArray&) = delete;
  JobArray& operator=(const JobArray&) = delete;
  ~JobArray() {
    try {
      if (std::string output; !m_hasEnded) (void)runUnfiltered(Words{"scancel", m_id} + m_cluster, {}, output);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): its tasks then run to their end
    }
  }

  void noteEnded() { m_hasEnded = true; }

  /// "job 12: 3 running, 5 pending (Resources)"; empty once it has left the queue.
  [[nodiscard]] std::optional<std::string> state(const Job& job) {
    constexpr int kMostSilences = 30;
    std::string output;
    const std::string failure = runUnfiltered(
        Words{"squeue", "--noheader", "--array", "--all", "--states=all", "--format=%T|%r", "--jobs=" + m_id} +
            m_cluster,
        job, output);
    if (!failure.empty() && !isUnknownJob(failure)) {
      if (++m_silences == kMostSilences) throw Error(ErrorKind::Io, failure, "squeue");
      return "job " + m_id + ": Slurm does not answer";
    }
    m_silences = 0;
    static const std::set<std::string_view> kEnded{"BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE", "FAILED",
                                                   "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"};
    std::map<std::string, int> counts;
    for (const std::string_view line : split(output, '\n')) {
      const std::vector<std::string_view> fields = split(line, '|');
      if (fields.size() != 2 || kEnded.contains(fields[0])) continue;
      const bool hasReason = fields[0] == "PENDING" && fields[1] != "None";
      std::string word(fields[0]);
      std::ranges::transform(word, word.begin(),
                             [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
      ++counts[word + (hasReason ? fmt::format(" ({})", fields[1]) : "")];
    }
    Words parts;
    for (const auto& [word, count] : counts) parts.push_back(fmt::format("{} {}", count, word));
    return parts.empty() ? std::nullopt : std::optional("job " + m_id + ": " + join(parts, ", "));
  }

 private:
  std::string m_id;
  Words m_cluster;
  bool m_hasEnded = false;
  int m_silences = 0;
};

std::string shardCommand(const ShardRound& round) {
  return fmt::format("exec {} shard {}", shellQuoted(installation().programFolder + "/tdscope-cli"),
                     shellQuoted(round.folder));
}

// In both commands the user's arguments may replace those before them, and not those after.

void runAsArray(const ShardRound& round, const Words& arguments, const Job& job) {
  const std::string logs = boost::replace_all_copy(round.folder, "%", "%%") + "/shard-%a.log";
  RoundWatch watch(round, job);
  JobArray array(Words{"sbatch", "--job-name=tdscope", "--requeue"} + arguments +
                 Words{"--parsable", fmt::format("--array={}", fmt::join(round.shards, ",")), "--chdir=" + round.folder,
                       "--output=" + logs, "--error=" + logs, "--open-mode=append",
                       "--wrap=" + shardCommand(round) + " \"$SLURM_ARRAY_TASK_ID\""});
  std::optional<std::string> state = "";
  for (Seconds nextQuery{0}; state && !watch.isFinished();) {
    if (watch.waited() >= nextQuery) {
      state = array.state(job);
      nextQuery =
          watch.waited() + std::clamp(watch.waited() / 5, Seconds(0.5), Seconds(15));  // sites ask for few queries
    }
    watch.poll();
    watch.tell(state.value_or(""));
  }
  // Otherwise a task that Slurm is about to requeue would run beside its next try.
  if (watch.isFinished()) array.noteEnded();
}

/// Returns what srun itself had to say.
std::string runAsStep(const ShardRound& round, const Words& arguments, const Job& job) {
  const std::string logPath = round.folder + "/srun.log";
  ::unlink(logPath.c_str());
  const File log = File::create(logPath);
  // The step shares the allocation with whatever started us, and one task's death must not end the others.
  // It would inherit the job's GPUs for each task, and wait for ever for whatever else the job lacks.
  Words command = Words{"srun",        "--job-name=tdscope", "--overlap", "--overcommit", "--cpu-bind=none",
                        "--gres=none", "--immediate=60"} +
                  arguments + coresWithinJob(arguments) +
                  Words{fmt::format("--ntasks={}", round.shards.size()),
                        "--kill-on-bad-exit=0",
                        "--wait=0",
                        "--chdir=" + round.folder,
                        "/bin/sh",
                        "-c",
                        "shift \"$SLURM_PROCID\" && " + shardCommand(round) + R"( "$1" >> "shard-$1.log" 2>&1)",
                        "sh"};
  for (const std::size_t shard : round.shards) command.push_back(std::to_string(shard));
  // Sharing the terminal, it is stopped with SIGTERM, which it passes on to its tasks.
  ChildProcess step({.command = command,
                     .settings = {"SLURM_NTASKS_PER_GPU"},
                     .output = log.descriptor(),
                     .errors = log.descriptor(),
                     .sharesTerminal = true});
  for (RoundWatch watch(round, job); !step.hasEnded();) {
    watch.poll();
    watch.tell("in this allocation");
  }
  return std::string(trim(File::openToRead(logPath).readAll()));
}

std::string causeFromLog(const std::string& file, const std::string& srunOutput) {
  const auto lastLine = [](std::string_view text) { return printableUpTo(split(trim(text), '\n').back(), 300); };
  if (!fileStatus(file) && !srunOutput.empty()) return lastLine(srunOutput);
  if (!fileStatus(file))
    return "it left no log in " + parentPath(file) +
           ". It was cancelled while queued, or the nodes do not share that folder; XDG_CACHE_HOME moves it";
  const std::string text = File::openToRead(file).readAll();
  return "its log, " + file +
         (trim(text).empty() ? ", is empty, as when a task is killed" : ", ends with \"" + lastLine(text) + "\"");
}

}  // namespace

bool hasSlurm() {
  static const bool kIsFound = [] {
    return std::ranges::any_of(split(variable("PATH"), ':'), [](std::string_view folder) {
      return ::access((std::string(folder) + "/sbatch").c_str(), X_OK) == 0;
    });
  }();
  return kIsFound;
}

SlurmRunner::SlurmRunner(const std::string& arguments) {
  if (!hasSlurm())
    throw Error(ErrorKind::Unavailable, "Slurm's sbatch is not on the PATH of the machine that has the dataset");
  using Separator = boost::escaped_list_separator<char>;
  try {
    for (const std::string& word : boost::tokenizer<Separator>(arguments, Separator("\\", " \t\n", "\"'"))) {
      if (!word.empty()) m_arguments.push_back(word);
    }
  } catch (const boost::escaped_list_error& error) {
    throw Error(ErrorKind::Argument, std::string("the arguments for Slurm cannot be read: ") + error.what());
  }
}

std::map<std::size_t, std::string> SlurmRunner::run(const ShardRound& round, const Job& job) {
  std::string srunOutput;
  if (isInAllocation(job)) {
    srunOutput = runAsStep(round, m_arguments, job);
  } else {
    runAsArray(round, m_arguments, job);
  }
  std::map<std::size_t, std::string> causes;
  for (const std::size_t shard : round.shards)
    causes[shard] = causeFromLog(shardFileIn(round.folder, shard, kLogEnding), srunOutput);
  return causes;
}

}  // namespace tdscope
