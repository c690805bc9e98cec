#include "core/vocabulary/results/extremes.h"

#include <array>

#include "core/serial/archive.h"

namespace tdscope {

ExtremesGrid ExtremesGrid::empty(std::int64_t rowStep, std::int64_t columnStep, std::int64_t height,
                                 std::int64_t width) {
  return {rowStep, columnStep, height, width, std::vector<Extremes>(static_cast<std::size_t>(height * width))};
}

ExtremesGrid ExtremesGrid::coarsened(Range rows, Range columns, std::int64_t rowFactor,
                                     std::int64_t columnFactor) const {
  ExtremesGrid result = ExtremesGrid::empty(rowStep * rowFactor, columnStep * columnFactor,
                                            ceilDiv(rows.size(), rowFactor), ceilDiv(columns.size(), columnFactor));
  for (std::int64_t row = 0; row < rows.size(); ++row) {
    Extremes* const joined = result.cells.data() + row / rowFactor * result.width;
    for (std::int64_t column = 0; column < columns.size(); ++column) {
      joined[column / columnFactor].merge(at(rows.begin + row, columns.begin + column));
    }
  }
  return result;
}

Extremes overallOf(std::span<const Extremes> cells) {
  Extremes all;
  for (const Extremes& cell : cells) all.merge(cell);
  return all;
}

namespace {

/// A cell's lowest and highest value, and a byte of flags.
constexpr std::size_t kCellBytes = 2 * sizeof(double) + 1;

}  // namespace

void Encoding<std::vector<Extremes>>::write(ArchiveWriter& writer, const std::vector<Extremes>& cells) {
  std::vector<char> planes(cells.size() * kCellBytes);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    std::array<char, kCellBytes> bytes{};
    std::memcpy(bytes.data(), &cells[i].min, sizeof(double));
    std::memcpy(bytes.data() + sizeof(double), &cells[i].max, sizeof(double));
    bytes.back() = static_cast<char>((cells[i].hasNan ? 1 : 0) | (cells[i].hasInfinity ? 2 : 0));
    for (std::size_t plane = 0; plane < kCellBytes; ++plane) planes[plane * cells.size() + i] = bytes[plane];
  }
  writer.write(std::uint64_t{cells.size()});
  writer.writeBytes(planes.data(), planes.size());
}

void Encoding<std::vector<Extremes>>::read(ArchiveReader& reader, std::vector<Extremes>& cells) {
  const std::size_t count = reader.readCount(sizeof(Extremes));
  const std::string_view planes = reader.readBytes(count * kCellBytes);
  cells.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    std::array<char, kCellBytes> bytes{};
    for (std::size_t plane = 0; plane < kCellBytes; ++plane) bytes[plane] = planes[plane * count + i];
    std::memcpy(&cells[i].min, bytes.data(), sizeof(double));
    std::memcpy(&cells[i].max, bytes.data() + sizeof(double), sizeof(double));
    cells[i].hasNan = (bytes.back() & 1) != 0;
    cells[i].hasInfinity = (bytes.back() & 2) != 0;
  }
}

}  // namespace tdscope
