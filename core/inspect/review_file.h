#pragma once
#include "core/base/function_ref.h"
#include "core/dict/dataset.h"
#include "core/vocabulary/requests/episodes.h"

namespace tdscope {

/// What tells one episode from the others, wherever it is stored. The hashes are of actions and observations.
struct EpisodeIdentity {
  std::int64_t length = 0;
  std::optional<std::uint64_t> idBits;
  std::uint64_t head = 0;  ///< Of its first few steps.
  std::uint64_t tail = 0;  ///< Of its last.
  bool isUnfinished = false;
  // These two only say where to look first.
  Shape start;
  std::uint64_t returnBits = 0;

  bool operator==(const EpisodeIdentity&) const = default;
};

struct EpisodeMark {
  EpisodeIdentity identity;
  Decision decision = Decision::None;
  std::string note;
};

// A dataset's marks are one file in the user's state folder, named by the dataset's path. Those of a dataset with no
// path last as long as the process. These block, and throw Error; a file that cannot be read is never written over.

[[nodiscard]] std::vector<EpisodeMark> readMarks(const Dataset& dataset);
/// `change` gets the marks as they are stored now, and they are stored as it leaves them.
void changeMarks(const Dataset& dataset, FunctionRef<void(std::vector<EpisodeMark>&)> change);

/// A CRC-64 that goes on from `soFar`. It is stored, and so must never change.
[[nodiscard]] std::uint64_t lastingHash(std::span<const std::byte> bytes, std::uint64_t soFar = 0);

}  // namespace tdscope
