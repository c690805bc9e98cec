#pragma once
#include <memory>

#include "core/tensor/sources/mapped_file.h"

namespace tdscope {

enum class Sharing : std::uint8_t { SharedReadOnly, CopyOnWrite };

/// A mapping of part of a file for another library or a device. It is in no pool, and holds no descriptor. `bytes`
/// begin at a page. Throws Error.
[[nodiscard]] std::shared_ptr<std::byte> mapPages(const MappedFile& file, Range bytes, Sharing sharing);

/// How many more there is room for. The kernel allows 65,530 mappings by default, and the program needs some too.
[[nodiscard]] std::int64_t spareMappings();

}  // namespace tdscope
