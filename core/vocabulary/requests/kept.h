#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tdscope {

struct Prepared {
  std::int64_t leaves = 0;
  std::int64_t bytes = 0;  ///< Of those leaves' filled rows.
  std::optional<std::int64_t> episodes;
  std::vector<std::string> errors;  ///< Why each of the other leaves could not be read.

  /// A sentence.
  [[nodiscard]] std::string describe() const;
};

/// Scans a dataset, and keeps what its statistics, plots and list of episodes need. It is refused where they could go
/// stale unnoticed.
struct PrepareRequest {
  using Answer = Prepared;
};

struct CacheUse {
  std::string folder;
  std::int64_t datasets = 0;
  std::int64_t bytes = 0;
  std::int64_t limitBytes = 0;
};

/// What kept scans and unfinished shards take on the service's machine, after any clearing.
struct CacheRequest {
  using Answer = CacheUse;

  bool clears = false;
  std::optional<std::string> dataset;  ///< Clear only the scans of the one at this path, as its facts give it.
};

}  // namespace tdscope
