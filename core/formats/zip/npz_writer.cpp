#include "core/formats/zip/npz_writer.h"

#include <algorithm>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/dict/walk.h"
#include "core/formats/npy.h"
#include "core/formats/plain_array.h"
#include "core/formats/zip/tdz_writer.h"
#include "core/tensor/derived.h"

namespace tdscope {
namespace {

/// The header fills a whole number of elements of any dtype, so it can go before the values as more of them.
Tensor asNpyFile(const Tensor& values) {
  const std::string header = npyHeader(values.dtype(), values.shape());
  const Shape length{std::ssize(header) / itemBytes(values.dtype())};
  return concatenated({Tensor::copyOf(std::as_bytes(std::span(header)), values.dtype(), length), values},
                      values.dtype());
}

std::optional<Tensor> numbersIn(const Node& node) {
  if (const auto* tensor = node.as<Tensor>()) return *tensor;
  const auto array = node.as<Value>() != nullptr ? PlainArray::of(*node.as<Value>()->json) : std::nullopt;
  return array ? array->numbers : std::nullopt;
}

}  // namespace

std::vector<Unshown> writeNpz(const TensorDict& dict, const std::string& path, const Job& job) {
  std::vector<Unshown> lost;
  LaidOutFolder members;
  forEachNode(dict, {}, [&](const Key& key, const Node& node) {
    node.throwIfDamaged();
    if (node.attributes()) lost.push_back({key, "attributes"});
    if (node.as<TensorDict>() != nullptr) return;
    const auto values = numbersIn(node);
    if (!values || !std::ranges::all_of(key, isEntryName))
      return lost.push_back({key, "entries that are no arrays of numbers, or have odd names", "", true});
    const DType dtype = nearestNumpyType(values->dtype());
    if (dtype != values->dtype())
      lost.push_back({key, "dtypes that NumPy lacks", std::string(dtypeName(values->dtype()))});
    members.files.push_back({join(key, "/") + ".npy", asNpyFile(castLazily(*values, dtype))});
  });
  writeTdz({{members}}, path, job);
  return lost;
}

}  // namespace tdscope
