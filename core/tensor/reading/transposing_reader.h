#pragma once
#include <optional>
#include <vector>

#include "core/tensor/sources/source.h"
#include "core/vocabulary/tensors/layout.h"

namespace tdscope {

/// Reads a transposed view in C order, for one thread. One row of such a view has an element in every part of its file,
/// so this reads a band of many rows at once, as one run of bytes for each column.
class TransposingReader {
 public:
  /// A band is never larger.
  static constexpr std::int64_t kBandBytes = 16 * kMiB;

  /// Empty unless the view is transposed, and too large for the processor's cache to make up for that.
  [[nodiscard]] static std::optional<TransposingReader> of(const Layout& coalesced, std::int64_t itemSize);

  /// A hint that all of these will be read, in order.
  void expect(Range positions) { m_expected = positions; }
  /// Returns false, having read nothing, for a small and isolated region, which is better read element by element.
  /// `mayHaveHoles` keeps it from touching a mapping. Throws Error.
  [[nodiscard]] bool copy(Lease& lease, Range positions, std::byte* out, bool mayHaveHoles);

 private:
  TransposingReader() = default;

  void loadBand(Lease& lease, Range rows, bool mayHaveHoles);

  // The view is [outer..., rows, columns...], and the rows of one column lie side by side.
  Layout m_outer;
  std::int64_t m_rowCount = 0;
  Layout m_columns;
  std::int64_t m_columnCount = 0;
  std::int64_t m_itemSize = 0;
  bool m_fitsResidentSet = false;

  Range m_expected;
  Range m_run;  // what has been read with no jump, up to now
  Range m_held;
  std::vector<std::byte> m_band;
  std::vector<std::byte> m_columnRuns;
};

}  // namespace tdscope
