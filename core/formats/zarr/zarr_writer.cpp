// Zarr 3 as tensordict's to_zarr() writes it, and Zarr 2 for the programs that read no other.

#include <algorithm>
#include <climits>

#include "core/base/text.h"
#include "core/dict/key_shapes.h"
#include "core/formats/arrays/plain_array.h"
#include "core/formats/fitting.h"
#include "core/formats/memmap/memmap_writer.h"
#include "core/formats/zarr/zarr_array.h"
#include "core/io/file_tree.h"

namespace tdscope {
namespace {

bool isZarrName(const std::string& name) {
  // zarr-python reads a backslash as a slash.
  return name.find_first_not_of('.') != std::string::npos &&
         name.find_first_of(std::string_view("/\\\0", 3)) == std::string::npos && name != kZarrMetadataFile &&
         name != ".zarray" && name != ".zgroup" && name != ".zattrs" && name.size() <= NAME_MAX && isUtf8(name);
}

std::optional<Node> fitZarrEntry(const Node& node, const Key& key, Losses& losses) {
  if (const auto* tensor = node.as<Tensor>()) return inNumpyType(*tensor, key, losses);
  const auto* value = node.as<Value>();
  if (value == nullptr) return std::nullopt;
  if (value->role == DataRole::PerRow)
    losses.push_back({key, LossKind::Form, "the rows of non-tensor data, which Python loads as one list"});
  return node;
}

Json zeroOf(DType dtype) {
  if (isComplex(dtype)) return Json::Array{0.0, 0.0};
  return isFloating(dtype) ? Json(0.0) : (dtype == DType::Bool ? Json(false) : Json(0));
}

Json::Object attributeMembers(const Node& node) {
  return node.attributes() ? *node.attributes()->as<Json::Object>() : Json::Object();
}

Json named(const char* name, Json::Object configuration) {
  return Json::Object{{"name", name}, {"configuration", std::move(configuration)}};
}

/// As one plain chunk, which is mapped when it is opened.
void addZarrArray(MemmapLayout& layout, const std::string& path, const Tensor& values, Json::Object attributes) {
  const DType dtype = values.dtype();
  Shape chunk = values.shape();
  std::ranges::replace(chunk, 0, 1);
  Json::Object metadata{{"zarr_format", 3},
                        {"node_type", "array"},
                        {"shape", values.shape()},
                        {"data_type", dtypeName(dtype)},
                        {"chunk_grid", named("regular", {{"chunk_shape", chunk}})},
                        {"chunk_key_encoding", named("default", {{"separator", "."}})},
                        {"fill_value", zeroOf(dtype)},
                        {"codecs", Json::Array{named("bytes", {{"endian", "little"}})}}};
  const auto names = std::ranges::find(attributes, "dimension_names", &Json::Member::first);
  if (names != attributes.end() && names->second.as<Json::Array>() != nullptr &&
      names->second.as<Json::Array>()->size() == values.rank()) {
    metadata.push_back(*names);
    attributes.erase(names);
  }
  metadata.emplace_back("attributes", std::move(attributes));
  LaidOutFolder folder{path, {{kZarrMetadataFile, tensorOfJson(metadata), true}}};
  if (values.elementCount() > 0)
    folder.files.push_back({ZarrArray{.keyPrefix = "c"}.keyOf(Shape(values.rank())), values});
  layout.folders.push_back(std::move(folder));
}

void addZarrGroup(MemmapLayout& layout, const std::string& path, const TensorDict& dict) {
  Json batch = Json::Object{{"batch_size", dict.batchSize()}, {"version", 1}};
  if (!dict.traits().names.empty()) batch.add("names", dict.traits().namesAsJson());
  Json::Object attributes = attributeMembers(dict);
  attributes.emplace_back(kZarrBatchAttribute, std::move(batch));
  const Json metadata = Json::Object{{"zarr_format", 3}, {"node_type", "group"}, {"attributes", std::move(attributes)}};
  layout.folders.push_back({path, {{kZarrMetadataFile, tensorOfJson(metadata), true}}});
  for (const auto& [name, node] : dict.entries()) {
    if (const auto* inner = node.as<TensorDict>()) {
      addZarrGroup(layout, joinPath(path, name), *inner);
    } else if (const auto* value = node.as<Value>()) {
      Json encoding = Json::Object{{"encoding", "json"}};
      if (value->role == DataRole::PerRow) encoding.add("per_row", true);  // ours, which tensordict ignores
      Json::Object own = attributeMembers(node);
      own.emplace_back(kZarrDataAttribute, std::move(encoding));
      addZarrArray(layout, joinPath(path, name), tensorOfJson(*value->json), std::move(own));
    } else {
      addZarrArray(layout, joinPath(path, name), *node.values(), attributeMembers(node));
    }
  }
}

LaidOutFolder zarr2Folder(const std::string& path, const char* metadataFile, const Json& metadata, const Node& node) {
  LaidOutFolder folder{path, {{metadataFile, tensorOfJson(metadata), true}}};
  if (node.attributes()) folder.files.push_back({".zattrs", tensorOfJson(*node.attributes()), true});
  return folder;
}

/// In chunks of whole rows. Its readers take a few rows at a time, and read all of each chunk that they touch.
LaidOutFolder zarr2Array(const std::string& path, const Node& node) {
  constexpr std::int64_t kChunkBytes = 2 * kMiB;
  constexpr std::int64_t kMostChunks = 65536;
  const auto [code, shape, values] = NumpyArray::of(node);
  Shape chunk = shape;
  std::ranges::replace(chunk, 0, 1);
  const bool hasRows = !shape.empty() && values.elementCount() > 0;
  if (hasRows) {
    const std::int64_t rows = std::max(kChunkBytes / (values.byteSize() / shape[0]), ceilDiv(shape[0], kMostChunks));
    chunk[0] = std::min(rows, shape[0]);
  }
  const Json metadata = Json::Object{{"zarr_format", 2},
                                     {"shape", shape},
                                     {"chunks", chunk},
                                     {"dtype", code},
                                     {"fill_value", node.as<Tensor>() != nullptr ? zeroOf(values.dtype()) : Json("")},
                                     {"order", "C"},
                                     {"compressor", Json()},
                                     {"filters", Json()}};
  LaidOutFolder folder = zarr2Folder(path, ".zarray", metadata, node);
  if (shape.empty()) folder.files.push_back({"0", values});
  for (Shape cell(shape.size()); hasRows && cell[0] * chunk[0] < shape[0]; ++cell[0]) {
    const Tensor rows = values[{Slice{cell[0] * chunk[0], (cell[0] + 1) * chunk[0]}}];
    folder.files.push_back({.name = ZarrArray().keyOf(cell),
                            .content = rows,
                            .paddingBytes = (chunk[0] - rows.size(0)) * (values.byteSize() / shape[0])});
  }
  return folder;
}

void writeAsFolder(Fitted& fitted, MemmapLayout layout) {
  fitted.write = [files = std::move(layout)](const std::string& path, const Job& job) {
    writeMemmapFolder(files, path, LeafContent::Output, job);
  };
  fitted.loading = "import zarr\ndata = zarr.open(path, mode='r')\n";
}

Fitted fitZarr3(const Content& content) {
  Fitted fitted;
  Losses& losses = fitted.caveats.losses;
  fitted.dict = asPlainGroups(groupDottedNames(content.dict, '/'), {"Zarr", isZarrName, fitZarrEntry}, losses);
  if (fitted.dict.batchSize() != content.dict.batchSize())
    losses.push_back({{}, LossKind::Form, "batch sizes", formatShape(content.dict.batchSize())});
  noteBytesInText(fitted.dict, losses);
  MemmapLayout layout;
  addZarrGroup(layout, "", fitted.dict);
  writeAsFolder(fitted, std::move(layout));
  return fitted;
}

Fitted fitZarr2(const Content& content) {
  Fitted fitted;
  Losses& losses = fitted.caveats.losses;
  fitted.dict = asPlainGroups(groupDottedNames(content.dict, '/'), {"Zarr", isZarrName, asPlainArray}, losses);
  noteBatchSize(content.dict, losses);
  MemmapLayout layout;
  forEachNode(fitted.dict, {}, [&](const Key& key, const Node& node) {
    const std::string path = join(key, "/");
    if (node.attributes()) noteBytesInText(TensorDict(DictTraits{.attributes = node.attributes()}), losses);
    layout.folders.push_back(node.as<TensorDict>() != nullptr
                                 ? zarr2Folder(path, ".zgroup", Json::Object{{"zarr_format", 2}}, node)
                                 : zarr2Array(path, node));
    if (std::ranges::count(layout.folders.back().files, false, &LaidOutFile::isMetadata) > 1)
      fitted.streamed.insert(key);
  });
  writeAsFolder(fitted, std::move(layout));
  return fitted;
}

}  // namespace

const Writer kZarrWriter{{"Zarr store", {".zarr"}, OutputKind::Folder}, fitZarr3};
const Writer kZarr2Writer{{"Zarr 2 store", {".zarr"}, OutputKind::Folder}, fitZarr2};

}  // namespace tdscope
