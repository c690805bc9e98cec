#pragma once
#include <optional>

#include "core/formats/pickle/pickle.h"
#include "core/serial/json.h"
#include "core/vocabulary/tensors/shape.h"

namespace tdscope {

// What pickled objects of Python's own kinds mean. All may throw Error.

/// A number, a string or None; as text, a class or a dtype, a torch.device, a path or a date; or a torch.Size. Empty
/// for anything else.
[[nodiscard]] std::optional<Json> plainValue(const PickleObject& object);
/// What a key of a dict is called in the tree.
[[nodiscard]] std::string keyName(const PickleObject& key);
/// A pickled torch.Size, tuple or list of sizes.
[[nodiscard]] Shape pickledShape(const PickleObject& object);

[[nodiscard]] bool isPlainDict(const PickleObject& object);
/// What has the items of a list, tuple, set or deque; null for any other object.
[[nodiscard]] const PickleObject* sequenceOf(const PickleObject& object);
/// The attributes that an object was pickled with; null if it has none.
[[nodiscard]] const PickleObject* attributesOf(const PickleObject& object);
/// One of them; null if either is.
[[nodiscard]] const PickleObject* attributeOf(const PickleObject* object, std::string_view name);
/// The same, but one that is missing is an Error.
[[nodiscard]] const PickleObject& requiredAttribute(const PickleObject& object, std::string_view name);

}  // namespace tdscope
