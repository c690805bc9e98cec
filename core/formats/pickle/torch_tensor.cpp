#include "core/formats/pickle/torch_tensor.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/tensor/source_views.h"

namespace tdscope {
namespace {

DType storageDType(const std::string& className) {
  static const std::map<std::string, DType> kStorages{{"Bool", DType::Bool},
                                                      {"Byte", DType::UInt8},
                                                      {"Char", DType::Int8},
                                                      {"Short", DType::Int16},
                                                      {"Int", DType::Int32},
                                                      {"Long", DType::Int64},
                                                      {"Half", DType::Float16},
                                                      {"BFloat16", DType::BFloat16},
                                                      {"Float", DType::Float32},
                                                      {"Double", DType::Float64},
                                                      {"ComplexFloat", DType::Complex64},
                                                      {"ComplexDouble", DType::Complex128}};
  for (const auto& [name, dtype] : kStorages) {
    if (className.ends_with("." + name + "Storage")) return dtype;
  }
  throw Error(ErrorKind::Format, "unknown storage type '" + className + "'");
}

/// The offset and strides count elements. Every product is checked against the storage before it is formed.
Layout stridedLayout(std::int64_t offset, const Shape& shape, const PickleObject& strides, std::int64_t itemSize,
                     std::int64_t storageBytes) {
  if (checkedByteSize(shape, itemSize) == 0) return Layout::contiguous(shape, itemSize);
  const auto outside = [&] {
    return Error(ErrorKind::Format, fmt::format("a tensor of shape {} reaches outside its storage of {} bytes",
                                                formatShape(shape), storageBytes));
  };
  std::int64_t room = storageBytes / itemSize - 1;
  if (offset < 0 || offset > room) throw outside();
  room -= offset;
  Layout layout{offset * itemSize, {}};
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const std::int64_t stride = shape[i] == 1 ? 0 : strides.at(i).toInteger();
    if (stride < 0 || (stride > 0 && shape[i] - 1 > room / stride)) throw outside();
    room -= (shape[i] - 1) * stride;
    layout.axes.push_back({shape[i], stride * itemSize, nullptr});
  }
  return layout;
}

}  // namespace

Shape pickledShape(const PickleObject& object) {
  const PickleObject& sizes = object.calledName() == "torch.Size" ? object.at(0) : object;
  if ((sizes.kind != PickleObject::Kind::Tuple && sizes.kind != PickleObject::Kind::List) || sizes.count() > kMaxRank) {
    throw Error(ErrorKind::Format, "the pickle has a " + sizes.className() + " where a shape belongs");
  }
  Shape shape;
  for (const PickleObject* size : sizes.items) shape.push_back(size->toInteger());
  (void)elementCount(shape);
  return shape;
}

TorchTensors::TorchTensors(const FileTree& archive)
    : m_archive(archive), m_bigEndian(archive.has("byteorder") && archive.read("byteorder") == "big") {}

std::optional<Tensor> TorchTensors::rebuild(const PickleObject& object) {
  // A parameter wraps a tensor, and a subclass wraps the call that makes one.
  const PickleObject& inner =
      object.calledName().starts_with("torch._utils._rebuild_parameter") ? object.at(0) : object;
  const bool isSubclass = inner.calledName().starts_with("torch._tensor._rebuild_from_type");
  const std::string_view maker = isSubclass ? std::string_view(inner.at(0).text) : inner.calledName();
  if (!maker.starts_with("torch._utils._rebuild_tensor")) return std::nullopt;
  const PickleObject& arguments = isSubclass ? inner.at(2) : inner;
  // A last argument with entries marks the values as conjugated or negated, so the stored ones are not the tensor's.
  constexpr std::size_t kPlainArguments = 6;
  if (arguments.count() > kPlainArguments && !arguments.at(arguments.count() - 1).entries.empty()) return std::nullopt;
  return rebuildFrom(arguments, maker.ends_with("_v3"));
}

Tensor TorchTensors::rebuildFrom(const PickleObject& arguments, bool statesDType) {
  constexpr std::size_t kDTypeArgument = 6;
  const PickleObject& id = arguments.at(0).at(0);  // ("storage", type, key, device, size)
  const DType dtype = statesDType ? parseDType(arguments.at(kDTypeArgument).text) : storageDType(id.at(1).text);
  const std::string path = "data/" + id.at(2).text;
  SourcePtr& storage = m_storages[path];
  if (!storage) storage = m_archive.open(path);
  try {
    Layout layout = stridedLayout(arguments.at(1).toInteger(), pickledShape(arguments.at(2)), arguments.at(3),
                                  itemBytes(dtype), storage->byteSize());
    return {m_bigEndian ? byteSwapped(storage, dtype) : storage, dtype, std::move(layout)};
  } catch (const Error& error) {
    throw error.inFile(m_archive.describe(path));
  }
}

}  // namespace tdscope
