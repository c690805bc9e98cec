#pragma once
#include <optional>

#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/vocabulary/requests/ahead.h"
#include "core/vocabulary/requests/grid.h"
#include "core/vocabulary/requests/pictures.h"
#include "core/vocabulary/requests/record.h"

namespace tdscope {

// Stand-ins of some tens of kilobytes for answers that may take a second to cross a link. Each is empty if the answer
// itself is about as small.

[[nodiscard]] std::optional<GridAnswer> previewOf(const GridAnswer& answer);
[[nodiscard]] std::optional<ShadedGrid> previewOf(const ShadedGrid& shaded);
[[nodiscard]] std::optional<Picture> previewOf(const Picture& picture);
[[nodiscard]] std::optional<Record> previewOf(const Record& record);

// The handlers of AheadRequest.

[[nodiscard]] std::vector<Picture> picturesAhead(const Dataset& dataset, const AheadRequest<PictureRequest>& request,
                                                 const Job& job);
[[nodiscard]] std::vector<Record> recordsAhead(const Dataset& dataset, const AheadRequest<RecordRequest>& request,
                                               const Job& job);

}  // namespace tdscope
