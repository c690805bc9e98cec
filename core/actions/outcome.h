#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/actions/equivalents.h"
#include "core/base/memory.h"
#include "core/device/observe.h"
#include "core/dict/cataloguing.h"
#include "core/dict/dataset.h"

namespace tdscope {

/// How Plan::preview is made.
inline constexpr CatalogOptions kPreviewOptions{.withStackedViews = false, .withContent = true};

/// An action that has run.
struct Outcome {
  Plan plan;  ///< Every leaf has its observation.
  DatasetPtr result;
  std::int64_t privateByteChange = 0;
  bool sourceChanged = false;  ///< While it was copied. The last of the plan's warnings then says so.

  /// Checks `result` against the kernel, leaf by leaf. `privateBytesBefore` is from before the action.
  [[nodiscard]] static Outcome observe(Plan plan, DatasetPtr result, std::int64_t privateBytesBefore, const Job& job);
};

}  // namespace tdscope
