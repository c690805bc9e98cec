#pragma once
#include <optional>

#include "core/base/function_ref.h"
#include "core/base/json.h"
#include "core/formats/pickle/pickle.h"
#include "core/vocabulary/shape.h"

namespace tdscope {

// Pickled objects that are plain data, as JSON. Each is empty for anything else, and may throw Error.

/// Told of the bytes that each piece takes, since a small pickle can unfold into any amount. It may throw.
using Weigh = FunctionRef<void(std::int64_t)>;

/// A number, a string, None, a torch.Size or a torch.device.
[[nodiscard]] std::optional<Json> plainValue(const PickleObject& object);
/// Those, and lists, tuples and dicts of them whose keys are strings.
[[nodiscard]] std::optional<Json> nestedValue(const PickleObject& object, Weigh weigh, std::size_t depth = 0);
/// A NonTensorData or a stack of them, as nested lists with an item for each element of its batch.
[[nodiscard]] std::optional<Json> valuesByRow(const PickleObject& object, Weigh weigh, std::size_t depth = 0);

[[nodiscard]] bool isPlainDict(const PickleObject& object);
/// The attributes that an object was pickled with; null if it has none.
[[nodiscard]] const PickleObject* attributesOf(const PickleObject& object);
/// What a NonTensorData or a MetaData holds; null for any other object.
[[nodiscard]] const PickleObject* nonTensorDataOf(const PickleObject& object);
/// The batch size of such an object.
[[nodiscard]] Shape nonTensorBatchSize(const PickleObject& object);

}  // namespace tdscope
