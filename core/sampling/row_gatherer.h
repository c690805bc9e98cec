#pragma once
#include <memory>
#include <span>

#include "core/base/job.h"
#include "core/tensor/tensor.h"

namespace tdscope {

/// Copies chosen rows of one leaf. Safe on any number of threads.
class RowGatherer {
 public:
  /// A row is a position in the leaf's first dimensions, whose filled part is `pickedSizes`. With `mayStayOpen`, a
  /// mapped leaf keeps its file open, and is read many times faster. Blocks, and throws Error.
  RowGatherer(Tensor leaf, Shape pickedSizes, bool mayStayOpen);

  [[nodiscard]] bool staysOpen() const { return m_lease != nullptr; }

  /// Throws Error if the source has lost bytes, and Cancelled.
  void gather(std::span<const std::int64_t> positions, std::byte* out, const Job& job) const;

 private:
  void gatherInPlace(std::span<const std::int64_t> positions, std::byte* out) const;

  Tensor m_leaf;
  Shape m_pickedSizes;
  std::int64_t m_rowBytes = 0;
  // Where each row is one run of memory, at a fixed distance from the last.
  std::unique_ptr<Lease> m_lease;
  const std::byte* m_firstRow = nullptr;
  std::int64_t m_rowStride = 0;
};

}  // namespace tdscope
