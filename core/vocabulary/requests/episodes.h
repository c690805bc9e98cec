#pragma once
#include <span>
#include <string>
#include <vector>

#include "core/vocabulary/handle.h"
#include "core/vocabulary/requests/find.h"

namespace tdscope {

enum class Ending : std::uint8_t {
  Terminated,
  Truncated,
  Done,        ///< With no flag that says why.
  Cut,         ///< The next step has another trajectory id, or is padding.
  Unfinished,  ///< It is the newest of its track.
};

[[nodiscard]] std::string_view endingWord(Ending ending);

/// True if a done flag ended the episode.
[[nodiscard]] constexpr bool isFlagged(Ending ending) { return ending < Ending::Cut; }

/// A dataset's episodes, oldest first. There may be millions, so the service holds them, and gives a page at a time.
struct FoundEpisodes {
  Handle list;
  std::int64_t count = 0;
  Shape batchSize;  ///< Of the filled rows.
  std::size_t timeAxis = 0;
  bool canJoin = false;  ///< Joining by id would give fewer.
};

struct EpisodesRequest {
  using Answer = FoundEpisodes;

  bool joinsById = false;  ///< Joins fragments of one trajectory id, as flattened environments need.
};

struct EpisodeSummary {
  std::int64_t start = 0;  ///< Where its first step is stored, in C order within FoundEpisodes::batchSize.
  std::int64_t length = 0;
  double totalReturn = 0;
  Ending ending = Ending::Unfinished;
  bool mayLackStart = false;  ///< It is the oldest of its track in a buffer that has wrapped.

  /// Its ending's word, and whether its start may be lost.
  [[nodiscard]] std::string describeEnding() const;
};

struct EpisodePage {
  std::vector<EpisodeSummary> episodes;
  std::vector<double> agentReturns;  ///< As many for each episode, or none.

  [[nodiscard]] std::span<const double> agentReturnsOf(std::size_t episode) const;
};

/// A page size that is quick to make and to send.
inline constexpr std::int64_t kEpisodesPerPage = 16384;

// In these, `list` is from FoundEpisodes, and episodes are named by their places in it.

struct EpisodePageRequest {
  using Answer = EpisodePage;

  Handle list;
  std::vector<std::int64_t> places;
};

/// The index that picks an episode's steps from the filled rows, oldest first.
struct EpisodeIndexRequest {
  using Answer = std::string;

  Handle list;
  std::int64_t place = 0;
};

/// Saves them as a checkpoint that TorchRL loads.
struct SaveEpisodesRequest {
  using Answer = SavedRows;

  Handle list;
  std::vector<std::int64_t> places;
  std::string destination;
};

}  // namespace tdscope
