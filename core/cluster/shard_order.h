#pragma once
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/base/shared_scan.h"
#include "core/vocabulary/open_options.h"

namespace tdscope {

// What the process that answers a request, and those that run its shards, tell each other. They are of one build.

/// What a scan, or some of its parts, came to.
struct ScanOutcome {
  /// What is wrong with the data, which is a finding and no failure of the shard.
  struct Fault {
    ErrorKind kind = ErrorKind::Format;
    std::string cause;
    std::string file;
    std::string key;
  };

  std::string name;
  std::string bytes;
  std::optional<Fault> fault;

  [[nodiscard]] static ScanOutcome ofFault(const std::string& name, const Error& error) {
    return {name, {}, Fault{error.kind(), error.cause(), error.file(), error.key()}};
  }
  /// Throws the fault, if there is one.
  [[nodiscard]] const std::string& result() const {
    if (fault) throw Error(fault->kind, fault->cause, fault->file, fault->key);
    return bytes;
  }
};

struct WantedScan {
  struct Share {
    std::size_t shard = 0;
    Range parts;
  };

  std::string name;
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
  std::string build;  ///< It comes first, so that any build can read it.
  std::size_t kind = 0;
  std::string request;                  ///< As the wire has it. A handle in it names the last dataset.
  std::vector<DatasetRecipe> datasets;  ///< The request is about the first.
  std::vector<ScanOutcome> known;       ///< From earlier rounds. Both lists are sorted by name.
  std::vector<WantedScan> wanted;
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
