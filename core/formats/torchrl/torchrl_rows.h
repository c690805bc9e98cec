#pragma once
#include <cstdint>
#include <optional>

#include "core/base/json.h"
#include "core/dict/dataset.h"

namespace tdscope {

inline constexpr const char* kStorageMetadataFile = "storage_metadata.json";

/// What a TorchRL checkpoint says of its rows.
struct BufferCounters {
  std::int64_t length = 0;  ///< Counts steps, which are rows only in a buffer of one dimension.
  std::optional<std::int64_t> cursor;
  std::optional<std::int64_t> writeCount;
};

/// TorchRL does not store how many dimensions a buffer has, so this infers it from the counters.
[[nodiscard]] RowModel inferRowModel(const Shape& batchSize, const BufferCounters& counters);

/// The content of storage_metadata.json for a buffer whose filled rows are known. It also holds the cursor, which
/// TorchRL keeps elsewhere and ignores here, so that inferRowModel() gives `rows` back.
[[nodiscard]] Json storageMetadata(const Shape& batchSize, const RowModel& rows);

}  // namespace tdscope
