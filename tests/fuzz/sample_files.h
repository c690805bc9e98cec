#pragma once
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "core/tensor/sources/source.h"
#include "core/vocabulary/tensors/shape.h"

namespace tdscope::test {

// Files of other programs' formats, built byte by byte with none of the product's writers.

using NamedFiles = std::vector<std::pair<std::string, std::string>>;
enum class Packing : std::uint8_t { Stored = 0, Deflate = 8, Bzip2 = 12, Lzma = 14 };

/// A plain 32-bit zip, with unaligned members.
[[nodiscard]] std::string zipOf(const NamedFiles& files, Packing packing = Packing::Stored);
[[nodiscard]] std::string npyOf(const std::string& header, const std::string& data);
[[nodiscard]] std::string safetensorsOf(const std::string& header, const std::string& data);
[[nodiscard]] std::string consolidatedOf(const std::string& data, const std::string& json);
/// The bytes of 0, 1, 2, ... as little-endian int32.
[[nodiscard]] std::string countingInts(std::int32_t count);
[[nodiscard]] SourcePtr sourceOf(std::string_view bytes);

/// Each of these gives the opcodes that leave one object on a pickle's stack.
namespace pickled {
[[nodiscard]] std::string text(const std::string& value);
[[nodiscard]] std::string integer(std::int64_t value);
[[nodiscard]] std::string name(const std::string& module, const std::string& attribute);
[[nodiscard]] std::string tuple(const std::vector<std::string>& items);
[[nodiscard]] std::string list(const std::vector<std::string>& items);
[[nodiscard]] std::string dict(const NamedFiles& entries);
[[nodiscard]] std::string call(const std::string& callee, const std::vector<std::string>& arguments);
[[nodiscard]] std::string size(const Shape& shape);
/// Of int32, in the storage "0".
[[nodiscard]] std::string tensor(std::int64_t offset, const Shape& shape, const Shape& strides);
[[nodiscard]] std::string tensorDict(const NamedFiles& entries, const Shape& batchSize);
[[nodiscard]] std::string whole(const std::string& object);
}  // namespace pickled

/// A torch.save file of the object, whose storage "0" is countingInts(24).
[[nodiscard]] std::string torchFileOf(const std::string& object);

}  // namespace tdscope::test
