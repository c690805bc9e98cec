#pragma once
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "core/base/job.h"
#include "core/tensor/region_reader.h"

namespace tdscope {

/// No block of values is larger.
inline constexpr std::int64_t kBlockBytes = 256 * kKiB;

/// A cache-sized piece of one view, or of several in step. Its pointers live for one callback.
struct Block {
  Range positions;  ///< In C order within the view.
  /// One pointer a view. Empty for a hole: a run, of any length, in which every byte of every view is zero.
  std::span<const std::byte* const> data;

  [[nodiscard]] bool isHole() const { return data.empty(); }
  [[nodiscard]] std::int64_t count() const { return positions.size(); }
};

/// Walks views of equal element count, skipping holes. The walk is cut into parts that depend on the data alone, never
/// on the number of cores, so that a fold gives the same answer on every run.
class BlockReader {
 public:
  static constexpr std::int64_t kMostParts = 512;
  using Visit = std::function<void(std::size_t part, const Block& block)>;

  /// Blocks while it looks for holes. Throws Error. A fold whose result is large asks for fewer parts.
  explicit BlockReader(const std::vector<Tensor>& views, std::int64_t mostParts = kMostParts);
  explicit BlockReader(const Tensor& view) : BlockReader(std::vector<Tensor>{view}) {}

  [[nodiscard]] std::size_t partCount() const { return m_partStarts.size() - 1; }
  /// 0, 1, ... up to partCount(). There is always at least one part.
  [[nodiscard]] std::vector<std::size_t> allParts() const;

  /// Parts run in parallel, and the blocks of a part in order. Throws Error if a source loses bytes, and Cancelled.
  void forEach(const Job& job, const Visit& visit) const;
  /// The same for some parts, given in rising order. Each has the same blocks as in a whole walk, and `job` advances by
  /// their share of the whole. Throws Error for a part that is out of order or does not exist.
  void forEachInParts(std::span<const std::size_t> parts, const Job& job, const Visit& visit) const;
  /// Every block in order, on this thread.
  void forEachInOrder(const Job& job, const Visit& visit) const;

 private:
  void walkPart(std::size_t part, const Job& job, const Visit& visit) const;

  std::vector<RegionReader> m_readers;
  Ranges m_stored;
  std::int64_t m_storedCount = 0;
  std::int64_t m_blockCount = 0;
  bool m_inOrder = false;
  std::vector<std::int64_t> m_partStarts;
};

/// Folds each part into a copy of `empty` with `add(result, block)`, then joins the parts in order with `merge(later)`.
template <typename Result, typename Add>
[[nodiscard]] Result foldBlocks(const BlockReader& reader, const Job& job, const Result& empty, const Add& add) {
  std::vector<Result> parts(reader.partCount(), empty);
  reader.forEach(job, [&](std::size_t part, const Block& block) { add(parts[part], block); });
  Result total = empty;
  for (const Result& part : parts) total.merge(part);
  return total;
}

}  // namespace tdscope
