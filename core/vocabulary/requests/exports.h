#pragma once
#include <string>
#include <vector>

#include "core/vocabulary/loss.h"
#include "core/vocabulary/requests/check.h"
#include "core/vocabulary/selection.h"
#include "core/vocabulary/tensors/dtype.h"
#include "core/vocabulary/tensors/shape.h"

namespace tdscope {

struct Exported {
  DType dtype = DType::Float32;  ///< As written.
  Shape shape;
  std::int64_t byteSize = 0;
  Caveats caveats;
};

/// One leaf, or a slice of it, as a file. The extension chooses the format:
/// - `.bin`: C-order little-endian bytes, with a jagged leaf's components in a row.
/// - `.npy`: the same under NumPy's header. A dtype that NumPy lacks is widened, exactly, to float32 or complex64.
/// - `.csv`: a line for each step of the first dimension, or for each component of a jagged leaf. No header.
/// - That of a dataset: one with this leaf alone.
struct ExportRequest {
  using Answer = Exported;

  Selection selection;
  std::string file;
  bool replace = false;  ///< The user agreed to replace an existing file.
  bool allowsLoss = false;
};

struct Reported {
  Problems problems;
  bool hasDamagedEntries = false;
};

/// One HTML page with the problems, the episodes, and each leaf's statistics and plots.
struct ReportRequest {
  using Answer = Reported;

  std::string file;
  bool replace = false;  ///< The user agreed to replace an existing file.
};

}  // namespace tdscope
