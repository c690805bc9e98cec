#pragma once
#include <optional>
#include <string>
#include <vector>

#include "core/serial/json.h"
#include "core/vocabulary/loss.h"
#include "core/vocabulary/tensors/key.h"
#include "core/vocabulary/tensors/shape.h"
#include "core/vocabulary/validation.h"

namespace tdscope {

/// The most rows that are ever listed or saved.
inline constexpr std::int64_t kMostFoundRows = 10'000'000;

inline constexpr std::size_t kMostShownColumns = 32;
inline constexpr std::int64_t kMostValuesInCell = 256;

/// What the expressions that are to be shown come to in one row. A cell is text, a number, or a list of numbers. Of a
/// row as long as the one that was searched, it is the number at the element that was found.
using ShownCells = std::vector<Json>;

struct FoundRows {
  std::int64_t count = 0;
  Shape batchSize;                      ///< Of the rows that were searched.
  std::vector<std::int64_t> positions;  ///< In C order within that, ascending as stored.
  bool isOfTimeline = false;            ///< The rows are those of the dataset's steps, laid out as one timeline.
  std::vector<ShownCells> cells;        ///< For each position, if anything is to be shown.

  /// The positions as batch indices.
  [[nodiscard]] std::vector<Shape> rows() const;
  [[nodiscard]] bool isValid() const {
    const std::int64_t rows = elementCount(batchSize);
    return allWithin(std::ssize(positions), rows, {count}) && (cells.empty() || cells.size() == positions.size()) &&
           std::ranges::all_of(positions, [rows](std::int64_t at) { return at >= 0 && at < rows; });
  }
};

/// The filled rows in which any element of the expression is true; the first `limit` are listed.
struct FindRequest {
  using Answer = FoundRows;

  std::string expression;
  std::int64_t limit = 0;
  std::vector<std::string> shown;

  [[nodiscard]] bool isValid() const { return allWithin(0, kMostFoundRows, {limit}); }
};

/// The value that made a row be found.
struct FoundValue {
  std::optional<Key> key;               ///< The entry that it was worked out from, if there is one.
  Shape index;                          ///< Where it is stored there. Only the row's, if no one element stands out.
  std::string expression;               ///< What has a value for each element: the expression, less any max(...).
  std::optional<std::int64_t> element;  ///< Its C-order position in that expression's row.
};

enum class Sought : std::uint8_t { True, Highest, Lowest };

struct LocateRequest {
  using Answer = FoundValue;

  std::string expression;
  Shape row;  ///< As it is stored.
  Sought sought = Sought::True;
};

/// Saves the listed rows in the format that the destination's suffix names.
struct SaveFoundRequest {
  using Answer = Caveats;

  FoundRows found;
  std::string destination;
  bool someWillDo = false;  ///< Otherwise it is refused if more rows were found than listed.
  bool allowsLoss = false;
  std::string expression;  ///< What they were found by. If the source changes, they are saved only if it still holds.
};

}  // namespace tdscope
