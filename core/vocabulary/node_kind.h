#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/vocabulary/shape.h"

namespace tdscope {

enum class NodeKind : std::uint8_t { Dict, Stack, Tensor, Jagged, Value, Opaque, Damaged };

/// "dict", "stack", "tensor", ...
[[nodiscard]] std::string_view kindName(NodeKind kind);

/// How non-tensor data relates to its dict.
enum class DataRole : std::uint8_t {
  Shared,      ///< One value for the whole batch.
  PerRow,      ///< Nested lists, one item for each element of the batch.
  ClassField,  ///< A plain field of a tensorclass.
};

/// What a dict carries besides its entries.
struct DictTraits {
  Shape batchSize;
  std::optional<std::string> device;    ///< A label only: setting it, or inserting under it, moves nothing.
  std::optional<std::size_t> stackDim;  ///< Set for a lazy stack, whose entries are its members "0", "1", ...
  std::string className;                ///< Set for a tensorclass: "module.Name".
};

}  // namespace tdscope
