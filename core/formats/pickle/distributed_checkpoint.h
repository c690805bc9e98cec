#pragma once
#include "core/dict/dataset.h"
#include "core/io/file_tree.h"

namespace tdscope {

// What torch.distributed.checkpoint writes: a pickle that says where each shard is, and files of torch.save archives
// laid end to end. Saved without collectives, it has such a pickle for each rank, with only that rank's shards.

inline constexpr const char* kDistributedMetadataFile = ".metadata";

[[nodiscard]] bool isDistributedCheckpoint(const FileTree& tree);
/// Each tensor is whole, and a shard is opened when its values are read. Throws Error if the metadata is unusable.
void readDistributedCheckpoint(const FileTree& tree, Dataset& dataset, const Job& job);

}  // namespace tdscope
