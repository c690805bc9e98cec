#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/job.h"
#include "core/dict/dataset.h"

namespace tdscope {

/// Chooses the rows of random batches. It never changes, and so is safe on any number of threads.
class RowPicker {
 public:
  /// Single rows of the first dimension. Throws Error if none is filled.
  explicit RowPicker(const Dataset& dataset);
  /// Runs of steps, each within one episode, and all such runs equally likely. It reads the episodes' ends. Throws
  /// Error if there is no such run, and Cancelled.
  RowPicker(const Dataset& dataset, std::int64_t sliceLength, const Job& job);

  /// The filled part of the batch dimensions that a pick stands for: the first for rows, and all for steps.
  [[nodiscard]] const Shape& pickedSizes() const { return m_sizes; }
  /// 0 for single rows.
  [[nodiscard]] std::int64_t sliceLength() const { return m_sliceLength; }

  /// Fills in stored positions, in C order within pickedSizes(). Their count is a multiple of the slice length.
  void pick(std::uint64_t seed, std::uint64_t batchNumber, std::span<std::int64_t> positions) const;

 private:
  Shape m_sizes;
  std::int64_t m_sliceLength = 0;
  std::int64_t m_stride = 1;          // from a step to the next
  std::int64_t m_oldestPosition = 0;  // where the first position in order of age is stored
  // The episodes that are long enough, laid end to end. For each: the steps before it, and the runs that start before
  // it.
  // The latter ends with the number of all runs.
  std::vector<std::int64_t> m_stepsBefore;
  std::vector<std::int64_t> m_runsBefore;
  // For each of their pieces: its first position in order of age, and the steps before it, which end with all of them.
  std::vector<std::int64_t> m_firsts;
  std::vector<std::int64_t> m_pieceStarts;
};

}  // namespace tdscope
