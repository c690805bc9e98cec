#pragma once
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/tensor/reading/scan_cut.h"
#include "core/vocabulary/open_options.h"

namespace tdscope {

// What the process that answers a request, and those that run its shards, tell each other. They are of one build.

/// What one shard's parts of a scan came to.
struct ScanOutcome {
  /// What is wrong with the data, which is a finding and no failure of the shard.
  struct Fault {
    ErrorKind kind = ErrorKind::Format;
    std::string cause;
    std::string file;
    std::string key;
  };

  std::size_t scan = 0;  ///< Its place in the order.
  std::string states;
  std::optional<Fault> fault;

  [[noreturn]] void throwFault() const { throw Error(fault->kind, fault->cause, fault->file, fault->key); }
};

struct WantedScan {
  struct Share {
    std::size_t shard = 0;
    Range parts;
  };

  std::string key;  ///< As scanKeyOf() gives it.
  ScanCut cut;
  std::vector<Share> shares;  ///< In order of both parts and shards.
};

/// How to open a dataset again, and know it for the same.
struct DatasetRecipe {
  std::string path;
  OpenOptions options;
  std::string stamps;
};

struct ShardOrder {
  std::string build;                    ///< It comes first, so that any build can read it.
  std::vector<DatasetRecipe> datasets;  ///< The second is the other side of a comparison.
  std::vector<WantedScan> scans;
};

/// Gives each shard a run of the scans' parts, of about equal bytes. Returns the shards that have any.
std::vector<std::size_t> shareOut(std::vector<WantedScan>& scans, std::int64_t shardCount);

// The files in a round's folder.
[[nodiscard]] std::string orderFileIn(const std::string& folder);
[[nodiscard]] std::string shardFileIn(const std::string& folder, std::size_t shard, std::string_view ending);
inline constexpr std::string_view kResultEnding = ".result";
inline constexpr std::string_view kProgressEnding = ".progress";  ///< It holds a double from 0 to 1.
inline constexpr std::string_view kLogEnding = ".log";

}  // namespace tdscope
