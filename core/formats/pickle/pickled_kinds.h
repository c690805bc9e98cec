#pragma once
#include "core/formats/pickle/pickle_tree.h"

namespace tdscope {

// The objects whose saved state means more than it shows. Each function is empty for an object of any other kind, and
// throws Error for a broken one of its own.

/// Tensors of every layout, parameters, subclasses and bare storages.
[[nodiscard]] std::optional<Node> convertTorchTensor(PickleTree& tree, const PickleObject& object);

/// Arrays and scalars.
[[nodiscard]] std::optional<Node> convertNumpyArray(PickleTree& tree, const PickleObject& object);
[[nodiscard]] bool isNumpyArray(const PickleObject& object);
/// Only a scalar that is a number.
[[nodiscard]] std::optional<Json> numpyScalarOf(PickleTree& tree, const PickleObject& object);

/// Every class of the tensordict package.
[[nodiscard]] std::optional<Node> convertTensorDict(PickleTree& tree, const PickleObject& object);

/// A torch.nn.Module or a scripted one. Its entries have the keys of its state_dict(), and its plain fields are
/// attributes.
[[nodiscard]] std::optional<Node> convertModule(PickleTree& tree, const PickleObject& object);

}  // namespace tdscope
