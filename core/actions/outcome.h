#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/actions/equivalents.h"
#include "core/device/observe.h"
#include "core/dict/dataset.h"

namespace tdscope {

/// An action that has run.
struct Outcome {
  Plan plan;  ///< Every leaf has its observation.
  DatasetPtr result;
  std::int64_t privateByteChange = 0;

  /// Checks `result` against the kernel, leaf by leaf. `privateBytesBefore` is from before the action.
  [[nodiscard]] static Outcome observe(Plan plan, DatasetPtr result, std::int64_t privateBytesBefore, const Job& job);
  /// The same for what has been written to `path`. It is read back like any other dataset, so what is observed is what
  /// a later reader gets. It is in place by now, so a cancel comes too late.
  [[nodiscard]] static Outcome ofWritten(Plan plan, const std::string& path, std::int64_t privateBytesBefore);
};

}  // namespace tdscope
