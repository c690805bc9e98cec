#pragma once
#include <string>

#include "core/base/job.h"
#include "core/dict/dataset.h"

namespace tdscope {

/// One leaf, or a slice of it, as a file. The extension chooses the format:
/// - `.bin`: C-order little-endian bytes, with a jagged leaf's components in a row.
/// - `.npy`: the same under NumPy's header. A dtype that NumPy lacks is widened, exactly, to float32 or complex64.
/// - `.csv`: a line for each step of the first dimension, or for each component of a jagged leaf. No header.
struct ExportRequest {
  Selection selection;
  std::string file;
  bool replace = false;  ///< The user agreed to replace an existing file.
};

struct Exported {
  DType dtype = DType::Float32;  ///< As written.
  Shape shape;
  std::int64_t byteSize = 0;
  std::vector<std::string> warnings;  ///< Of what the file does not keep, or of a source that changed.
  bool sourceChanged = false;
};

/// Streams, and keeps holes. Blocks. Throws Error and Cancelled, and the file is then as it was.
Exported exportValues(const Dataset& dataset, const ExportRequest& request, const Job& job = {});

}  // namespace tdscope
