#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/serial/encoding.h"
#include "core/serial/json.h"
#include "core/vocabulary/tensors/shape.h"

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

/// What a file says about an entry, as a JSON object with at least one member; else null. They are never entries.
using Attributes = std::shared_ptr<const Json>;

[[nodiscard]] Attributes attributesFrom(Json::Object members);
/// The members of both; of two with one name, the later's.
[[nodiscard]] Attributes joinedAttributes(const Attributes& earlier, const Attributes& later);

/// What a dict carries besides its entries.
struct DictTraits {
  Shape batchSize;
  std::optional<std::string> device;    ///< A label only: setting it, or inserting under it, moves nothing.
  std::optional<std::size_t> stackDim;  ///< Set for a lazy stack, whose entries are its members "0", "1", ...
  std::string className;                ///< Set for a tensorclass: "module.Name".
  std::string objectClass;              ///< Set for any other pickled object, whose state the entries are.
  std::vector<std::string> names;       ///< None, or one for each batch dimension, which may be empty.
  Attributes attributes;

  [[nodiscard]] const std::string& shownClass() const { return className.empty() ? objectClass : className; }
  /// As Python lists them, with null for a dimension that has none.
  [[nodiscard]] Json namesAsJson() const;
};

template <>
struct Encoding<Attributes> {
  static void write(ArchiveWriter& writer, const Attributes& attributes);
  static void read(ArchiveReader& reader, Attributes& attributes);
};

}  // namespace tdscope
