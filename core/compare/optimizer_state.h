#pragma once
#include <map>
#include <string>

#include "core/dict/tensor_dict.h"

namespace tdscope {

struct OwningParameter {
  std::string name;
  bool isGuessed = false;
};

/// The keys of the dicts that are the `state_dict()` of a torch optimizer.
[[nodiscard]] std::vector<Key> optimizersIn(const Node& root);

/// A torch optimizer keeps its state under numbers. For the key of each such dict, this has the parameter's name: as
/// the optimizer records it, or else guessed, where the model is in the same file and order and shapes leave one
/// choice.
[[nodiscard]] std::map<Key, OwningParameter> parametersOfOptimizers(const Node& root);

}  // namespace tdscope
