// A file as NumPy's savez writes it, with nested keys joined by slashes.

#include <algorithm>
#include <climits>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/formats/arrays/plain_array.h"
#include "core/formats/fitting.h"
#include "core/formats/memmap/tdz_writer.h"
#include "core/formats/numpy/npy.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {
namespace {

/// The header fills a whole number of elements of any dtype, so it can go before the values as more of them.
Tensor asNpyFile(const NumpyArray& array) {
  const std::string header = npyHeader(array.code, array.shape);
  const DType dtype = array.values.dtype();
  const Shape length{std::ssize(header) / itemBytes(dtype)};
  return concatenated({Tensor::copyOf(std::as_bytes(std::span(header)), dtype, length), array.values}, dtype);
}

/// Zip readers take a backslash for a slash.
bool isNpzName(const std::string& name) {
  return std::ranges::all_of(split(name, '/'), isEntryName) && name.find('\\') == std::string::npos && isUtf8(name) &&
         name.size() <= NAME_MAX;
}

Fitted fitNpz(const Content& content) {
  Fitted fitted{.loading = "import numpy\ndata = numpy.load(path)\n"};
  Losses& losses = fitted.caveats.losses;
  const TensorDict groups = asPlainGroups(content.dict, {".npz", isNpzName, asPlainArray}, losses);
  if (!groups.batchSize().empty())
    losses.push_back({{}, LossKind::Form, "batch sizes", formatShape(groups.batchSize())});
  LaidOutFolder members;
  forEachNode(groups, {}, [&](const Key& key, const Node& node) {
    if (node.attributes()) losses.push_back({key, LossKind::Form, "attributes"});
    if (const auto* dict = node.as<TensorDict>()) {
      if (dict->entries().empty()) losses.push_back({key, LossKind::Form, "empty dicts"});
      return;
    }
    const std::string name = join(key, "/");
    if (!fitted.dict.adopt(name, node))
      throw Error(ErrorKind::Refused, "joined by slashes, this key is the same as another", {}, formatKey(key));
    members.files.push_back({name + ".npy", asNpyFile(NumpyArray::of(node))});
  });
  if (members.files.empty()) throw Error(ErrorKind::Refused, "there is no entry that a .npz file can hold");
  fitted.write = [layout = MemmapLayout{{members}}](const std::string& path, const Job& job) {
    writeTdz(layout, path, job);
  };
  return fitted;
}

}  // namespace

const Writer kNpzWriter{{"NumPy archive", {".npz"}}, fitNpz};

}  // namespace tdscope
