#pragma once
#include <vector>

#include "core/dict/tensor_dict.h"

namespace tdscope {

// For formats whose groups record no order of their own, or no batch size.

/// Where names follow each other alphabetically, puts numbered ones in the order 9, 10, 11. Any other order is the
/// writer's choice, and stays.
void sortNumberedNames(std::vector<Entry>& entries);
[[nodiscard]] TensorDict withNumberedNamesSorted(const TensorDict& dict);

/// The entries under the leading sizes that all their tensors share. Lists of strings of that shape become per-row
/// data.
[[nodiscard]] TensorDict groupOf(const std::vector<Entry>& entries);

}  // namespace tdscope
