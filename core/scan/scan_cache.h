#pragma once
#include <string>

#include "core/vocabulary/requests/kept.h"

namespace tdscope {

// Where kept scans and unfinished shards lie in the user's cache. All of these block, and throw Error.

/// The version of all that is kept. Each has a folder of its own, so that releases can share a home.
inline constexpr int kKeptFormat = 3;

/// Neither need exist yet. Both refuse a cache that lies within the dataset.
[[nodiscard]] std::string keptFolderOf(const std::string& dataset);
[[nodiscard]] std::string shardsFolderOf(const std::string& dataset, const std::string& run);

[[nodiscard]] std::int64_t cacheLimitBytes();
/// Removes the least recently used scans beyond the limit, and shards that nobody has come back for.
void trimCache();
[[nodiscard]] CacheUse manageCache(const CacheRequest& request);

}  // namespace tdscope
