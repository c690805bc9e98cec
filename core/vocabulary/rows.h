#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/vocabulary/tensors/index.h"
#include "core/vocabulary/validation.h"

namespace tdscope {

/// How far a full ring buffer's oldest row can be trusted.
enum class RingOrder : std::uint8_t {
  Known,     ///< Recorded or given, or the data is no ring.
  Inferred,  ///< From where the trajectory ids drop.
  Unknown,   ///< The rows are taken as they are stored.
};

/// What the rows along a dataset's first dimension mean. Plain data has the default: all filled, oldest first.
struct RowModel {
  std::optional<std::int64_t> filledRows;  ///< Later rows were never written, and may hold anything.
  std::size_t timeAxis = 0;
  std::int64_t oldestRow = 0;  ///< Where a ring buffer that has wrapped starts.
  bool isEstimated = false;    ///< The filled rows were judged from the data, since nothing records them.
  RingOrder order = RingOrder::Known;
  std::optional<std::int64_t> recordedLength;  ///< TorchRL's `len`, which counts steps over one or more dimensions.

  bool operator==(const RowModel&) const = default;
};

/// Which of a buffer's rows count, and how they are numbered, in arguments and answers alike. These are the defaults of
/// every front end.
struct RowChoice {
  bool filledOnly = true;
  bool oldestFirst = false;  ///< Otherwise they are numbered as they are stored.

  bool operator==(const RowChoice&) const = default;
};

/// For what describes a buffer's storage, and reads no value.
inline constexpr RowChoice kWholeCapacity{.filledOnly = false};

/// A sentence for the filled length and one for the order of the rows, where these are guessed and `choice` uses them.
[[nodiscard]] std::vector<std::string> describeGuesses(const RowModel& rows, RowChoice choice = {});

/// The rows of a ring buffer, counted from the oldest.
struct Ring {
  std::int64_t rowCount = 0;
  std::int64_t oldestRow = 0;

  [[nodiscard]] std::int64_t storedRow(std::int64_t age) const {
    return oldestRow == 0 ? age : (age + oldestRow) % rowCount;
  }
  [[nodiscard]] std::int64_t ageOf(std::int64_t row) const {
    return oldestRow == 0 ? row : (row + rowCount - oldestRow) % rowCount;
  }

  /// The stored slices, one or two, that a slice of the counted rows covers in turn.
  [[nodiscard]] std::vector<Slice> storedSlices(const Slice& slice) const;
  /// An index into the stored rows that picks what `index` picks of the counted ones. There is none for a slice that
  /// runs over the last stored row into the first. Throws Error for an index that does not fit.
  [[nodiscard]] std::optional<Index> storedIndex(const Index& index) const;
  /// The same, with no position that counts from the end, so that it also fits where more rows follow. There is none
  /// unless its first item names rows.
  [[nodiscard]] std::optional<Index> spelledOutIndex(const Index& index) const;
  [[nodiscard]] bool isValid() const { return areCounts({rowCount}) && allWithin(0, rowCount, {oldestRow}); }
};

// In these, `batchSize` is the dataset's.

/// All of them, unless the model says otherwise; 0 with no batch size.
[[nodiscard]] std::int64_t filledRowsOf(const RowModel& rows, const Shape& batchSize);
/// The batch size, cut to the rows that count.
[[nodiscard]] Shape countedBatchSize(const RowModel& rows, const Shape& batchSize, RowChoice choice);
[[nodiscard]] bool hasUnfilledRows(const RowModel& rows, const Shape& batchSize);
/// Its oldest row is 0 unless the buffer has wrapped.
[[nodiscard]] Ring ringOf(const RowModel& rows, const Shape& batchSize);
/// "2,000 of 5,000 rows filled", and where the oldest is; empty for plain data.
[[nodiscard]] std::string describeRows(const RowModel& rows, const Shape& batchSize);

}  // namespace tdscope
