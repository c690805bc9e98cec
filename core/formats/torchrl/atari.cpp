#include "core/formats/torchrl/atari.h"

#include <algorithm>

#include "core/formats/memmap/memmap_names.h"
#include "core/formats/memmap/memmap_reader.h"
#include "core/formats/metadata.h"

namespace tdscope {
namespace {

std::vector<std::string> atariRuns(const FileTree& tree) {
  std::vector<std::string> names = tree.list("");
  std::erase_if(names,
                [](const std::string& name) { return name.find_first_not_of("0123456789") != std::string::npos; });
  std::ranges::stable_sort(names, {}, &std::string::size);
  return names;
}

TensorDict withNextObservation(TensorDict run) {
  const Node root = run;
  const Node* stored = root.find({"data", "observation"});
  const Tensor* frames = stored != nullptr ? stored->as<Tensor>() : nullptr;
  if (frames == nullptr || frames->rank() == 0) return run;
  run.set({"data", "observation"}, (*frames)[{Slice{0, -1}}]);
  run.set({"data", "next", "observation"}, (*frames)[{Slice{1}}]);
  return run;
}

}  // namespace

bool isAtariDataset(const FileTree& tree) {
  return tree.has("processed.json") && !tree.has(kMetaFile) && !atariRuns(tree).empty();
}

TensorDict readAtariDataset(const FileTree& tree, Dataset& dataset, const Job& job) {
  TensorDict runs;
  for (const std::string& name : atariRuns(tree)) {
    runs.adopt(name, readOrDamaged(tree.describe(name),
                                   [&] { return withNextObservation(readMemmapFolder(tree, name, dataset, job)); }));
  }
  return runs;
}

}  // namespace tdscope
