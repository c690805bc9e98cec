#pragma once
#include <memory>
#include <span>
#include <vector>

#include "core/base/job.h"
#include "core/sampling/joined_bytes.h"
#include "core/tensor/tensor.h"

namespace tdscope {

/// The rows of one batch.
struct PickedRows {
  std::vector<std::int64_t> positions;
  std::int64_t highest = 0;
  /// If the positions are runs of neighbours, all of one length: where each starts. Otherwise empty.
  std::vector<std::int64_t> runStarts;

  /// `runLength` is the length to look for.
  PickedRows(std::vector<std::int64_t> picked, std::int64_t runLength);
};

/// Copies chosen rows of one leaf. Safe on any number of threads.
class RowGatherer {
 public:
  /// A row is a position in the leaf's first dimensions, whose filled part is `pickedSizes`. With `mayStayOpen`, a
  /// mapped leaf keeps a descriptor, and is read a little faster. Blocks, and throws Error.
  RowGatherer(Tensor leaf, Shape pickedSizes, bool mayStayOpen);

  [[nodiscard]] bool staysOpen() const { return m_lease != nullptr; }
  [[nodiscard]] bool readsInPlace() const { return m_lease || m_joined; }

  /// Throws Error if the source has lost bytes, and Cancelled.
  void gather(const PickedRows& rows, std::byte* out, const Job& job) const;

 private:
  void gatherInPlace(std::span<const std::int64_t> starts, std::int64_t pieceBytes, std::byte* out) const;

  Tensor m_leaf;
  Shape m_pickedSizes;
  std::int64_t m_rowBytes = 0;
  // Where each row is one run of memory, at a fixed distance from the last.
  std::unique_ptr<Lease> m_lease;
  std::unique_ptr<const JoinedBytes> m_joined;  // in place of the lease
  const std::byte* m_firstRow = nullptr;
  std::int64_t m_rowStride = 0;
};

}  // namespace tdscope
