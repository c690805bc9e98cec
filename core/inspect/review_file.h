#pragma once
#include <mutex>

#include "core/base/file.h"
#include "core/base/function_ref.h"
#include "core/base/job.h"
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
  /// Whether it is only a fragment of an episode that is joined by id. Version 1 did not record that.
  std::optional<bool> isFragment;

  bool operator==(const EpisodeIdentity&) const = default;
};

struct EpisodeMark {
  EpisodeIdentity identity;
  Decision decision = Decision::None;
  std::string note;

  /// A mark that was taken back is stored like this, so that it is not inherited again.
  [[nodiscard]] bool isBlank() const { return decision == Decision::None && note.empty(); }
};

using Marks = std::vector<EpisodeMark>;

[[nodiscard]] Json toJson(const EpisodeIdentity& identity);
/// Throws Error.
[[nodiscard]] EpisodeIdentity identityFromJson(const Json& json);

// The marks that were made at one path are one file in the user's state folder. Those of a dataset with no path last as
// long as the process. These block, and throw Error; a file that cannot be read is never written over.

[[nodiscard]] Marks readMarks(const Dataset& dataset);

/// The marks that were made at another path.
struct MarksElsewhere {
  std::string path;
  bool isGone = false;  ///< Nothing is at that path now.
  Marks marks;
};

/// The first file of which `isOfThisData` holds, given some of its marks. Those whose dataset is gone come first, and
/// then the newest.
[[nodiscard]] std::optional<MarksElsewhere> findMarksElsewhere(const Dataset& dataset,
                                                               FunctionRef<bool(const Marks&)> isOfThisData);

/// While one lives, no other thread or process stores marks.
class MarksWriter {
 public:
  MarksWriter(const Dataset& dataset, const Job& job);

  void store(const Marks& marks) const;
  void store(const MarksElsewhere& other) const;

 private:
  const Dataset& m_dataset;
  std::unique_lock<std::recursive_mutex> m_inMemory;
  std::optional<File> m_lock;
};

/// A CRC-64 that goes on from `soFar`. It is stored, and so must never change.
[[nodiscard]] std::uint64_t lastingHash(std::span<const std::byte> bytes, std::uint64_t soFar = 0);

}  // namespace tdscope
