#pragma once
#include <deque>
#include <memory>

#include "core/base/function_ref.h"
#include "core/base/job.h"
#include "core/formats/layouts/steps.h"
#include "core/vocabulary/requests/episodes.h"

namespace tdscope {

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
  Ending ending = Ending::Unfinished;
  bool mayLackStart = false;  ///< It is the oldest of its track in a buffer that has wrapped.

  std::optional<std::uint64_t> idBits;  ///< Of its trajectory id.

  [[nodiscard]] bool isComplete() const { return isFlagged(ending); }
  [[nodiscard]] std::int64_t first() const { return pieces.front().first; }
  /// The position of its last step. `stride` is Steps::stride().
  [[nodiscard]] std::int64_t last(std::int64_t stride) const {
    return pieces.back().first + (pieces.back().length - 1) * stride;
  }
};

/// Episodes, oldest first, in 33 bytes each and 8 more for each agent. A cheap value, which never changes.
class EpisodeList {
 public:
  /// An episode of one piece each, by column.
  struct Fragments {
    struct Span {
      std::int64_t first = 0;
      std::int64_t length = 0;
      double totalReturn = 0;
      std::uint64_t idBits = 0;
    };
    std::deque<Span> spans;
    std::deque<Ending> endings;
    std::deque<double> agentReturns;
    std::size_t agentCount = 0;
    bool hasIds = false;
    std::int64_t firstWholeStart = 0;  ///< One that starts before this position may have lost its start.
  };

  EpisodeList() = default;
  explicit EpisodeList(std::shared_ptr<const Fragments> fragments) : m_fragments(std::move(fragments)) {}

  [[nodiscard]] std::size_t size() const { return m_joins ? m_joins->heads.size() : m_fragments->spans.size(); }
  [[nodiscard]] Episode operator[](std::size_t place) const;
  /// The place of the first that starts at this position or later.
  [[nodiscard]] std::size_t placeFrom(std::int64_t position) const;
  [[nodiscard]] const Fragments& fragments() const { return *m_fragments; }
  /// With each episode that is not complete joined to the next of the same id, as flattened environments need.
  [[nodiscard]] EpisodeList joinedById() const;

 private:
  struct Joins {
    std::vector<std::size_t> heads;
    std::vector<std::size_t> next;  ///< For each fragment, the one that continues it, or 0.
  };

  std::shared_ptr<const Fragments> m_fragments = std::make_shared<const Fragments>();
  std::shared_ptr<const Joins> m_joins;
};

// These skip holes. They block, and throw Error, if there is neither a done flag nor an id, and Cancelled.

[[nodiscard]] EpisodeList findEpisodes(const Steps& steps, const Job& job = {});
/// The same, from a kept scan if the job may use one. `steps` are those of `timeline`.
[[nodiscard]] EpisodeList keptEpisodes(const Dataset& timeline, const Steps& steps, const Job& job);
/// The same, in no order and with no list.
void forEachEpisode(const Steps& steps, const Job& job,
                    FunctionRef<void(const EpisodeList::Fragments::Span&, Ending)> visit);

struct ExtendedEpisodes {
  EpisodeList all;
  Range reused;               ///< The places in the earlier list of those that were not read again.
  std::int64_t reusedAt = 0;  ///< Where they are now.
};

/// The episodes of a buffer that has been written to since `earlier` was found, with no join. It has lost its first
/// `droppedSteps`, and is unchanged before the position `settled`. Only the episodes at its two ends are read.
[[nodiscard]] ExtendedEpisodes extendEpisodes(const EpisodeList& earlier, const Steps& steps, std::int64_t droppedSteps,
                                              std::int64_t settled, const Job& job = {});

/// The positions of the steps, in order of time.
[[nodiscard]] std::vector<std::int64_t> positionsOf(const Episode& episode, const Steps& steps);
/// The index that picks them from the filled rows, oldest first.
[[nodiscard]] std::string indexOf(const Episode& episode, const Steps& steps);
/// Appends the batch indices at which those steps are stored.
void addStoredRows(const Episode& episode, const Steps& steps, std::vector<Shape>& rows);

}  // namespace tdscope
