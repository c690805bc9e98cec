#include "core/formats/pickle/pickle_files.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/formats/metadata.h"
#include "core/formats/pickle/pickle_tree.h"
#include "core/tensor/sources/source_views.h"

namespace tdscope {
namespace {

Node readArchivedPickle(const FileTree& archive, const std::string& stem, const Candidate& file, Dataset& dataset,
                        const Job& job) {
  const std::string label = archive.describe(stem + ".pkl");
  try {
    const TorchStorages storages{[&](const std::string& key) { return archive.open(stem + "/" + key); },
                                 [&](const std::string& key) { return archive.describe(stem + "/" + key); },
                                 archive.has("byteorder") && archive.read("byteorder") == "big"};
    const auto pickle = std::make_shared<const Pickle>(archive.open(stem + ".pkl"), 0, job);
    return PickleTree(pickle, storages, file, label, dataset, job).convert(pickle->root());
  } catch (const Error& error) {
    throw error.inFile(label);
  }
}

bool startsAsPickle(std::string_view head) {
  if (head.size() > 2 && head[0] == '\x80') return head[1] >= 2 && head[1] <= 5;
  // Protocols 0 and 1 have no magic number. These begin a dict, a list, an object and an array.
  constexpr std::array<std::string_view, 7> kOldStarts{"(dp0\n",       "(dp1\n", "(lp0\n",        "(lp1\n",
                                                       "ccopy_reg\n_", "cnumpy", "ccollections\n"};
  const bool isBinaryContainer =
      head.size() > 3 && (head.starts_with("}q") || head.starts_with("]q")) && (head[2] == '\0' || head[2] == '\1');
  return isBinaryContainer || std::ranges::any_of(kOldStarts, [&](auto start) { return head.starts_with(start); });
}

bool recognisesOldTorchSave(const Candidate& candidate) {
  // The magic number follows the protocol's, and since protocol 4 the length of a frame.
  constexpr std::size_t kLongestStart = 11;
  return candidate.head.starts_with('\x80') && candidate.head.find(kOldTorchMagic) <= kLongestStart;
}

void readOldTorchSave(const Candidate& candidate, Dataset& dataset, const Job& job) {
  const OldTorchFile file = OldTorchFile::read(candidate.content, job);
  setRoot(dataset,
          PickleTree(file.pickle, file.storages, candidate, candidate.path, dataset, job).convert(file.pickle->root()));
}

}  // namespace

Node readTorchSave(const FileTree& archive, const Candidate& file, Dataset& dataset, const Job& job) {
  Node root = readArchivedPickle(archive, "data", file, dataset, job);
  // Tracing and freezing turn tensors into constants of the code.
  if (auto* dict = root.as<TensorDict>(); dict != nullptr && archive.has("constants", FileType::Folder)) {
    dict->adopt("CONSTANTS",
                readOrDamaged(file.path, [&] { return readArchivedPickle(archive, "constants", file, dataset, job); }));
  }
  if (archive.has("code", FileType::Folder)) dataset.unshown.push_back({{}, "TorchScript code"});
  return root;
}

Node readPickles(const Candidate& file, Dataset& dataset, const Job& job) {
  constexpr std::size_t kMostPickles = 100'000;
  const std::int64_t byteSize = file.content->byteSize();
  const auto nextStartsAsPickle = [&](std::int64_t offset) {
    return startsAsPickle(readBytes(file.content, offset, std::min<std::int64_t>(byteSize - offset, 16)));
  };
  TensorDict all;
  std::int64_t weight = 0;
  for (std::int64_t offset = 0; offset == 0 || offset < byteSize;) {
    const std::string name = std::to_string(all.entries().size());
    if (offset > 0 && (!nextStartsAsPickle(offset) || all.entries().size() == kMostPickles)) {
      dataset.unshown.push_back({{}, "bytes after the last pickle", formatBytes(byteSize - offset), true});
      break;
    }
    try {
      const auto pickle = std::make_shared<const Pickle>(file.content, offset, job);
      const bool isAlone = offset == 0 && !nextStartsAsPickle(pickle->end());
      PickleTree tree(pickle, {}, file, file.path, dataset, job);
      tree.weigh(weight);
      all.adopt(name, isAlone ? tree.convert(pickle->root()) : tree.convertUnder(name, pickle->root()));
      weight = tree.weight();
      offset = pickle->end();
    } catch (const Error& error) {
      if (offset == 0) throw;
      all.adopt(name, Damaged{error.inFile(file.path).what()});  // as where a log was cut off
      break;
    }
  }
  return all.entries().size() == 1 ? all.entries().front().node : all;
}

const Format kOldTorchSaveFormat{"torch.save file from before PyTorch 1.6", recognisesOldTorchSave, readOldTorchSave};

const Format kPickleFormat{
    "pickle",
    [](const Candidate& candidate) { return startsAsPickle(candidate.head); },
    [](const Candidate& candidate, Dataset& dataset, const Job& job) {
      setRoot(dataset, readPickles(candidate, dataset, job));
    },
};

}  // namespace tdscope
