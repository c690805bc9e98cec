#include "core/formats/zarr/zarr_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <climits>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/dict/stacked_views.h"
#include "core/formats/file_tree.h"
#include "core/formats/zarr/zarr_array.h"
#include "core/tensor/derived.h"

namespace tdscope {
namespace {

class ZarrFitter {
 public:
  ZarrFitter(std::vector<std::string>& omissions, std::vector<Unshown>& changes)
      : m_omissions(omissions), m_changes(changes) {}

  TensorDict fit(const TensorDict& dict, const Key& key) {
    DictTraits traits = dict.traits();
    const bool isStackedDensely = dict.isStack() && stacksWhole(dict);
    if (dict.isStack()) {
      m_changes.push_back({key, isStackedDensely ? "lazy stacks, which become dense"
                                                 : "lazy stacks, whose members go by their numbers"});
      if (!isStackedDensely) traits.batchSize = leadingSizes(traits.batchSize, *traits.stackDim);
    }
    traits.stackDim.reset();
    traits.className.clear();
    TensorDict fitting(std::move(traits));
    for (const auto& [name, node] : isStackedDensely ? dict.stackedViews() : dict.entries()) {
      const Key here = childKey(key, name);
      const auto fitted = fitEntry(node, here);
      if (fitted && fitted->fitsBatch(fitting.batchSize())) {
        fitting.adopt(name, node.holding(*fitted));
      } else {
        m_omissions.push_back(fmt::format("{} ({}) is left out because {}.", formatKey(here), kindName(node.kind()),
                                          fitted ? "it lacks its dict's batch dimensions" : "Zarr cannot hold it"));
      }
    }
    return fitting;
  }

 private:
  std::optional<Node> fitEntry(const Node& node, const Key& key) {
    if (const auto* dict = node.as<TensorDict>()) return fit(*dict, key);
    if (const auto* value = node.as<Value>()) {
      if (value->role == DataRole::PerRow)
        m_changes.push_back({key, "the rows of non-tensor data, which Python loads as one list"});
      return node;
    }
    const auto* tensor = node.as<Tensor>();
    if (tensor == nullptr) return std::nullopt;
    const DType dtype = nearestNumpyType(tensor->dtype());
    if (dtype != tensor->dtype())
      m_changes.push_back({key, "dtypes that NumPy lacks, which are widened",
                           fmt::format("{} to {}", dtypeName(tensor->dtype()), dtypeName(dtype))});
    return castLazily(*tensor, dtype);
  }

  std::vector<std::string>& m_omissions;
  std::vector<Unshown>& m_changes;
};

Tensor bytesOfJson(const Json& json) {
  const std::string text = json.dump(Json::NonFinite::AsPython);
  return Tensor::copyOf(std::as_bytes(std::span(text)), DType::UInt8, {std::ssize(text)});
}

Json::Object attributeMembers(const Node& node) {
  return node.attributes() ? *node.attributes()->as<Json::Object>() : Json::Object();
}

Json named(const char* name, Json::Object configuration) {
  return Json::Object{{"name", name}, {"configuration", std::move(configuration)}};
}

void addZarrArray(MemmapLayout& layout, const std::string& path, const Tensor& values, Json::Object attributes) {
  const DType dtype = values.dtype();
  Shape chunk = values.shape();
  std::ranges::replace(chunk, 0, 1);
  const Json zero = isFloating(dtype) ? Json(0.0) : (dtype == DType::Bool ? Json(false) : Json(0));
  Json::Object metadata{{"zarr_format", 3},
                        {"node_type", "array"},
                        {"shape", values.shape()},
                        {"data_type", dtypeName(dtype)},
                        {"chunk_grid", named("regular", {{"chunk_shape", chunk}})},
                        {"chunk_key_encoding", named("default", {{"separator", "."}})},
                        {"fill_value", isComplex(dtype) ? Json(Json::Array{0.0, 0.0}) : zero},
                        {"codecs", Json::Array{named("bytes", {{"endian", "little"}})}}};
  const auto names = std::ranges::find(attributes, "dimension_names", &Json::Member::first);
  if (names != attributes.end() && names->second.as<Json::Array>() != nullptr &&
      names->second.as<Json::Array>()->size() == values.rank()) {
    metadata.push_back(*names);
    attributes.erase(names);
  }
  metadata.emplace_back("attributes", std::move(attributes));
  LaidOutFolder folder{path, {{kZarrMetadataFile, bytesOfJson(metadata), true}}};
  if (values.elementCount() > 0)
    folder.files.push_back({ZarrArray{.keyPrefix = "c"}.keyOf(Shape(values.rank())), values});
  layout.folders.push_back(std::move(folder));
}

void checkZarrName(const Key& key) {
  const std::string& name = key.back();
  // zarr-python reads a backslash as a slash.
  if (name.find_first_not_of('.') != std::string::npos &&
      name.find_first_of(std::string_view("/\\\0", 3)) == std::string::npos && name != kZarrMetadataFile &&
      name.size() <= NAME_MAX && isUtf8(name))
    return;
  throw Error(ErrorKind::Refused, "Zarr cannot have an entry of this name; leave it out", {}, formatKey(key));
}

void addZarrGroup(MemmapLayout& layout, const std::string& path, const TensorDict& dict, const Key& key) {
  Json batch = Json::Object{{"batch_size", dict.batchSize()}, {"version", 1}};
  if (!dict.traits().names.empty()) batch.add("names", dict.traits().namesAsJson());
  Json::Object attributes = attributeMembers(dict);
  attributes.emplace_back(kZarrBatchAttribute, std::move(batch));
  const Json metadata = Json::Object{{"zarr_format", 3}, {"node_type", "group"}, {"attributes", std::move(attributes)}};
  layout.folders.push_back({path, {{kZarrMetadataFile, bytesOfJson(metadata), true}}});
  for (const auto& [name, node] : dict.entries()) {
    checkZarrName(childKey(key, name));
    if (const auto* inner = node.as<TensorDict>()) {
      addZarrGroup(layout, joinPath(path, name), *inner, childKey(key, name));
    } else if (const auto* value = node.as<Value>()) {
      Json encoding = Json::Object{{"encoding", "json"}};
      if (value->role == DataRole::PerRow) encoding.add("per_row", true);  // ours, which tensordict ignores
      Json::Object own = attributeMembers(node);
      own.emplace_back(kZarrDataAttribute, std::move(encoding));
      addZarrArray(layout, joinPath(path, name), bytesOfJson(*value->json), std::move(own));
    } else {
      addZarrArray(layout, joinPath(path, name), *node.values(), attributeMembers(node));
    }
  }
}

}  // namespace

TensorDict fitToZarr(const TensorDict& dict, std::vector<std::string>& omissions, std::vector<Unshown>& changes) {
  return ZarrFitter(omissions, changes).fit(dict, {});
}

MemmapLayout layOutZarr(const TensorDict& dict) {
  MemmapLayout layout;
  addZarrGroup(layout, "", dict, {});
  return layout;
}

}  // namespace tdscope
