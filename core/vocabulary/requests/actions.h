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

/// A new memmap folder of zeros with the structure of a scope. No source value is read.
struct LikeRequest {
  Scope scope;
  std::string destination;
  std::optional<std::int64_t> fromRow;  ///< Take this row of the scope first.
  std::optional<Shape> batchSize;       ///< Replaces the batch size.
  std::vector<DTypeOverride> dtypes;    ///< A later one wins.
  bool reserve = false;                 ///< Take the disk space now, instead of making sparse files.
  bool asBuffer = false;                ///< Lay it out as the checkpoint of a TorchRL buffer with no row filled.
};

enum class Container : std::uint8_t { Folder, Tdz, Safetensors, Zarr };

[[nodiscard]] inline bool isFolder(Container container) {
  return container == Container::Folder || container == Container::Zarr;
}

/// What a copy with this name is written as.
[[nodiscard]] Container containerOf(const std::string& destination);

/// As a device name: leave everything where it is, and keep the dict's device label. For changing only the dtype.
inline constexpr const char* kSameDevice = "same";

/// A scope on another device, in another dtype, or both. The source is never changed.
struct MoveRequest {
  Scope scope;
  std::string device = kSameDevice;
  std::optional<DType> dtype;               ///< Applies to every leaf, as in Python.
  bool floatsOnly = false;                  ///< Cast only floating-point leaves.
  bool keep = false;                        ///< Shared memory outlives the result.
  Container container = Container::Folder;  ///< What a disk device writes.
};

/// A scope and its values as a new dataset. Streams, and keeps holes.
struct CopyRequest {
  Scope scope;
  std::string destination;    ///< A .tdz, .safetensors or .zarr by its extension, else a memmap folder.
  bool plainClasses = false;  ///< Write each tensorclass as a plain dict, which Python loads without the class.
};

using AnyAction = std::variant<LikeRequest, MoveRequest, CopyRequest>;

/// What an action would do. It reads no value, and changes nothing.
struct PlanRequest {
  using Answer = Plan;

  AnyAction action;
};

/// The warnings that take a scan of the values: those that the new dtype cannot hold.
struct OverflowRequest {
  using Answer = std::vector<std::string>;

  MoveRequest move;
};

/// An action that has run.
struct ActionReport {
  Plan plan;  ///< Every leaf has its observation.
  Opened result;
  std::int64_t privateByteChange = 0;
  bool sourceChanged = false;  ///< While it was copied. The last of the plan's warnings then says so.
  bool isDownload = false;     ///< It was made on another machine and fetched, so no leaf has an observation.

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
