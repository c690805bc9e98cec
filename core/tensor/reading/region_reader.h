#pragma once
#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "core/base/job.h"
#include "core/tensor/reading/transposing_reader.h"
#include "core/tensor/tensor.h"

namespace tdscope {

class ChunkReader;

/// Answers "read this region" for any view of any source, on one thread. A region is a range of C-order positions.
/// Holes are never touched, since on tmpfs that would fill them. Every member may block, and throws Error.
class RegionReader {
 public:
  explicit RegionReader(const Tensor& tensor);
  /// A reader of the same view for another thread; it spares the search for holes.
  [[nodiscard]] RegionReader fork() const;

  /// The region's values, aligned for their type: in place where possible, else in a buffer that the next call reuses.
  [[nodiscard]] const std::byte* view(Range positions);
  void copy(Range positions, std::byte* out);
  /// The same for a region that is not read again. It maps no page, which on tmpfs is twice as fast.
  void copyOnce(Range positions, std::byte* out);
  /// A hint that all of these will be read, in order. A read that decodes many chunks then stops if `job` does.
  void expect(Range positions, const Job& job = {});
  /// How many positions are best read in one go; 0 if that makes no difference.
  [[nodiscard]] std::int64_t preferredRun() const;
  /// Call after reading and before using the result: throws if the source lost bytes meanwhile.
  void verify();

  /// The positions that may hold anything but zero bytes.
  [[nodiscard]] Ranges storedPositions() const;
  /// Lets the pages under a region leave the resident set.
  void doneWith(Range positions);

 private:
  struct Plan;
  explicit RegionReader(std::shared_ptr<const Plan> plan);

  [[nodiscard]] bool isStored(Range bytes) const;
  [[nodiscard]] std::int64_t lineOffset(std::int64_t line) const;
  void copyRuns(std::int64_t lineByteOffset, Range runs, std::byte* out);
  void copyBytes(Range bytes, std::byte* out);
  void copyStoredBytes(Range bytes, std::byte* out);

  std::shared_ptr<const Plan> m_plan;
  std::unique_ptr<Lease> m_lease;
  std::shared_ptr<ChunkReader> m_chunks;  // in place of the lease
  std::optional<TransposingReader> m_transposing;
  std::vector<std::byte> m_buffer;
  std::vector<std::byte> m_window;
  Range m_windowBytes;
  std::int64_t m_lastOffset = 0;
};

/// A verified copy of a region, or of a whole view. For regions that fit a screen; larger ones go through blocks.h.
[[nodiscard]] std::vector<std::byte> readRegion(const Tensor& tensor, Range positions);
[[nodiscard]] std::vector<std::byte> readAll(const Tensor& tensor);

}  // namespace tdscope
