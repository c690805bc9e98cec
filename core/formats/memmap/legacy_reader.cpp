// Folders of tensordict 0.1 and 0.2, whose metadata is in torch.save files.

#include "core/formats/format.h"
#include "core/formats/grouping.h"
#include "core/formats/link_guard.h"
#include "core/formats/memmap/memmap_leaf.h"
#include "core/formats/memmap/memmap_names.h"
#include "core/formats/metadata.h"
#include "core/formats/pickle/pickle_files.h"
#include "core/formats/pickle/pickled_data.h"
#include "core/io/zip/zip_tree.h"
#include "core/tensor/sources/source_views.h"

namespace tdscope {
namespace {

constexpr std::string_view kLeafMetaSuffix = ".meta.pt";

class LegacyReader {
 public:
  LegacyReader(const FileTree& tree, const Job& job) : m_tree(tree), m_job(job) {}

  Node read(const std::string& folder) {
    return m_guard.visit(m_tree, folder, [&] {
      return withMetadata(joinPath(folder, kLegacyMetaFile), [&](const PickleObject& meta) {
        const PickleObject* stackDim = meta.find("stack_dim");
        return stackDim != nullptr ? readStack(folder, stackDim->toInteger()) : readDict(folder, meta);
      });
    });
  }

 private:
  template <typename Use>
  [[nodiscard]] std::invoke_result_t<Use, const PickleObject&> withMetadata(const std::string& path,
                                                                            const Use& use) const {
    m_job.checkpoint();
    try {
      const SourcePtr file = m_tree.open(path);
      rejectLfsPointer(readBytes(file, 0, std::min(file->byteSize(), kKiB)), m_tree.describe(path));
      const Pickle pickle(ZipTree(file, m_tree.describe(path)).open(kTorchPickleFile), 0, m_job);
      return use(pickle.root());
    } catch (const Error& error) {
      throw error.inFile(m_tree.describe(path));
    }
  }

  static const PickleObject& required(const PickleObject& meta, const std::string& name) {
    const PickleObject* found = meta.find(name);
    if (found == nullptr) throw Error(ErrorKind::Format, "has no '" + name + "'");
    return *found;
  }

  Node readChild(const std::string& folder) {
    return readOrDamaged(m_tree.describe(folder), [&] { return read(folder); });
  }

  TensorDict readStack(const std::string& folder, std::int64_t stackDim) {
    std::vector<Node> members;
    for (std::string path; m_tree.status(path = joinPath(folder, std::to_string(members.size())));)
      members.push_back(readChild(path));
    return stackOfSoundMembers(std::move(members), stackDim, m_tree.describe(folder));
  }

  [[nodiscard]] Node readLeaf(const std::string& stem) const {
    return readOrDamaged({}, [&] {
      return withMetadata(stem + std::string(kLeafMetaSuffix), [&](const PickleObject& meta) {
        return openRawLeaf(m_tree, stem + kLeafSuffix, parseDType(required(meta, "dtype").text),
                           pickledShape(required(meta, "shape")));
      });
    });
  }

  TensorDict readDict(const std::string& folder, const PickleObject& meta) {
    DictTraits traits{pickledShape(required(meta, "batch_size"))};
    if (const PickleObject* device = meta.find("device"); device != nullptr && device->count() > 0)
      traits.device = device->at(0).text;
    TensorDict dict(std::move(traits));
    for (const std::string& name : m_tree.list(folder)) {
      if (name.starts_with("._")) continue;  // macOS keeps a file's attributes under such a name
      // Either of a leaf's two files makes it an entry, so that the loss of the other is reported.
      const std::string_view suffix = name.ends_with(kLeafMetaSuffix) ? kLeafMetaSuffix : kLeafSuffix;
      const std::string key = name.substr(0, name.size() - (name.ends_with(suffix) ? suffix.size() : 0));
      if (key != name && !dict.placeOf(key)) dict.adopt(key, readLeaf(joinPath(folder, key)));
      if (key == name && mayBeSubDict(joinPath(folder, name))) dict.adopt(name, readChild(joinPath(folder, name)));
    }
    return withNumberedNamesSorted(dict);
  }

  [[nodiscard]] bool mayBeSubDict(const std::string& path) const {
    try {
      return m_tree.has(joinPath(path, kLegacyMetaFile));
    } catch (const Error&) {
      return true;  // reading it says what is wrong
    }
  }

  const FileTree& m_tree;
  const Job& m_job;
  LinkGuard m_guard;
};

}  // namespace

const TreeFormat kLegacyMemmapFormat{
    "2023 memmap folder",
    [](const FileTree& tree) { return tree.has(kLegacyMetaFile); },
    [](const auto& tree, const Candidate&, Dataset& dataset, const Job& job) {
      dataset.root = LegacyReader(*tree, job).read("");
    },
    [](std::string_view name) { return name == kLegacyMetaFile; },
};

}  // namespace tdscope
