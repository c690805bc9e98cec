#pragma once
#include <vector>

#include "core/dict/tensor_dict.h"

namespace tdscope {

/// Only the given keys, and what is under them, in the dict's own order. The keys are as the tree shows them, in which
/// a lazy stack's members go by their numbers. Throws Error for one that is absent.
[[nodiscard]] TensorDict selectKeys(const TensorDict& dict, const std::vector<Key>& keys);

struct KeyFilter {
  bool keepsNamed = true;        ///< If false, the named keys are the ones left out.
  bool membersByNumber = false;  ///< If false, a key always applies to every member of a lazy stack.
};

/// The general form of selectKeys(). Absent keys are ignored.
[[nodiscard]] TensorDict filterKeys(const TensorDict& dict, const std::vector<Key>& keys, KeyFilter filter);

}  // namespace tdscope
