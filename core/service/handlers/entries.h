#pragma once
#include "core/dict/dataset.h"
#include "core/vocabulary/requests/entries.h"

namespace tdscope {

// The handlers of requests/entries.h.

[[nodiscard]] Catalog listEntries(const Dataset& dataset, const CatalogRequest& request);
[[nodiscard]] Subject describeSelection(const Dataset& dataset, const DescribeRequest& request);
[[nodiscard]] Key findKey(const Dataset& dataset, const FindKeyRequest& request);
[[nodiscard]] std::string textOfEntry(const Dataset& dataset, const TextRequest& request);
[[nodiscard]] Json valuesOfLeaf(const Dataset& dataset, const ValuesRequest& request);
[[nodiscard]] std::string pythonOfEntry(const Dataset& dataset, const PythonRequest& request);
[[nodiscard]] std::string folderOfEntry(const Dataset& dataset, const FolderRequest& request);
[[nodiscard]] RawPreview previewRawLeaf(const Dataset& dataset, const RawPreviewRequest& request);

}  // namespace tdscope
