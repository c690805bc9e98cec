#include "core/formats/writer.h"

#include <algorithm>
#include <array>

#include "core/base/file.h"
#include "core/base/text.h"

namespace tdscope {
namespace {

constexpr std::array kWriters{&kMemmapWriter, &kTdzWriter, &kSafetensorsWriter, &kZarrWriter, &kHdf5Writer,
                              &kNpzWriter,    &kNpyWriter, &kCsvWriter,         &kBytesWriter};

/// Nobody who names an output so wants a folder. Any other ending, as in run.v2, is part of a folder's name.
constexpr std::array<std::string_view, 23> kUnwrittenSuffixes{
    ".pt",   ".pth", ".ckpt", ".pkl",   ".pickle", ".joblib", ".torchrl", ".consolidated",
    ".zip",  ".tar", ".gz",   ".tgz",   ".bz2",    ".xz",     ".zst",     ".parquet",
    ".json", ".txt", ".tsv",  ".jsonl", ".arrow",  ".mat",    ".hdf"};

std::string namesOfTrees() {
  std::vector<std::string> suffixes;
  for (const Writer* writer : kWriters) {
    const OutputFormat& format = writer->format;
    if (!format.holdsOneLeaf && !format.suffixes[0].empty()) suffixes.emplace_back(format.suffixes[0]);
  }
  return "name a folder, or end the name in one of " + join(suffixes, ", ");
}

}  // namespace

bool Writer::takes(const std::string& path) const { return writerFor(path).format.suffixes == format.suffixes; }

std::span<const Writer* const> writers() { return kWriters; }

const Writer* findWriter(const std::string& path) {
  const std::string suffix = fileExtension(path.substr(0, path.find_last_not_of('/') + 1));
  for (const Writer* writer : kWriters) {
    if (!suffix.empty() && std::ranges::count(writer->format.suffixes, suffix) > 0) return writer;
  }
  return std::ranges::count(kUnwrittenSuffixes, suffix) > 0 ? nullptr : &kMemmapWriter;
}

const Writer& writerFor(const std::string& path, const Writer* preferred) {
  if (preferred != nullptr && preferred->takes(path)) return *preferred;
  if (const Writer* writer = findWriter(path)) return *writer;
  throw Error(ErrorKind::Argument, "tdscope does not write that format; " + namesOfTrees(), path);
}

const Writer& treeWriterFor(const std::string& path, const Writer* preferred) {
  const Writer& writer = writerFor(path, preferred);
  if (!writer.format.holdsOneLeaf) return writer;
  throw Error(ErrorKind::Argument, "that format holds one leaf, which is exported; for a dataset, " + namesOfTrees(),
              path);
}

}  // namespace tdscope
