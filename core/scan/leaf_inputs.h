#pragma once
#include "core/scan/scan.h"

namespace tdscope {

/// A leaf's selected values, as plots and statistics take them. Selections that plainly mean the same give equal
/// inputs, and so share cached results.
struct LeafInput {
  Selection selection;

  // Both throw Error for an index that makes no sense.
  [[nodiscard]] static LeafInput of(const Dataset& dataset, Selection selection);
  /// For a result that does not depend on the order of the rows, which is then the cheapest one.
  [[nodiscard]] static LeafInput inAnyOrder(const Dataset& dataset, const Selection& selection);

  [[nodiscard]] const Tensor& resolve(ScanContext& context) const { return context.get(*this); }
  [[nodiscard]] ScanOrigin origin(ScanContext& context) const;
  [[nodiscard]] Tensor make(ScanContext& context) const;
};

/// A recipe for the leaves under a selection. Their keys start from there.
struct ListedLeaves {
  struct Made {
    std::vector<Leaf> leaves;
    std::vector<std::size_t> places;  ///< Of each among all entries but the dicts.
  };

  Selection selection;
  bool withStackedViews = false;

  [[nodiscard]] Made make(ScanContext& context) const;
};

/// One of those, which spares resolving the selection for each. Its results are not cached.
struct ListedLeafInput {
  ListedLeaves list;
  std::size_t number = 0;

  [[nodiscard]] const Leaf& leaf(ScanContext& context) const { return context.get(list).leaves.at(number); }
  [[nodiscard]] const Tensor& resolve(ScanContext& context) const { return leaf(context).values; }
  /// The same values by their own key. Empty where that selects others, as in a stack whose members were picked.
  [[nodiscard]] std::optional<LeafInput> byKey(ScanContext& context) const;
};

}  // namespace tdscope
