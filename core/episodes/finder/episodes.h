#pragma once
#include <deque>
#include <memory>

#include "core/base/function_ref.h"
#include "core/base/job.h"
#include "core/episodes/layouts/steps.h"
#include "core/tensor/reading/scan_plan.h"
#include "core/vocabulary/requests/episodes.h"

namespace tdscope {

struct Episode {
  /// Steps in a row along one track, from a position in Steps.
  struct Piece {
    std::int64_t first = 0;
    std::int64_t length = 0;
  };

  SmallVector<Piece, 1> pieces;  ///< One, unless fragments were joined.
  std::int64_t length = 0;
  double totalReturn = 0;
  std::vector<double> agentReturns;  ///< For each element of a step's rewards, if there are 2 to 64.
  Ending ending = Ending::Unfinished;
  bool mayLackStart = false;  ///< A ring's writer may have taken its first steps, or the data begins within it.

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
    std::int64_t firstWholeStart = 0;         ///< One that starts before this position may have lost its start.
    std::vector<std::int64_t> clippedStarts;  ///< So may one that starts at any of these, which rise.

    /// Adds those of `other` that start within `starts`, once they have been moved back by `shift`.
    void append(const Fragments& other, Range starts, std::int64_t shift);
    // As the state of a scan.
    void merge(Fragments later);
    [[nodiscard]] EpisodeList finish() && { return EpisodeList(std::make_shared<const Fragments>(std::move(*this))); }
  };

  /// Which fragments are one episode. They are named by their places.
  struct Joins {
    std::vector<std::size_t> heads;
    std::vector<std::size_t> next;     ///< For each fragment, the one that continues it, or 0.
    std::vector<std::size_t> clipped;  ///< The heads that may have lost their start, ascending.
    std::size_t firstUnfinished = 0;   ///< From this one on, a fragment that no flag ends waits for the next batch.
  };

  EpisodeList() = default;
  explicit EpisodeList(std::shared_ptr<const Fragments> fragments) : m_fragments(std::move(fragments)) {}
  EpisodeList(const EpisodeList& fragments, std::shared_ptr<const Joins> joins)
      : m_fragments(fragments.m_fragments), m_joins(std::move(joins)) {}

  [[nodiscard]] std::size_t size() const { return m_joins ? m_joins->heads.size() : m_fragments->spans.size(); }
  [[nodiscard]] Episode operator[](std::size_t place) const;
  /// The place of the first that starts at this position or later.
  [[nodiscard]] std::size_t placeFrom(std::int64_t position) const;
  [[nodiscard]] const Fragments& fragments() const { return *m_fragments; }
  /// False if each episode is one fragment.
  [[nodiscard]] bool isJoined() const { return m_joins != nullptr; }
  /// The places of the fragments that make up an episode.
  [[nodiscard]] SmallVector<std::size_t, 1> fragmentsOf(std::size_t place) const;

 private:
  friend struct Encoding<EpisodeList>;

  std::shared_ptr<const Fragments> m_fragments = std::make_shared<const Fragments>();
  std::shared_ptr<const Joins> m_joins;
};

template <>
struct Encoding<EpisodeList> {
  static void write(ArchiveWriter& writer, const EpisodeList& episodes);
  static void read(ArchiveReader& reader, EpisodeList& episodes);
};

/// As the aggregate of a Scan. An episode belongs to the part in which it starts, which reads on to its end, since
/// joining two halves would round its return otherwise.
struct FragmentsOf {
  using Result = EpisodeList;

  [[nodiscard]] static ScanPlan<EpisodeList::Fragments> plan(const Steps& steps);
};

// These skip holes. They block, and throw Error, if there is neither a done flag nor an id, and Cancelled.

/// Runs of steps of one episode that are stored in a row.
[[nodiscard]] EpisodeList findFragments(const Steps& steps, const Job& job = {});
/// Joins the fragments of one trajectory id, which environments leave when they are flattened into one dimension. An id
/// that a later collector has used again joins nothing. It may read a step on each side of each join. A layout's
/// chunk joins take the place of ids.
[[nodiscard]] EpisodeList joinedById(const EpisodeList& fragments, const Steps& steps, const Job& job = {});
[[nodiscard]] inline EpisodeList findEpisodes(const Steps& steps, const Job& job = {}) {
  return joinedById(findFragments(steps, job), steps, job);
}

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
/// The index that picks them from the rows as the user numbers them.
[[nodiscard]] std::string indexOf(const Episode& episode, const Steps& steps);

}  // namespace tdscope
