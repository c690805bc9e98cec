#pragma once
#include "core/base/job.h"
#include "core/vocabulary/requests/files.h"

namespace tdscope {

// The handlers of requests/files.h.

[[nodiscard]] FolderListing browseFolder(const BrowseRequest& request, const Job& job);
[[nodiscard]] Staging makeStaging(const StagingRequest& request);
[[nodiscard]] std::vector<StagedFile> listStagedFiles(const StagedFilesRequest& request);
[[nodiscard]] std::string readStagedBytes(const StagedBytesRequest& request);

}  // namespace tdscope
