#include "core/formats/format.h"
#include "core/formats/memmap_names.h"
#include "core/formats/memmap_reader.h"

namespace tdscope {

const Format kMemmapFolderFormat{
    "memmap folder",
    [](const Candidate& candidate) { return DiskTree(candidate.path).status(kMetaFile).has_value(); },
    [](const Candidate& candidate, Dataset& dataset, const Job& job) {
      dataset.root = readMemmapFolder(DiskTree(candidate.path), "", dataset.notes, job);
      dataset.memmapPath = candidate.path;
    },
};

}  // namespace tdscope
