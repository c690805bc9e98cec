#pragma once
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/range.h"
#include "core/serial/json.h"
#include "core/vocabulary/handle.h"
#include "core/vocabulary/requests/find.h"
#include "core/vocabulary/rows.h"
#include "core/vocabulary/tensors/key.h"
#include "core/vocabulary/validation.h"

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

/// What a reviewer decided.
enum class Decision : std::uint8_t { None, Keep, Drop };

/// "keep", "drop", or empty.
[[nodiscard]] std::string_view decisionWord(Decision decision);
/// `None` for any word but "keep" and "drop".
[[nodiscard]] Decision decisionNamed(std::string_view word);

inline constexpr std::size_t kMostEpisodeColumns = 32;

/// Which episodes to list, with what, and in which order. docs/episodes.md has the rules.
struct EpisodeQuery {
  bool joinsById = true;             ///< Joins fragments of one trajectory id, as flattened environments need.
  std::vector<std::string> columns;  ///< Each "EXPRESSION" or "NAME = EXPRESSION".
  std::string filter;                ///< An expression over the columns.
  std::string sortBy;       ///< A column's name, after a minus sign for `descending`. By default, the oldest is first.
  bool descending = false;  ///< NaN comes last either way.

  bool operator==(const EpisodeQuery&) const = default;
};

struct EpisodeCounts {
  std::int64_t all = 0;  ///< Before the filter.
  std::int64_t kept = 0;
  std::int64_t dropped = 0;
  /// The oldest one's number. It rises as a buffer that is followed live overwrites its episodes.
  std::int64_t firstNumber = 0;

  [[nodiscard]] bool isValid() const { return areCounts({all, kept, dropped, firstNumber}); }
};

/// A dataset's episodes. There may be millions, so the service holds them, and gives a page at a time.
struct FoundEpisodes {
  Handle list;
  std::int64_t count = 0;  ///< Of those that pass the filter.
  Shape batchSize;         ///< Of the filled rows.
  std::size_t timeAxis = 0;
  std::int64_t joinedFragments = 0;  ///< How many fragments there are, if joining them by id gives fewer episodes.
  std::int64_t capacity = 0;         ///< In steps.
  RowModel rows;
  std::string layout;
  bool fitsTree = true;  ///< An episode's index applies to the dataset that was asked, and not only to its timeline.
  /// Set if they can be saved in a layout other than TorchRL's: what the name should then end in, if anything.
  std::optional<std::string> ownSuffix;
  bool isOfDreamer = false;
  std::vector<std::string> guesses;      ///< Those of the layout.
  std::vector<std::string> columnNames;  ///< The query's, and then the episodes' own attributes.
  EpisodeCounts counts;
  std::vector<std::string> warnings;

  [[nodiscard]] bool isValid() const {
    return timeAxis < batchSize.size() && allWithin(0, elementCount(batchSize), {count});
  }
};

struct EpisodesRequest {
  using Answer = FoundEpisodes;

  EpisodeQuery query;
  /// An earlier list, of which what still holds is not read again. It is of this snapshot or, with `isOlder`, of an
  /// earlier one that another process has since added rows to.
  std::optional<Handle> earlier;
  bool isOlder = false;
};

struct EpisodeSummary {
  std::int64_t start = 0;  ///< Of its first step, as rows are numbered, in C order within FoundEpisodes::batchSize.
  std::int64_t length = 0;
  double totalReturn = 0;
  Ending ending = Ending::Unfinished;
  bool mayLackStart = false;  ///< A ring's writer may have taken its first steps, or the data begins within it.
  std::int64_t number = 0;    ///< Among all, oldest first.
  std::string name;           ///< Of the group that it is stored as, if any.
  Decision decision = Decision::None;
  std::string note;
  std::vector<Json> cells;  ///< A number or a text for each added column.

  /// Its ending's word, and whether its start may be lost.
  [[nodiscard]] std::string describeEnding() const;
  /// A cell, as a table shows it.
  [[nodiscard]] std::string describeCell(std::size_t column) const;
  [[nodiscard]] bool isValid() const { return areCounts({start, length, number}); }
};

struct EpisodePage {
  std::vector<EpisodeSummary> episodes;
  std::vector<double> agentReturns;  ///< As many for each episode, or none.

  [[nodiscard]] std::span<const double> agentReturnsOf(std::size_t episode) const;
  [[nodiscard]] bool isValid() const { return !episodes.empty() || agentReturns.empty(); }
};

/// A page size that is quick to make and to send.
inline constexpr std::int64_t kEpisodesPerPage = 4096;

/// The places of `range`, as a page or a selection names them.
[[nodiscard]] std::vector<std::int64_t> placesIn(Range range);

// In these, `list` is from FoundEpisodes, and episodes are named by their places in it.

struct EpisodePageRequest {
  using Answer = EpisodePage;

  Handle list;
  std::vector<std::int64_t> places;
};

/// The place of the episode with this number; empty if it is not listed.
struct EpisodePlaceRequest {
  using Answer = std::optional<std::int64_t>;

  Handle list;
  std::int64_t number = 0;
};

/// The index that picks an episode's steps from the dataset's rows.
struct EpisodeIndexRequest {
  using Answer = std::string;

  Handle list;
  std::int64_t place = 0;
};

inline constexpr std::int64_t kMostEpisodeStarts = 100'000;

/// The rows at which all episodes start, or those of one environment. There are none past kMostEpisodeStarts,
/// where time does not run along the rows, or if there are several environments and none is named.
struct EpisodeStartsRequest {
  using Answer = std::vector<std::int64_t>;

  Handle list;
  std::optional<std::int64_t> environment;
};

/// The finite returns of a run of episodes. Those that are unfinished or have lost their start count only if all do.
struct ReturnSpan {
  double number = 0;  ///< The middle of their numbers.
  double mean = 0;    ///< NaN if there are none.
  double low = 0;
  double high = 0;
};

inline constexpr std::int64_t kMostReturnSpans = 1500;

/// Whatever the filter and the order.
struct ReturnCurveRequest {
  using Answer = std::vector<ReturnSpan>;

  Handle list;
  Range numbers;
};

/// Changes the decision, the note or both, and stores them outside the dataset.
struct MarkEpisodesRequest {
  using Answer = EpisodeCounts;

  Handle list;
  std::vector<std::int64_t> places;
  std::optional<Decision> decision;
  std::optional<std::string> note;
};

/// Every episode that has a decision or a note, whatever the filter, as the JSON that is exported.
struct ExportMarksRequest {
  using Answer = Json;

  Handle list;
};

struct ImportedMarks {
  std::int64_t count = 0;
  std::vector<std::string> unmatched;  ///< A few words on each mark whose episode is not here.
  EpisodeCounts counts;

  /// A sentence.
  [[nodiscard]] std::string describe() const;
};

/// Gives each episode the decision and the note that an exported file has for it. Other marks stay.
struct ImportMarksRequest {
  using Answer = ImportedMarks;

  Handle list;
  Json exported;
};

struct SavedEpisodes {
  Caveats caveats;
  std::int64_t episodes = 0;
  std::int64_t steps = 0;
  std::int64_t dropped = 0;  ///< How many more were asked for, and left out since they are marked as dropped.
  std::string loading;       ///< Python that loads them from `path`.

  /// "3 episodes with 250 steps saved."
  [[nodiscard]] std::string describe() const;
  /// A short program that loads them from there.
  [[nodiscard]] std::string python(const std::string& path) const;
};

struct EpisodeSaving {
  /// In the source's layout. Otherwise they get TorchRL's keys, and a folder is a checkpoint that TorchRL loads.
  bool keepsLayout = false;
  bool withDropped = false;
  bool allowsLoss = false;
  std::optional<std::int64_t> capacity;        ///< Of a checkpoint, in steps. By default it is just full.
  std::optional<std::int64_t> dreamerVersion;  ///< For Dreamer's steps, where their values do not tell.
};

struct SaveEpisodesRequest {
  using Answer = SavedEpisodes;

  Handle list;
  std::optional<std::vector<std::int64_t>> places;  ///< By default, all that are listed.
  std::string destination;                          ///< Its suffix chooses the format.
  EpisodeSaving how;
};

/// What one would want to see of a step. A key that the dataset lacks is empty.
struct ReviewKeys {
  std::vector<Key> cameras;
  Key action;
  Key reward;
  Key text;
};

struct ReviewKeysRequest {
  using Answer = ReviewKeys;
};

}  // namespace tdscope
