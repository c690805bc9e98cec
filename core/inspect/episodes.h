#pragma once
#include "core/base/job.h"
#include "core/inspect/steps.h"

namespace tdscope {

enum class Ending : std::uint8_t {
  Terminated,
  Truncated,
  Done,        ///< With no flag that says why.
  Cut,         ///< The next step has another trajectory id, or is padding.
  Unfinished,  ///< It is the newest of its track.
};
[[nodiscard]] std::string_view endingWord(Ending ending);

struct Episode {
  /// Steps in a row along one track, from a position in Steps.
  struct Piece {
    std::int64_t first = 0;
    std::int64_t length = 0;
  };

  SmallVector<Piece, 1> pieces;  ///< One, unless fragments were joined by their id.
  std::int64_t length = 0;
  double totalReturn = 0;
  std::vector<double> agentReturns;  ///< For each element of a step's rewards, if there are 2 to 64.
  std::optional<double> id;
  Ending ending = Ending::Unfinished;
  bool mayLackStart = false;  ///< It is the oldest of its track in a buffer that has wrapped.

  [[nodiscard]] bool isComplete() const { return ending < Ending::Cut; }
};

/// Oldest first. Blocks, and throws Error, if there is neither a done flag nor an id, and Cancelled.
[[nodiscard]] std::vector<Episode> findEpisodes(const Steps& steps, const Job& job = {});
/// Joins each episode that is not complete to the next of the same id, as flattened environments need.
[[nodiscard]] std::vector<Episode> joinedById(const std::vector<Episode>& fragments);
/// The positions of the steps, in order of time.
[[nodiscard]] std::vector<std::int64_t> positionsOf(const Episode& episode, const Steps& steps);
/// The index that picks them from the filled rows, oldest first.
[[nodiscard]] std::string indexOf(const Episode& episode, const Steps& steps);
/// Appends the batch indices at which those steps are stored.
void addStoredRows(const Episode& episode, const Steps& steps, std::vector<Shape>& rows);
/// Its ending's word, and whether its start may be lost.
[[nodiscard]] std::string describeEnding(const Episode& episode);

}  // namespace tdscope
