#pragma once
#include <vector>

namespace tdscope {

/// The answers for rows that are about to be played, several in one round trip. Across a link their pictures are lossy.
template <typename Request>
struct AheadRequest {
  using Answer = std::vector<typename Request::Answer>;
  std::vector<Request> rows;
};

}  // namespace tdscope
