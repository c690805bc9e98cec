#include "core/formats/format.h"

#include <array>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/dict/walk.h"
#include "core/tensor/sources/source_views.h"

namespace tdscope {
namespace {

constexpr std::array kTreeFormats{&kTorchRlFormat,      &kMemmapFormat,   &kZarrFormat, &kDistributedCheckpointFormat,
                                  &kLegacyMemmapFormat, &kRawFolderFormat};

constexpr Format kFolderFormat{
    "folder",
    [](const Candidate& candidate) {
      return candidate.status.type == FileType::Folder && isTreeDataset(DiskTree(candidate.path));
    },
    [](const Candidate& candidate, Dataset& dataset, const Job& job) {
      readTreeDataset(std::make_shared<const DiskTree>(candidate.path), candidate, dataset, job);
    },
};

// The first that recognises a path reads it. A consolidated file starts with arbitrary values, which could pass for
// another format's magic number, so its far stricter test comes first. Those with the shortest magic come last.
constexpr std::array kFormats{
    &kFolderFormat,    &kSafetensorsShardsFormat, &kEpisodeFilesFormat, &kConsolidatedFormat, &kZipFormat,
    &kNpyFormat,       &kSafetensorsFormat,       &kOldTorchSaveFormat, &kHdf5Format,         &kPickleFormat,
    &kCompressedFormat};

constexpr int kDeepestInnerFile = 4;

void countInnerEntries(const Candidate& file, std::int64_t more) {
  constexpr std::int64_t kMostInnerEntries = 5'000'000;
  *file.innerEntries += more;
  if (*file.innerEntries > kMostInnerEntries) {
    throw Error(ErrorKind::Refused,
                "files within files are past the limit of " + formatCount(kMostInnerEntries) + " entries");
  }
}

}  // namespace

Candidate Candidate::withContent(SourcePtr bytes) const {
  Candidate changed = *this;
  changed.head = readBytes(bytes, 0, std::min(bytes->byteSize(), 4 * kKiB));
  changed.content = std::move(bytes);
  return changed;
}

Candidate Candidate::inner(SourcePtr bytes, std::string label) const {
  const Candidate file{std::move(label), {FileType::Regular}, nullptr, {}, depth + 1, innerEntries};
  return file.withContent(std::move(bytes));
}

const Format* formatOf(const Candidate& candidate) {
  if (candidate.depth > kDeepestInnerFile) return nullptr;
  // A compressed stream's end is dear to reach, so there the consolidated file's turn comes last.
  const bool endIsDear = candidate.content && candidate.content->prefersOrder();
  for (const Format* format : kFormats) {
    if ((!endIsDear || format != &kConsolidatedFormat) && format->recognises(candidate)) return format;
  }
  return endIsDear && kConsolidatedFormat.recognises(candidate) ? &kConsolidatedFormat : nullptr;
}

bool isTreeDataset(const FileTree& tree) {
  // The commonest takes one call to recognise, and on a network file system each call is a round trip.
  return kMemmapFormat.recognises(tree) ||
         std::ranges::any_of(kTreeFormats, [&](const TreeFormat* format) { return format->recognises(tree); });
}

void readTreeDataset(const std::shared_ptr<const FileTree>& tree, const Candidate& candidate, Dataset& dataset,
                     const Job& job) {
  const auto* found = std::ranges::find_if(kTreeFormats, [&](const TreeFormat* format) {
    return dataset.options.rawLeaves.empty() && format->recognises(*tree);
  });
  const TreeFormat& format = found != kTreeFormats.end() ? **found : kRawFolderFormat;
  dataset.format = format.name;
  format.read(tree, candidate, dataset, job);
}

bool isFileOfTreeFormat(std::string_view name) {
  return std::ranges::any_of(kTreeFormats, [&](const TreeFormat* format) { return format->ownsFile(name); });
}

Node readInnerFile(const Format& format, const Candidate& file, const Key& key, Dataset& outer, const Job& job) {
  countInnerEntries(file, 1);
  Dataset inner{.name = fileName(file.path), .path = file.path};
  try {
    format.read(file, inner, job);
  } catch (const Error& error) {
    throw error.inFile(file.path);
  }
  std::int64_t entries = 0;
  forEachNode(inner.root, {}, [&](const Key&, const Node&) { ++entries; });
  countInnerEntries(file, entries);
  outer.notes.insert(outer.notes.end(), inner.notes.begin(), inner.notes.end());
  for (Unshown& each : inner.unshown) {
    each.key = joinKeys(key, each.key);
    outer.unshown.push_back(std::move(each));
  }
  for (Verification& each : inner.verifications)
    outer.verifications.push_back({joinKeys(key, each.key), std::move(each.run), each.isOfValues});
  return inner.isNamedAfterFile ? inner.dict().entries().front().node : inner.root;
}

}  // namespace tdscope
