#pragma once
#include "core/dict/dataset.h"
#include "core/vocabulary/requests/storage.h"

namespace tdscope {

// These block, and throw Error and Cancelled.

[[nodiscard]] StorageReport queryStorage(const Dataset& dataset, const StorageRequest& request, const Job& job);
std::monostate changePaging(const Dataset& dataset, const PagingRequest& request, const Job& job);

}  // namespace tdscope
