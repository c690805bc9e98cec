#pragma once
#include <map>

#include "core/episodes/finder/episodes.h"
#include "core/episodes/marks/review_file.h"
#include "core/tensor/reading/region_reader.h"

namespace tdscope {

/// For each episode's place, that of its mark in a list.
using MarkPlaces = std::map<std::size_t, std::size_t>;

/// Tells the episodes of one list apart by what they hold. It blocks, and throws Error and Cancelled.
class EpisodeIdentifier {
 public:
  enum class Likeness : std::uint8_t {
    InPlace,  ///< The same steps in the same rows, and maybe more after them. That holds in a copy of the data too.
    Exact,    ///< The same steps, in any rows.
    Loose,    ///< It may also have grown, or lost its start to a ring's writer.
  };

  /// The two must outlive it.
  EpisodeIdentifier(const Steps& steps, const EpisodeList& episodes);

  [[nodiscard]] EpisodeIdentity identify(std::size_t place);
  /// Adds to `matched` each of the `waiting` marks that has an episode, and takes it off that list.
  void match(const Marks& marks, std::vector<std::size_t>& waiting, Likeness likeness, MarkPlaces& matched,
             const Job& job);

 private:
  struct HashedLeaf {
    RegionReader reader;
    std::int64_t width;
    std::int64_t itemSize;
  };

  /// Without the hashes, and so with nothing read.
  [[nodiscard]] EpisodeIdentity outline(const Episode& episode) const;
  [[nodiscard]] bool isSame(std::size_t place, const EpisodeIdentity& marked, Likeness likeness);
  std::uint64_t hashOfStep(std::int64_t position, std::uint64_t hash);
  /// As it was when the episode had `length` steps.
  std::uint64_t headOf(const Episode& episode, std::int64_t length);

  const Steps& m_steps;
  const EpisodeList& m_episodes;
  std::vector<HashedLeaf> m_leaves;
};

/// The place of the episode whose first step is stored at these batch indices.
[[nodiscard]] std::optional<std::size_t> placeStartingAt(const Shape& start, const Steps& steps,
                                                         const EpisodeList& episodes);

}  // namespace tdscope
