#pragma once
#include <memory>
#include <optional>
#include <string>

#include "core/base/shared_scan.h"
#include "core/serial/archive.h"
#include "core/tensor/sources/source.h"

namespace tdscope {

/// What a kept result is of. It means the same in every process.
struct KeptName {
  SourcePtr source;  ///< One of the dataset's; null for a result of all of it.
  std::string text;  ///< Which of its values, and what of them. Results of two types never have the same.
};

/// One dataset's results on disk, for the length of a request. None of this throws Error: a scan that cannot be kept,
/// or found, is only made again. Safe on any thread.
///
/// A result is stored as serialised() gives it. So a change to such a struct, or to what a scan finds, needs a new
/// kKeptFormat.
class KeptScans {
 public:
  virtual ~KeptScans() = default;

  /// Empty unless the dataset's files are as they were before it was scanned.
  [[nodiscard]] virtual std::optional<std::string> find(const KeptName& name) = 0;
  /// Call before the scan. False if its result could go stale unnoticed, or is not worth keeping.
  [[nodiscard]] virtual bool startKeeping(const KeptName& name, bool isLong) = 0;
  /// For a request that is long in all, though each of its scans may be short.
  virtual void keepShortScans() = 0;
  virtual void keep(const KeptName& name, const std::string& result) = 0;
};

template <typename Result>
[[nodiscard]] std::optional<Result> keptResult(const KeptName& name, const Job& job) {
  KeptScans* kept = job.scans().kept;
  const auto found = kept != nullptr && !isReplayed(job) ? kept->find(name) : std::nullopt;
  return found ? std::optional(deserialised<Result>(*found)) : std::nullopt;
}

/// The kept result, or else that of `scan`, which is then kept.
template <typename Result, typename Scan>
[[nodiscard]] Result keptOrScanned(const KeptName& name, bool isLong, const Job& job, const Scan& scan) {
  if (auto found = keptResult<Result>(name, job)) return std::move(*found);
  KeptScans* kept = job.scans().kept;
  const bool keeps = kept != nullptr && kept->startKeeping(name, isLong);
  Result result = scan();
  if (keeps) kept->keep(name, serialised(result));
  return result;
}

}  // namespace tdscope
