#include "core/vocabulary/requests/find.h"

namespace tdscope {

std::vector<Shape> FoundRows::rows() const {
  std::vector<Shape> indices;
  indices.reserve(positions.size());
  for (const std::int64_t position : positions) indices.push_back(unravel(position, batchSize));
  return indices;
}

}  // namespace tdscope
