#include "core/vocabulary/requests/find.h"

#include <algorithm>

#include "core/vocabulary/validation.h"

namespace tdscope {

std::vector<Shape> FoundRows::rows() const {
  std::vector<Shape> indices;
  indices.reserve(positions.size());
  for (const std::int64_t position : positions) indices.push_back(unravel(position, batchSize));
  return indices;
}

bool FoundRows::isValid() const {
  const std::int64_t rows = elementCount(batchSize);
  return allWithin(std::ssize(positions), rows, {count}) && (cells.empty() || cells.size() == positions.size()) &&
         std::ranges::all_of(positions, [rows](std::int64_t at) { return at >= 0 && at < rows; });
}

bool FindRequest::isValid() const { return allWithin(0, kMostFoundRows, {limit}); }

}  // namespace tdscope
