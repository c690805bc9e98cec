// What a zip can be: a torch.save file, a tree of files such as a .tdz, a .npz, or several checkpoints.

#include <algorithm>

#include "core/base/text.h"
#include "core/formats/arrays/elements.h"
#include "core/formats/format.h"
#include "core/formats/grouping.h"
#include "core/formats/memmap/memmap_names.h"
#include "core/formats/metadata.h"
#include "core/formats/pickle/pickle_files.h"
#include "core/io/zip/zip_tree.h"
#include "core/tensor/sources/source_views.h"

namespace tdscope {
namespace {

constexpr std::string_view kNpySuffix = ".npy";

/// A zip of checkpoints may have a data.pkl too; torch.save puts it in a folder, beside its storages or its version.
bool isTorchSave(const ZipTree& tree) {
  return tree.has(kTorchPickleFile) &&
         (!tree.top().empty() || tree.status("data") || tree.has("version") || tree.paths().size() == 1);
}

bool isNpz(const ZipTree& tree) {
  return std::ranges::any_of(tree.paths(), [](const std::string& path) { return path.ends_with(kNpySuffix); });
}

/// Whether one of the first few members is of a known format.
bool holdsDatasets(const ZipTree& tree, const Candidate& archive) {
  constexpr std::size_t kMostExamined = 64;
  const std::span<const std::string> paths = tree.paths();
  return std::ranges::any_of(paths.first(std::min(paths.size(), kMostExamined)), [&](const std::string& path) {
    try {
      // By its head alone, since the rest may take long to unpack.
      const Candidate member = archive.inner(tree.open(path), tree.describe(path));
      const Candidate head = member.withContent(sliceSource(member.content, 0, std::ssize(member.head)));
      return member.head.starts_with(kZipSignature) ? member.depth == 1 : formatOf(head) != nullptr;
    } catch (const Error&) {
      return false;
    }
  });
}

/// JSON or short text. Empty for anything else.
std::optional<Json> readTextMember(const Candidate& member) {
  constexpr std::int64_t kLongestText = 16 * kMiB;
  if (member.content->byteSize() > kLongestText || isBinary(member.head)) return std::nullopt;
  std::string text = readBytes(member.content, 0, member.content->byteSize());
  try {
    if (trim(text).find_first_of("[{") == 0) return Json::parse(text);
  } catch (const Error&) {
    return text;
  }
  return isUtf8(text) ? std::optional<Json>(text) : std::nullopt;
}

TensorDict readMembers(const std::shared_ptr<const ZipTree>& members, const Candidate& archive, Dataset& dataset,
                       const Job& job) {
  const ZipTree& tree = *members;
  TensorDict dict;
  for (const std::string& path : tree.paths()) {
    job.checkpoint();
    const bool isArray = path.ends_with(kNpySuffix);
    std::string name = tree.top() + path;
    if (const std::string stem = name.substr(0, name.size() - kNpySuffix.size());
        isArray && !tree.has(stem.substr(tree.top().size())))
      name = stem;
    bool isShown = true;
    Node node = readOrDamaged(tree.describe(path), [&]() -> Node {
      const Candidate member = archive.inner(tree.open(path), tree.describe(path));
      if (const Format* format = isArray ? &kNpyFormat : formatOf(member))
        return readInnerFile(*format, member, {name}, dataset, job);
      auto text = readTextMember(member);
      isShown = text.has_value();
      return Value(std::move(text).value_or(Json()));
    });
    if (node.as<Damaged>() == nullptr) {
      dataset.verifications.push_back(
          {isShown ? Key{name} : Key(),
           [members, path](const std::vector<Leaf>&, const Job& own) { members->checkCrc(path, own); }, isShown});
    }
    if (isShown) {
      dict.adopt(name, std::move(node));
    } else {
      dataset.unshown.push_back({{}, "other files in the archive", path, true});
    }
  }
  return withNumberedNamesSorted(dict);
}

bool recognisesZip(const Candidate& candidate) {
  if (!candidate.head.starts_with(kZipSignature)) return false;
  const ZipTree tree(candidate.content, candidate.path);
  if (isTorchSave(tree) || isTreeDataset(tree) || isNpz(tree) || holdsDatasets(tree, candidate)) return true;
  if (tree.isRecovered())
    throw Error(ErrorKind::Format, "the archive is truncated before its metadata", candidate.path);
  return false;
}

void readZip(const Candidate& candidate, Dataset& dataset, const Job& job) {
  const auto tree = std::make_shared<const ZipTree>(candidate.content, candidate.path);
  if (tree->isRecovered())
    dataset.notes.push_back(candidate.path + " is truncated. What lies before the cut is shown.");
  if (isTorchSave(*tree) || isTreeDataset(*tree)) {
    dataset.verifications.push_back(
        {{}, [tree](const std::vector<Leaf>& leaves, const Job& own) { tree->checkCrcsUnder(leaves, own); }});
  }
  if (isTorchSave(*tree)) {
    setRoot(dataset, readTorchSave(*tree, candidate, dataset, job));
    dataset.format = "torch.save file";
  } else if (isTreeDataset(*tree)) {
    readTreeDataset(tree, candidate, dataset, job);
    const bool isTdz = !dataset.memmapPath.empty() && tree->top().empty() && tree->has(kMetaFile);
    dataset.format = isTdz ? "tdz archive" : "zipped " + dataset.format;
    dataset.memmapPath = isTdz ? candidate.path : "";
  } else {
    dataset.root = readMembers(tree, candidate, dataset, job);
    dataset.format = isNpz(*tree) ? "npz archive" : "zip of checkpoints";
  }
}

}  // namespace

const Format kZipFormat{"zip archive", recognisesZip, readZip};

}  // namespace tdscope
