#pragma once
#include <optional>
#include <string>

#include "core/base/error.h"
#include "core/base/job.h"
#include "core/vocabulary/handle.h"

namespace tdscope {

// What messages hold, besides requests, drafts and answers. A progress message holds the steps done so far.

/// Comes before the request itself.
struct RequestHead {
  std::uint32_t kind = 0;  ///< Its place in requestKinds().
  Handle about;
  std::optional<Priority> priority;
  bool wantsDrafts = false;
  ScanOptions scans;
  bool wantsNews = false;
};

/// Progress is counted in so many steps, however often a scan reports it.
inline constexpr std::int64_t kProgressSteps = 200;

/// An exception on its way to the client.
struct SentFailure {
  enum class Type : std::uint8_t { Error, Cancelled, OutOfMemory };

  Type type = Type::Error;
  ErrorKind kind = ErrorKind::Io;
  std::string cause;
  std::string file;
  std::string key;

  /// Call while handling it. One of no known type becomes an Error with the same text.
  [[nodiscard]] static SentFailure ofCurrentException();
  [[noreturn]] void rethrow() const;
};

}  // namespace tdscope
