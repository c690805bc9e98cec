#include "core/formats/memmap/memmap_writer.h"

#include <fcntl.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/output_file.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/io/file_tree.h"
#include "core/tensor/file_filler.h"
#include "core/tensor/transfer.h"

namespace tdscope {
namespace {

void writeLaidOutFile(const LaidOutFile& planned, const File& folder, LeafContent content, const Job& job) {
  job.checkpoint();
  if (!planned.linkTo.empty() &&
      ::linkat(AT_FDCWD, planned.linkTo.c_str(), folder.descriptor(), planned.name.c_str(), 0) == 0)
    return job.advance(1, 1);
  writeNewFile(folder, planned.name, [&](const File& file) {
    const std::int64_t byteSize = planned.content.byteSize() + planned.paddingBytes;
    if (content == LeafContent::Reserved && byteSize > 0) {
      file.reserve(byteSize);
    } else {
      file.resize(byteSize);
    }
    if (content == LeafContent::Values) return copyToFile(planned.content, file, 0, job);
    if (content == LeafContent::Output) return fillFile(file, {{planned.content}}, job);
    job.advance(1, 1);
  });
}

Fitted fitMemmap(const Content& content) {
  MemmapLayout layout = layOutMemmap(content.dict, content.rows);
  Fitted fitted{.dict = content.dict,
                .caveats = caveatsOfMemmap(layout, content.dict),
                .loading = "from tensordict import TensorDict\ndata = TensorDict.load_memmap(path)\n"};
  std::vector<std::string> keys;
  for (const Key& key : layout.encodedKeys) keys.push_back(formatKey(key));
  if (!keys.empty()) {
    fitted.caveats.warnings.push_back("tensordict 0.12 will silently leave out " + joinSome(keys) +
                                      ", whose file names have to be encoded; load the folder with 0.14.");
  }
  fitted.write = [laidOut = std::move(layout), reserves = content.reservesSpace](const std::string& path,
                                                                                 const Job& job) {
    writeMemmapFolder(laidOut, path, reserves ? LeafContent::Reserved : LeafContent::Output, job);
  };
  return fitted;
}

}  // namespace

const Writer kMemmapWriter{{"Memmap folder", {}, OutputKind::Folder}, fitMemmap, true};

Caveats caveatsOfMemmap(const MemmapLayout& layout, const TensorDict& dict) {
  std::string className;
  forEachNode(dict, {}, [&](const Key&, const Node& node) {
    if (className.empty() && node.as<TensorDict>() != nullptr) className = node.as<TensorDict>()->traits().className;
  });
  if (className.empty()) return {layout.losses};
  return {layout.losses,
          {"Python will load the copy only where " + className +
           " is defined, unless tensorclasses are written as plain dicts (convert --plain)."}};
}

void writeMemmapFolder(const MemmapLayout& layout, const std::string& path, LeafContent content, const Job& job) {
  const auto isCopied = [&](const LaidOutFile& file) { return file.isMetadata || content != LeafContent::Reserved; };
  const auto weightOf = [&](const LaidOutFile& file) {
    constexpr double kBytesWorthOfCreating = 64 * kKiB;
    return kBytesWorthOfCreating + (isCopied(file) ? static_cast<double>(file.content.byteSize()) : 0);
  };
  double totalWeight = 0;
  for (const LaidOutFolder& folder : layout.folders) {
    for (const LaidOutFile& file : folder.files) totalWeight += weightOf(file);
  }

  for (const LaidOutFolder& folder : layout.folders) {
    makeFolder(joinPath(path, folder.path));
    const File opened = File::openFolder(joinPath(path, folder.path));
    const auto write = [&](const LaidOutFile& file) {
      writeLaidOutFile(file, opened, file.isMetadata ? LeafContent::Values : content,
                       job.part(weightOf(file), totalWeight));
    };
    // Many small files are made side by side. A large copy is parallel in itself.
    constexpr double kLargeWeight = 8 * kMiB;
    constexpr std::size_t kBatch = 64;
    const std::vector<LaidOutFile>& files = folder.files;
    parallelFor((files.size() + kBatch - 1) / kBatch, [&](std::size_t batch) {
      for (std::size_t i = batch * kBatch; i < std::min(files.size(), (batch + 1) * kBatch); ++i) {
        if (weightOf(files[i]) < kLargeWeight) write(files[i]);
      }
    });
    for (const LaidOutFile& file : files) {
      if (weightOf(file) >= kLargeWeight) write(file);
    }
  }
}

}  // namespace tdscope
