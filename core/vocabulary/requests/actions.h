#pragma once
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/vocabulary/plan.h"
#include "core/vocabulary/requests/opening.h"
#include "core/vocabulary/selection.h"

namespace tdscope {

struct DTypeOverride {
  Key key;  ///< A leaf, or a dict for all the leaves under it. Relative to the scope.
  DType dtype = DType::Float32;
};

// In each of these, a destination's suffix chooses its format. One that would lose data fails, unless it `allowsLoss`.
// `floatsOnly` leaves alone what is not floating-point. By default, a dtype that is floating-point does so.

/// Whether `dtype` applies to a leaf that has `own`.
[[nodiscard]] inline bool castApplies(DType own, DType dtype, std::optional<bool> floatsOnly) {
  return isFloating(own) || !floatsOnly.value_or(isFloating(dtype));
}

/// A new dataset of zeros with the structure of a scope. No source value is read.
struct LikeRequest {
  Scope scope;
  std::string destination;
  std::optional<std::int64_t> fromRow;  ///< Take this row of the scope first.
  std::optional<Shape> batchSize;       ///< Replaces the batch size.
  std::vector<DTypeOverride> dtypes;    ///< A later one wins.
  bool reserve = false;                 ///< Take the disk space now, instead of making sparse files.
  bool asBuffer = false;                ///< Lay it out as the checkpoint of a TorchRL buffer with no row filled.
  std::optional<bool> floatsOnly;       ///< It does not hold for a leaf that is named itself.
  bool allowsLoss = false;
};

/// As a device name: leave everything where it is, and keep the dict's device label. For changing only the dtype.
inline constexpr const char* kSameDevice = "same";

/// A scope on another device, in another dtype, or both. The source is never changed.
struct MoveRequest {
  Scope scope;
  std::string device = kSameDevice;
  std::optional<DType> dtype;
  std::optional<bool> floatsOnly;
  bool keep = false;  ///< Shared memory outlives the result.
  bool allowsLoss = false;
};

/// A scope and its values as a new dataset. Streams, and keeps holes.
struct CopyRequest {
  Scope scope;
  std::string destination;
  bool plainClasses = false;  ///< Write each tensorclass as a plain dict, which Python loads without the class.
  bool allowsLoss = false;
  std::optional<std::int64_t> capacity;  ///< Makes it a TorchRL checkpoint with room for this many steps.
};

using AnyAction = std::variant<LikeRequest, MoveRequest, CopyRequest>;

/// What an action would do. It changes nothing.
struct PlanRequest {
  using Answer = Plan;

  AnyAction action;
  bool checksCasts = false;  ///< Also finds what a cast would lose. Otherwise no value is read.
};

/// An action that has run.
struct ActionReport {
  Plan plan;  ///< Every leaf has its observation.
  Opened result;
  std::int64_t privateByteChange = 0;
  bool isDownload = false;  ///< It was made on another machine and fetched, so no leaf has an observation.

  [[nodiscard]] std::string summary() const;
};

/// It fails if the plan is refused. Nothing is left of one that fails or is cancelled.
struct RunRequest {
  using Answer = ActionReport;

  AnyAction action;
};

/// Every device, usable or not. The draft has those that need no driver, which are known at once.
struct DevicesRequest {
  using Answer = std::vector<DeviceInfo>;
  using Draft = Answer;
};

}  // namespace tdscope
