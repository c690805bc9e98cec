// A folder with a file for each episode, as ALOHA's recorder and Dreamer's replay write.

#include <algorithm>
#include <map>

#include "core/base/text.h"
#include "core/dict/step_keys.h"
#include "core/formats/format.h"
#include "core/formats/metadata.h"
#include "core/io/file_tree.h"

namespace tdscope {
namespace {

/// What the files of one recording have in common; empty unless this could be the name of one.
std::optional<std::string> recordingOf(const std::string& name) {
  std::string extension = fileExtension(name);
  if (extension != ".npz" && extension != ".h5" && extension != ".hdf5") return std::nullopt;
  const std::string stem = fileStem(name);
  constexpr std::size_t kDateDigits = 8;  // Dreamer's start with the time: 20270102T112227
  if (stem.find_first_not_of("0123456789") == kDateDigits && stem[kDateDigits] == 'T') return extension;
  const auto prefix = beforeNumber(stem);
  if (!prefix) return std::nullopt;
  std::string word(prefix->substr(0, prefix->find_last_not_of("_- ") + 1));
  std::ranges::transform(word, word.begin(),
                         [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
  const bool isOfEpisode = std::ranges::any_of(std::array{"episode", "traj", "trajectory", "demo", "rollout"},
                                               [&](const char* end) { return word.ends_with(end); });
  return isOfEpisode || word.empty() || word == "ep" ? std::optional(word + extension) : std::nullopt;
}

/// In the order of their numbers. There are none unless the folder holds just one recording.
std::vector<std::string> episodeFilesIn(const std::string& folder) {
  std::map<std::string, std::vector<std::string>> recordings;
  for (const std::string& name : listFolder(folder)) {
    if (const auto recording = name.starts_with('.') ? std::nullopt : recordingOf(name))
      recordings[*recording].push_back(name);
  }
  if (recordings.size() != 1 || recordings.begin()->second.size() < 2) return {};
  std::ranges::sort(recordings.begin()->second, isBeforeByNumbers);
  return std::move(recordings.begin()->second);
}

Node readEpisodeFile(const DiskTree& folder, const std::string& name, Dataset& dataset, const Job& job) {
  const std::string path = folder.describe(name);
  return readOrDamaged(path, [&] {
    const Candidate file = Candidate{path, {FileType::Regular}}.withContent(folder.open(name));
    const Format* format = formatOf(file);
    if (format == nullptr) throw Error(ErrorKind::Format, "is neither a whole .npz nor an HDF5 file");
    return readInnerFile(*format, file, {fileStem(name)}, dataset, job);
  });
}

bool recognisesEpisodeFiles(const Candidate& candidate) {
  if (candidate.status.type != FileType::Folder) return false;
  constexpr std::size_t kMostExamined = 3;  // the first may be broken
  const std::vector<std::string> names = episodeFilesIn(candidate.path);
  for (std::size_t i = 0; i < std::min(names.size(), kMostExamined); ++i) {
    Dataset notes;
    const Node file = readEpisodeFile(DiskTree(candidate.path), names[i], notes, {});
    if (file.as<Damaged>() == nullptr) return file.as<TensorDict>() != nullptr && stepsInGroup(file);
  }
  return false;
}

void readEpisodeFiles(const Candidate& candidate, Dataset& dataset, const Job& job) {
  const DiskTree folder(candidate.path);
  const std::vector<std::string> names = episodeFilesIn(candidate.path);
  TensorDict all;
  for (const std::string& name : names) {
    job.checkpoint();
    all.adopt(fileStem(name), readEpisodeFile(folder, name, dataset, job.part(0, 1)));
    job.advance(1, std::ssize(names));
  }
  for (const std::string& name : listFolder(candidate.path)) {
    if (!name.starts_with('.') && !recordingOf(name))
      dataset.unshown.push_back({{}, "other files in the folder", name, true});
  }
  dataset.root = all;
  dataset.episodeFileSuffix = fileExtension(names.at(0));
}

}  // namespace

const Format kEpisodeFilesFormat{"folder of episodes", recognisesEpisodeFiles, readEpisodeFiles};

}  // namespace tdscope
