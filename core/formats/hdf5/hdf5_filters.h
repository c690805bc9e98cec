#pragma once
#include <optional>

#include "core/formats/hdf5/hdf5_library.h"
#include "core/io/codecs/chunk_codecs.h"

namespace tdscope {

// The filters of a chunked dataset, given its creation properties. Call with the lock held.

/// Empty unless all can be undone without the library, and so outside its lock.
[[nodiscard]] std::optional<std::vector<ChunkCodec>> codecsOfFilters(hid_t creation);

/// Gives the library those of our codecs that it needs and lacks. Returns the first filter that nobody can undo, as
/// "bitshuffle (32008)".
[[nodiscard]] std::optional<std::string> provideFilters(hid_t creation);

}  // namespace tdscope
