#include "core/service/handlers/entries.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/actions/equivalents.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/dict/cataloguing.h"
#include "core/dict/node_text.h"
#include "core/dict/typed_key.h"
#include "core/formats/memmap/raw_folder.h"
#include "core/tensor/reading/load_scalar.h"
#include "core/tensor/reading/region_reader.h"
#include "core/views/subject.h"

namespace tdscope {
namespace {

Json nestedValues(const Tensor& tensor, std::size_t dimension, const std::byte*& next) {
  if (dimension == tensor.rank())
    return toJson(loadScalar(tensor.dtype(), std::exchange(next, next + itemBytes(tensor.dtype()))));
  Json::Array items;
  items.reserve(static_cast<std::size_t>(tensor.size(dimension)));
  for (std::int64_t i = 0; i < tensor.size(dimension); ++i) items.push_back(nestedValues(tensor, dimension + 1, next));
  return items;
}

}  // namespace

Catalog listEntries(const Dataset& dataset, const CatalogRequest& request) {
  return catalogOf(resolve(dataset, request.selection), request.options);
}

Subject describeSelection(const Dataset& dataset, const DescribeRequest& request) {
  return describeWithPictures(dataset, request.selection);
}

Key findKey(const Dataset& dataset, const FindKeyRequest& request) {
  return findTypedKey(dataset.root.at(request.under), request.text);
}

std::string textOfEntry(const Dataset& dataset, const TextRequest& request) {
  return fullText(resolve(dataset, request.selection));
}

Json valuesOfLeaf(const Dataset& dataset, const ValuesRequest& request) {
  const Tensor values = resolveValues(dataset, request.selection);
  Shape lists = values.shape();
  std::ranges::replace(lists, 0, 1);  // an empty tensor can still be a great many empty lists
  if (elementCount(lists) > kMostJsonValues) {
    throw Error(ErrorKind::Refused,
                fmt::format("shape {} is past the limit of {} values for JSON; narrow it with --index, or use export",
                            formatShape(values.shape()), formatCount(kMostJsonValues)));
  }
  const std::vector<std::byte> bytes = readAll(values);
  const std::byte* next = bytes.data();
  const Node node = resolve(dataset, request.selection);
  const auto* jagged = node.as<Jagged>();
  if (jagged == nullptr) return nestedValues(values, 0, next);
  Json::Array components;
  for (std::int64_t i = 0; i < jagged->count(); ++i) components.push_back(nestedValues(jagged->component(i), 0, next));
  return components;
}

std::string pythonOfEntry(const Dataset& dataset, const PythonRequest& request) {
  return pythonLoading(dataset, request.selection);
}

std::string folderOfEntry(const Dataset& dataset, const FolderRequest& request) {
  const Tensor* values = dataset.root.at(request.key).values();
  const std::string file = values != nullptr ? values->storage().file : "";
  const std::string path = file.empty() ? dataset.path : file;
  const auto status = fileStatus(path);
  if (!status) return {};
  return status->type == FileType::Folder ? path : parentPath(path);
}

RawPreview previewRawLeaf(const Dataset& dataset, const RawPreviewRequest& request) {
  const SourcePtr file = resolveValues(dataset, {request.key, "", kWholeCapacity}).source();
  const Tensor values = readAs(file, request.form);
  return {values.shape(), values.byteSize(), file->byteSize()};
}

}  // namespace tdscope
