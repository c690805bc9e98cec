#pragma once
#include <optional>

#include "core/dict/dataset.h"
#include "core/serial/json.h"

namespace tdscope {

inline constexpr const char* kStorageMetadataFile = "storage_metadata.json";

/// What a TorchRL checkpoint says of its rows.
struct BufferCounters {
  std::int64_t length = 0;  ///< Counts steps, which are rows only in a buffer of one dimension.
  std::optional<std::int64_t> cursor;
  std::optional<std::int64_t> writeCount;
};

/// Gives the dataset its row model. TorchRL does not store how many dimensions a buffer has, so this infers it from the
/// counters or, failing that, guesses from a few rows. A pytree stores no batch size either, and gets the one that
/// fits.
void inferRows(Dataset& dataset, const BufferCounters& counters, bool isPytree);

/// The content of storage_metadata.json for a buffer whose length is known. It also holds the cursor if that is, which
/// TorchRL keeps elsewhere and ignores here, so that inferRows() gives `rows` back.
[[nodiscard]] Json storageMetadata(const Shape& batchSize, const RowModel& rows);

}  // namespace tdscope
