#include "core/formats/memmap_writer.h"

#include <fcntl.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/formats/file_tree.h"
#include "core/tensor/transfer.h"

namespace tdscope {

void writeMemmapFolder(const MemmapLayout& layout, const std::string& path, LeafContent content, const Job& job) {
  const auto isCopied = [&](const LaidOutFile& file) { return file.isMetadata || content == LeafContent::Values; };
  const auto weightOf = [&](const LaidOutFile& file) {
    constexpr double kBytesWorthOfCreating = 64 * kKiB;
    return kBytesWorthOfCreating + (isCopied(file) ? static_cast<double>(file.content.byteSize()) : 0);
  };
  double totalWeight = 0;
  for (const LaidOutFolder& folder : layout.folders) {
    for (const LaidOutFile& file : folder.files) totalWeight += weightOf(file);
  }

  // One file at a time: a folder's lock makes creating in parallel no faster, and a large copy is parallel in itself.
  for (const LaidOutFolder& folder : layout.folders) {
    makeFolder(joinPath(path, folder.path));
    const File opened = File::openFolder(joinPath(path, folder.path));
    for (const LaidOutFile& planned : folder.files) {
      job.checkpoint();
      if (!planned.linkTo.empty() &&
          ::linkat(AT_FDCWD, planned.linkTo.c_str(), opened.descriptor(), planned.name.c_str(), 0) == 0)
        continue;
      const File file = File::createIn(opened, planned.name);
      const std::int64_t byteSize = planned.content.byteSize();
      if (content == LeafContent::Reserved && byteSize > 0) {
        file.reserve(byteSize);
      } else {
        file.resize(byteSize);
      }
      const Job part = job.part(weightOf(planned), totalWeight);
      if (isCopied(planned)) {
        copyToFile(planned.content, file, 0, part);
      } else {
        part.advance(1, 1);
      }
    }
  }
}

}  // namespace tdscope
