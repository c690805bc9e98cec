#pragma once
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "core/base/job.h"
#include "core/tensor/reading/region_reader.h"
#include "core/tensor/reading/scan_cut.h"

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
  /// A scan has up to 512 parts, or one for each GiB if that is more, so that a cluster's cores all have some.
  static constexpr std::int64_t kMostParts = 16384;
  using Visit = std::function<void(std::size_t part, const Block& block)>;

  /// Blocks while it looks for holes. Throws Error. A fold whose result is large asks for fewer parts. With `only`, no
  /// other position is visited, even as a hole.
  explicit BlockReader(const std::vector<Tensor>& views, std::int64_t mostParts = kMostParts,
                       const std::optional<Ranges>& only = std::nullopt);
  explicit BlockReader(const Tensor& view) : BlockReader(std::vector<Tensor>{view}) {}

  [[nodiscard]] const ScanCut& cut() const { return m_cut; }
  /// At least 1.
  [[nodiscard]] std::size_t partCount() const { return m_cut.partStarts.size() - 1; }

  /// Parts run in parallel, and the blocks of a part in order. Throws Error if a source loses bytes, and Cancelled.
  void forEach(const Job& job, const Visit& visit) const;
  /// The same for some parts of a cut, which another process may have made that saw other holes. `visit` counts them
  /// from the first, and `job` advances by their share of the whole.
  void forEachInCut(const ScanCut& cut, Range parts, const Job& job, const Visit& visit) const;
  /// Every block in order, on this thread.
  void forEachInOrder(const Job& job, const Visit& visit) const;

 private:
  void runEach(std::size_t count, const std::function<void(std::size_t)>& task) const;
  void walkPart(const ScanCut& cut, std::int64_t storedCount, std::size_t part, const Job& job,
                FunctionRef<void(const Block&)> visit) const;

  std::vector<RegionReader> m_readers;
  Ranges m_visited;
  ScanCut m_cut;
  std::int64_t m_blockCount = 0;
};

/// The state of each of some parts: a copy of `empty`, after `add(state, block)` with each of its blocks.
template <typename State, typename Add>
[[nodiscard]] std::vector<State> foldParts(const BlockReader& reader, const ScanCut& cut, Range parts, const Job& job,
                                           const State& empty, const Add& add) {
  std::vector<State> states(static_cast<std::size_t>(parts.size()), empty);
  reader.forEachInCut(cut, parts, job, [&](std::size_t part, const Block& block) { add(states[part], block); });
  return states;
}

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
