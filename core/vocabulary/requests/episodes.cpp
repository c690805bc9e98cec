#include "core/vocabulary/requests/episodes.h"

#include <fmt/format.h>

#include <array>
#include <numeric>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/vocabulary/requests/actions.h"

namespace tdscope {

std::string_view endingWord(Ending ending) {
  constexpr std::array kWords{"terminated", "truncated", "done", "cut", "unfinished"};
  return kWords[static_cast<std::size_t>(ending)];
}

std::string_view decisionWord(Decision decision) {
  constexpr std::array kWords{"", "keep", "drop"};
  return kWords[static_cast<std::size_t>(decision)];
}

Decision decisionNamed(std::string_view word) {
  for (const Decision decision : {Decision::Keep, Decision::Drop}) {
    if (word == decisionWord(decision)) return decision;
  }
  return Decision::None;
}

std::vector<std::int64_t> placesIn(Range range) {
  std::vector<std::int64_t> places(static_cast<std::size_t>(std::max<std::int64_t>(range.size(), 0)));
  std::iota(places.begin(), places.end(), range.begin);
  return places;
}

std::string ImportedMarks::describe() const {
  const std::string taken = "Imported " + formatCount(count, "mark", "marks") + ".";
  return unmatched.empty() ? taken
                           : taken + " This dataset lacks the episode of " + formatCount(std::ssize(unmatched)) +
                                 " more: " + joinSome(unmatched) + ".";
}

bool isHdf5Name(const std::string& path) { return fileExtension(path) == ".h5" || fileExtension(path) == ".hdf5"; }

bool isEpisodeFile(const std::string& destination) {
  return isHdf5Name(destination) || fileExtension(destination) == ".npz" || !isFolder(containerOf(destination));
}

std::string SavedEpisodes::python(const std::string& path) const {
  const std::string quoted = pythonQuoted(path);
  if (isCheckpoint) {
    const std::string empty = fmt::format(
        "from torchrl.data import LazyTensorStorage, TensorDictReplayBuffer\n"
        "buffer = TensorDictReplayBuffer(storage=LazyTensorStorage({}))\n",
        steps);
    if (!hasStepTexts) return fmt::format("{}buffer.loads({})\n", empty, quoted);
    return fmt::format(
        "from tensordict import TensorDict\n{}# buffer.loads() would give every step the first step's text.\n"
        "buffer.extend(TensorDict.load_memmap({}))\n",
        empty, pythonQuoted(path + "/storage"));
  }
  if (isHdf5Name(path)) return fmt::format("import h5py\ndata = h5py.File({})\n", quoted);
  if (fileExtension(path) == ".npz") return fmt::format("import numpy\ndata = numpy.load({})\n", quoted);
  switch (containerOf(path)) {
    case Container::Zarr: return fmt::format("import zarr\ndata = zarr.open({}, mode='r')\n", quoted);
    case Container::Safetensors:
      return fmt::format("from safetensors.torch import load_file\ndata = load_file({})\n", quoted);
    default: return fmt::format("from tensordict import TensorDict\ndata = TensorDict.load_memmap({})\n", quoted);
  }
}

std::string EpisodeSummary::describeEnding() const {
  return std::string(endingWord(ending)) + (mayLackStart ? "; its start may be missing" : "");
}

std::string EpisodeSummary::describeCell(std::size_t column) const {
  if (column >= cells.size() || cells[column].isNull()) return {};
  if (const auto* value = cells[column].as<double>()) return fmt::format("{:.6g}", *value);
  return cells[column].as<std::string>() != nullptr ? *cells[column].as<std::string>() : cells[column].dump();
}

std::span<const double> EpisodePage::agentReturnsOf(std::size_t episode) const {
  const std::size_t agents = agentReturns.size() / episodes.size();
  return std::span(agentReturns).subspan(episode * agents, agents);
}

}  // namespace tdscope
