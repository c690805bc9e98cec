#pragma once
#include "core/scan/leaf_inputs.h"

namespace tdscope {

/// A recipe for the selection's node with, in place of each leaf's values, a mask expression's booleans for them. A
/// leaf that the mask does not fit is damaged, or absent. Throws Error for an expression that makes no sense.
struct Masks {
  Selection selection;
  std::string expression;

  [[nodiscard]] Node make(ScanContext& context) const;
};

/// Those of a leaf's selected values where a mask is true, in no particular order. Resolving it counts them.
struct MaskedInput {
  LeafInput leaf;
  std::string mask;

  [[nodiscard]] const Tensor& resolve(ScanContext& context) const { return context.get(*this); }
  /// Other entries decide the mask, so no other request can share what is found of it.
  [[nodiscard]] ScanOrigin origin(ScanContext& context) const { return {resolve(context).source()}; }
  [[nodiscard]] Tensor make(ScanContext& context) const;
};

}  // namespace tdscope
