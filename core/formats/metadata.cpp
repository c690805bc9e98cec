#include "core/formats/metadata.h"

#include <fmt/core.h>

#include "core/base/file.h"
#include "core/tensor/source_views.h"

namespace tdscope {

Shape shapeFromJson(const Json* json, std::string_view what) {
  if (json == nullptr) throw Error(ErrorKind::Format, fmt::format("the {} is missing", what));
  const auto malformed = [&] {
    constexpr std::size_t kLongestQuote = 80;
    return Error(ErrorKind::Format, fmt::format("the {} should be a list of 64-bit sizes, not {}", what,
                                                json->dump().substr(0, kLongestQuote)));
  };
  const auto* sizes = json->as<Json::Array>();
  if (sizes == nullptr) throw malformed();
  Shape shape;
  shape.reserve(sizes->size());
  for (const Json& item : *sizes) {
    const auto* size = item.as<std::int64_t>();
    if (size == nullptr) throw malformed();
    shape.push_back(*size);
  }
  (void)elementCount(shape);
  return shape;
}

void checkNesting(std::size_t depth) {
  if (depth > kMaxNesting)
    throw Error(ErrorKind::Refused, fmt::format("is nested deeper than the limit of {}", kMaxNesting));
}

TensorDict stackOfSoundMembers(std::vector<Node> members, std::int64_t stackDim, const std::string& file) {
  if (stackDim < 0) throw Error(ErrorKind::Format, "stack_dim is negative");
  std::optional<Shape> batchSize;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const auto* dict = members[i].as<TensorDict>();
    if (dict != nullptr && !batchSize) batchSize = dict->batchSize();
    if (members[i].as<Damaged>() == nullptr && (dict == nullptr || dict->batchSize() != batchSize)) {
      members[i] =
          Damaged{fmt::format("{}: member {} is not a dict of the same batch size as the stack's others", file, i)};
    }
  }
  return TensorDict::lazyStack(std::move(members), static_cast<std::size_t>(stackDim));
}

Tensor tensorAt(const SourcePtr& source, std::int64_t byteOffset, DType dtype, const Shape& shape) {
  return {sliceSource(source, byteOffset, checkedByteSize(shape, itemBytes(dtype))), dtype, shape};
}

TensorDict dictAround(Node node, const std::string& file) {
  const std::string name = fileName(file);
  TensorDict dict;
  dict.adopt(name.substr(0, name.rfind('.')), std::move(node));
  return dict;
}

}  // namespace tdscope
