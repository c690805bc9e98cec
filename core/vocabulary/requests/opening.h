#pragma once
#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/vocabulary/handle.h"
#include "core/vocabulary/open_options.h"
#include "core/vocabulary/requests/check.h"
#include "core/vocabulary/rows.h"
#include "core/vocabulary/selection.h"
#include "core/vocabulary/tensors/key.h"
#include "core/vocabulary/validation.h"

namespace tdscope {

/// What an open dataset is, less its tree. The members mean what those of the core's own dataset do.
struct DatasetFacts {
  std::string name;
  std::string path;  ///< Empty for one that lives only in the service's process.
  std::string format;
  Shape batchSize;
  RowModel rows;
  std::vector<std::string> notes;
  std::vector<std::string> unreadContent;  ///< Data beside the tree, which no verdict covers.
  OpenOptions options;
  OpenOptions effectiveOptions;  ///< Less those that change nothing in this dataset.
  std::string protectedPath;     ///< The folder or file that no output may be written into.
  bool lacksMetadata = false;    ///< Its leaves are bare files.
  bool mayHaveComponents = false;
  bool isTemporary = false;  ///< Made by a move, and gone once released.
  bool isShared = false;     ///< It shows an object in another process.
  std::string stepLayout;    ///< How the tree holds steps: "TorchRL", "Minari". Empty if it holds none.
  std::string layoutGuess;   ///< A sentence, if the tree's episodes rest on one.

  /// The tree is the steps of another layout, and not what the file stores.
  [[nodiscard]] bool isTimeline() const { return effectiveOptions.asSteps; }

  /// The guesses of its rows that its answers rest on.
  [[nodiscard]] std::vector<std::string> guesses() const { return describeGuesses(rows, options.rowChoice); }
  /// The batch size, cut to the rows that count.
  [[nodiscard]] Shape countedBatchSize() const { return tdscope::countedBatchSize(rows, batchSize, options.rowChoice); }
  /// Where each row that the user numbers is stored.
  [[nodiscard]] Ring numbering() const { return options.rowChoice.oldestFirst ? ringOf(rows, batchSize) : Ring(); }
  /// The number of the oldest row.
  [[nodiscard]] std::int64_t oldestRowNumber() const { return numbering().ageOf(ringOf(rows, batchSize).oldestRow); }
  [[nodiscard]] bool isValid() const {
    if (batchSize.empty()) return !rows.filledRows && rows.oldestRow == 0;
    return allWithin(0, batchSize[0], {rows.filledRows.value_or(0), rows.oldestRow});
  }
};

/// An immutable snapshot of a dataset, which the service now holds.
struct Opened {
  Handle handle;
  DatasetFacts facts;
  Key key;  ///< The entry to show first.
};

struct OpenAnswer {
  std::vector<Opened> opened;
  std::vector<std::string> problems;  ///< Why each of the others did not open.
  bool isIncomplete = false;          ///< The search of a parent folder stopped at a limit.
  std::optional<Key> rawKey;          ///< Set for a file of no known format: its key, should it be read as bare values.
};

/// The path may be a dataset, one of its files, or a folder that holds datasets.
struct OpenRequest {
  using Answer = OpenAnswer;

  std::string path;
  OpenOptions options;
  bool onlyOne = false;            ///< It fails unless exactly one dataset is there, and that one opens.
  std::optional<std::string> key;  ///< The entry to show first, as FindKeyRequest takes it. It spares a round trip.
};

/// A new snapshot of the same path.
struct ReopenRequest {
  using Answer = Opened;

  OpenOptions options;
  bool namesAddedEntry = false;  ///< The answer's key is then that of a leaf which the old snapshot lacks, if any.
};

/// The same snapshot with another choice of rows.
struct ChooseRowsRequest {
  using Answer = Opened;

  RowChoice choice;
};

/// The selection as a dataset of its own, which shares this one's storage. A leaf gets a dict around it.
struct ViewRequest {
  using Answer = Opened;

  Selection selection;
};

/// Writes the sample replay buffer, and opens it.
struct SampleRequest {
  using Answer = Opened;

  std::string destination;
  bool keepsExisting = false;  ///< A dataset that is there already is only opened.
};

/// How far a buffer had been written, by which a later look tells the new rows from the old.
struct WriteMark {
  std::int64_t filledRows = 0;
  std::int64_t oldestRow = 0;
  std::uint64_t newestRowHash = 0;
};

/// The NaNs that a scan of all of a leaf's filled rows found.
struct SeenNans {
  Key key;
  std::int64_t count = 0;
  std::vector<std::int64_t> first;  ///< Their positions as stored, ascending.
};

/// What one poll of a dataset that is being written leaves for the next.
struct LiveState {
  std::optional<std::size_t> fingerprint;
  std::optional<std::int64_t> recordedRows;    ///< The length that its metadata gave.
  std::int64_t writtenRows = 0;                ///< How far the data reached when that length was first seen.
  std::optional<std::int64_t> firstWrapPoint;  ///< Where its trajectory ids dropped then.
  std::vector<WriteMark> marks;                ///< Of the last two changes, the later first.
  /// For each leaf in which NaN was found, how many of the newest rows had not been seen then.
  std::vector<std::pair<Key, std::int64_t>> rowsSinceNan;
  std::vector<SeenNans> seenNans;

  [[nodiscard]] bool isValid() const {
    return std::ranges::all_of(marks,
                               [](const WriteMark& mark) {
                                 return areCounts({mark.filledRows, mark.oldestRow});
                               }) &&
           std::ranges::all_of(rowsSinceNan, [](const auto& each) { return areCounts({each.second}); });
  }
};

/// What was written between two polls.
struct Growth {
  std::optional<std::int64_t> newSteps;  ///< Empty if that cannot be told, as when the data was replaced.
  std::int64_t readRows = 0;             ///< The newest rows, which were read: new or unfinished ones, or else all.
  Problems nans;                         ///< In those rows, less those that the last poll reported.

  [[nodiscard]] bool isValid() const { return areCounts({newSteps.value_or(0), readRows}); }
};

struct PollAnswer {
  std::optional<Opened> changed;  ///< Empty if nothing seems to have changed.
  LiveState state;
  Growth growth;
  double seconds = 0;  ///< What the poll took, beside the data.

  /// How long to wait before the next, so that watching an idle dataset takes about 1% of a core.
  [[nodiscard]] double pauseSeconds() const {
    constexpr double kShortest = 0.5;
    constexpr double kLongest = 30;
    if (!(seconds > 0)) return kShortest;
    // A look that reads every row must leave the disk to the writer for most of the time.
    return std::max(changed ? kShortest : std::clamp(80 * seconds, kShortest, kLongest),
                    growth.newSteps && changed ? 0 : 3 * seconds);
  }
};

/// Looks again at a dataset that another process is writing. Values are sampled under `watched`.
struct PollRequest {
  using Answer = PollAnswer;

  Key watched;
  LiveState state;
};

}  // namespace tdscope
