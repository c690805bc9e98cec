#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "core/base/range.h"
#include "core/vocabulary/handle.h"
#include "core/vocabulary/selection.h"
#include "core/vocabulary/tensors/dtype.h"
#include "core/vocabulary/tensors/shape.h"

namespace tdscope {

/// One leaf of a batch.
struct BatchField {
  Key key;
  DType dtype = DType::Float32;
  Shape shape;

  [[nodiscard]] std::int64_t byteSize() const { return checkedByteSize(shape, itemBytes(dtype)); }
};

struct BatchLayout {
  Shape batchSize;
  std::vector<BatchField> fields;
  std::vector<Key> leftOut;  ///< Entries that are no tensors, or have no value for each row.

  [[nodiscard]] std::int64_t byteSize() const {
    std::int64_t total = 0;
    for (const BatchField& field : fields) total = saturatingAdd(total, field.byteSize());
    return total;
  }
};

struct MadeSampler {
  Handle sampler;
  BatchLayout layout;
};

/// Prepares to draw from the filled rows at random, with replacement.
struct SamplerRequest {
  using Answer = MadeSampler;

  std::int64_t batchSize = 0;
  std::uint64_t seed = 0;
  /// If not 0, a batch is made of runs of so many steps, each from within one episode.
  std::int64_t sliceLength = 0;
  std::vector<Key> keys;  ///< Leaves or dicts. Empty means all.
};

/// The most bytes of a batch that travel from another machine.
inline constexpr std::int64_t kMostSentBatchBytes = 256 * kMiB;

/// A batch's fields, end to end. The same seed and number give the same batch.
struct DrawRequest {
  using Answer = std::string;

  Handle sampler;
  std::uint64_t number = 0;
};

inline constexpr std::int64_t kMostValueBytes = 8 * kMiB;

/// Some of a leaf's values, as they lie in memory.
struct BytesRequest {
  using Answer = std::string;

  Selection selection;
  Range positions;  ///< In C order, and for at most kMostValueBytes.
};

}  // namespace tdscope
