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

struct MarksFile {
  std::string path;  ///< The dataset's.
  Marks marks;
  bool isSuperseded = false;  ///< Its data has been marked at another path, while nothing was at this one.
  bool isGone = false;        ///< Nothing is at that path now. Only findMarksElsewhere() tells.
};

[[nodiscard]] MarksFile readMarks(const Dataset& dataset);

/// The file of another path that is likeliest to be this data's: one that it was moved from, or else the one with the
/// most marks of it. `countOwn` says how many of some marks are.
[[nodiscard]] std::optional<MarksFile> findMarksElsewhere(const Dataset& dataset,
                                                          FunctionRef<std::size_t(const Marks&)> countOwn);

/// While one lives, no other thread or process stores marks.
class MarksWriter {
 public:
  MarksWriter(const Dataset& dataset, const Job& job);

  void store(const Marks& marks) const;
  void store(const MarksFile& other) const;

 private:
  const Dataset& m_dataset;
  std::unique_lock<std::recursive_mutex> m_inMemory;
  std::optional<File> m_lock;
};

}  // namespace tdscope
