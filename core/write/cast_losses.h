#pragma once
#include <atomic>
#include <memory>
#include <vector>

#include "core/base/job.h"
#include "core/dict/walk.h"
#include "core/vocabulary/loss.h"

namespace tdscope {

/// One for each leaf with values that its new dtype does not hold: one that overflows, an integer that changes, a
/// fraction that is cut off or an imaginary part. A float that is rounded to another is no loss. It scans only the
/// leaves where a loss is possible. Blocks, and throws Error and Cancelled.
[[nodiscard]] Losses lossesOfCasts(const std::vector<Leaf>& leaves, const std::vector<DType>& dtypes, const Job& job);

/// The same for casts whose results are about to be read in full, and can be thrown away. A float that overflows a
/// narrower one becomes infinite, so such a cast is watched as it runs, which spares reading the leaf twice.
class CastCheck {
 public:
  CastCheck(std::vector<Leaf> leaves, std::vector<DType> dtypes);

  /// As castLazily(), for `values` that are those of the leaf at `place`.
  [[nodiscard]] Tensor cast(std::size_t place, const Tensor& values) const;
  /// False if lossesBefore() would read nothing.
  [[nodiscard]] bool scansFirst() const;
  /// Of the casts that cannot be watched.
  [[nodiscard]] Losses lossesBefore(const Job& job) const;
  /// Of the others, once they have been read. Only a leaf whose result holds an infinity is scanned.
  [[nodiscard]] Losses lossesAfter(const Job& job) const;
  /// Of the same, where they will not be read after all.
  [[nodiscard]] Losses lossesUnread(const Job& job) const;

 private:
  [[nodiscard]] bool isWatched(std::size_t place) const;
  [[nodiscard]] Losses lossesWhere(FunctionRef<bool(std::size_t)> isChosen, const Job& job) const;

  std::vector<Leaf> m_leaves;
  std::vector<DType> m_dtypes;
  std::shared_ptr<std::vector<std::atomic<bool>>> m_hasInfinity;
};

}  // namespace tdscope
