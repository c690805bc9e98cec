#pragma once
#include <optional>
#include <variant>

#include "core/vocabulary/selection.h"
#include "core/vocabulary/storage.h"

namespace tdscope {

struct StorageReport {
  Storage claimed;
  Observation observed;
  std::optional<Residency> residency;
};

/// Where the selected leaf's bytes are, with strips of `stretches` parts.
struct StorageRequest {
  using Answer = StorageReport;

  Selection selection;
  std::size_t stretches = 1;

  [[nodiscard]] bool isValid() const { return stretches >= 1 && stretches <= 4096; }
};

enum class Paging : std::uint8_t { Prefetch, Evict };

/// Brings every mapped leaf of the selection into the page cache, or drops it from there.
struct PagingRequest {
  using Answer = std::monostate;

  Selection selection;
  Paging paging = Paging::Prefetch;
};

}  // namespace tdscope
