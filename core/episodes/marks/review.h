#pragma once
#include <map>
#include <mutex>

#include "core/episodes/finder/episodes.h"
#include "core/episodes/marks/review_file.h"

namespace tdscope {

/// All of it must outlive the review.
struct ReviewedEpisodes {
  const Dataset& dataset;
  const Steps& steps;
  const EpisodeList& fragments;
  const EpisodeList& joined;
  bool joinsById = true;  ///< Which of the two a place counts in.
};

/// The stored marks of a dataset, matched with its episodes by what those hold. So a mark stays with its episode when
/// that moves, grows, or loses its start to a ring's writer, and never passes to another that takes its rows. Data with
/// no marks at its path has those that were made on it elsewhere.
///
/// A fragment has its episode's mark unless it has its own. An episode is dropped if any fragment is. Safe on any
/// thread.
class Review {
 public:
  using ByPlace = std::map<std::size_t, EpisodeMark>;

  /// Blocks, and throws Cancelled. Marks that cannot be read leave a warning.
  Review(const ReviewedEpisodes& episodes, const Job& job);

  /// None is blank.
  [[nodiscard]] std::shared_ptr<const ByPlace> marks() const;
  [[nodiscard]] const std::string& warning() const { return m_warning; }

  // These block, and throw Error and Cancelled; nothing has changed then.

  void mark(const std::vector<std::size_t>& places, std::optional<Decision> decision,
            const std::optional<std::string>& note, const Job& job);
  /// Stores each of these in place of its episode's mark. Returns the places in `marks` of those that have no episode.
  std::vector<std::size_t> adopt(const Marks& marks, const Job& job);

 private:
  class Ledger;

  void change(FunctionRef<void(Ledger&)> edit, const Job& job);

  ReviewedEpisodes m_episodes;
  std::string m_warning;
  mutable std::mutex m_mutex;
  std::shared_ptr<const ByPlace> m_marks = std::make_shared<const ByPlace>();
};

}  // namespace tdscope
