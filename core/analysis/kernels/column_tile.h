#pragma once
#include <array>
#include <cstddef>
#include <cstdint>

namespace tdscope::column {

inline constexpr std::int64_t kTileColumns = 256;

/// What is fetched from memory while a tile is summed, and how many bytes further that lies for each row and column.
struct Upcoming {
  const std::byte* first = nullptr;
  std::int64_t perRow = 0;
  std::int64_t perColumn = 0;
};

/// A few rows of some columns, which stay in the cache while they are summed.
template <typename Stored>
struct Tile {
  const Stored* values;
  std::int64_t rows;
  std::int64_t stride;
  Upcoming upcoming;

  const Stored* operator[](std::int64_t row) const { return values + row * stride; }
  [[nodiscard]] const std::byte* upcomingAt(std::int64_t row) const { return upcoming.first + row * upcoming.perRow; }
  [[nodiscard]] Tile from(std::int64_t column) const {
    return {values + column,
            rows,
            stride,
            {upcoming.first + column * upcoming.perColumn, upcoming.perRow, upcoming.perColumn}};
  }
};

/// The columns of a tile of one-byte integers, summed exactly.
struct ByteSums {
  static constexpr std::int64_t kMostRows = 128;  ///< So that a sum fits an int16.

  std::array<std::int16_t, kTileColumns> low, high, zeros, sum;
  std::array<std::int32_t, kTileColumns> squares;
};

}  // namespace tdscope::column
