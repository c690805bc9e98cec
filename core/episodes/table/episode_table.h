#pragma once
#include "core/episodes/marks/review.h"
#include "core/episodes/table/episode_columns.h"
#include "core/vocabulary/requests/opening.h"

namespace tdscope {

/// The episodes of one snapshot, oldest first. A *place* counts them from 0.
struct EpisodeSet {
  Dataset dataset;  ///< The timeline, where the snapshot is in another layout.
  Steps steps;
  std::vector<WriteMark> writeMarks;
  EpisodeList fragments;
  EpisodeList joined;
  EpisodeList episodes;  ///< One of those two.
  bool joinsById = false;
  std::int64_t joinedFragments = 0;  ///< As in FoundEpisodes.
  std::int64_t firstNumber = 0;
  std::vector<std::shared_ptr<const EpisodeColumn>> attributes;
};

/// The name of the stored group that is this episode; empty if it is not one group, and all of it.
[[nodiscard]] std::string groupNameOf(const EpisodeSet& set, const Episode& episode);

/// Episodes with their columns and marks, filtered and sorted. A *row* counts those that are listed.
class EpisodeTable {
 public:
  /// `earlier` and `isOlder` are as in EpisodesRequest. Blocks, and throws Error and Cancelled.
  EpisodeTable(const Dataset& dataset, const EpisodeQuery& query, const EpisodeTable* earlier, bool isOlder,
               const Job& job);

  [[nodiscard]] const EpisodeSet& all() const { return *m_set; }
  [[nodiscard]] const std::vector<std::shared_ptr<const EpisodeColumn>>& columns() const { return m_columns; }
  /// Each column's own or, where that is taken, with a number added.
  [[nodiscard]] const std::vector<std::string>& columnNames() const { return m_names; }
  [[nodiscard]] Review& review() const { return *m_review; }
  [[nodiscard]] EpisodeCounts counts() const;

  [[nodiscard]] std::int64_t rowCount() const;
  /// Throws Error if there is no such row.
  [[nodiscard]] std::size_t placeAt(std::int64_t row) const;
  [[nodiscard]] std::optional<std::int64_t> rowOf(std::int64_t place) const;

 private:
  /// The values that a filter or an order takes under this name; empty if there are none.
  [[nodiscard]] std::optional<std::vector<double>> valuesOf(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> allNames() const;
  /// Null unless an added column has that name.
  [[nodiscard]] const EpisodeColumn* columnNamed(std::string_view name) const;
  void addColumn(std::shared_ptr<const EpisodeColumn> column);
  void filter(const std::string& expression, const Job& job);
  void sort(const std::string& typed, bool descending);

  std::shared_ptr<const EpisodeSet> m_set;
  std::vector<std::shared_ptr<const EpisodeColumn>> m_columns;
  std::vector<std::string> m_names;
  std::unique_ptr<Review> m_review;
  std::optional<std::vector<std::int64_t>> m_places;  // empty where all are listed, oldest first
};

}  // namespace tdscope
