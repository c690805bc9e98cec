// The calls by which torch rebuilds a tensor; see torch/_utils.py.

#include <fmt/format.h>

#include "core/base/file.h"
#include "core/formats/arrays/ragged.h"
#include "core/formats/memmap/memmap_names.h"
#include "core/formats/metadata.h"
#include "core/formats/pickle/pickled_data.h"
#include "core/formats/pickle/pickled_kinds.h"
#include "core/tensor/sources/mapped_file.h"
#include "core/tensor/sources/source_views.h"

namespace tdscope {
namespace {

/// The offset and strides count elements. Every product is checked against the storage before it is formed.
Layout stridedLayout(std::int64_t offset, const Shape& shape, const Shape& strides, std::int64_t itemSize,
                     std::int64_t storageBytes) {
  if (checkedByteSize(shape, itemSize) == 0) return Layout::contiguous(shape, itemSize);
  const auto outside = [&] {
    return Error(ErrorKind::Format, fmt::format("a tensor of shape {} reaches outside its storage of {} bytes",
                                                formatShape(shape), storageBytes));
  };
  std::int64_t room = storageBytes / itemSize - 1;
  if (offset < 0 || offset > room || strides.size() < shape.size()) throw outside();
  room -= offset;
  Layout layout{offset * itemSize, {}};
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const std::int64_t stride = shape[i] == 1 ? 0 : strides[i];
    if (stride < 0 || (stride > 0 && shape[i] - 1 > room / stride)) throw outside();
    room -= (shape[i] - 1) * stride;
    layout.axes.push_back({shape[i], stride * itemSize, nullptr});
  }
  return layout;
}

Tensor viewOf(const PickleTree::TypedStorage& storage, DType dtype, Layout layout) {
  return {storage.isBigEndian ? byteSwapped(storage.bytes, dtype) : storage.bytes, dtype, std::move(layout)};
}

/// One call that rebuilds a tensor.
class Rebuilding {
 public:
  Rebuilding(PickleTree& tree, const PickleObject& arguments) : m_tree(tree), m_arguments(arguments) {}

  /// `function` has no module.
  [[nodiscard]] std::optional<Node> run(std::string_view function) const {
    if (function.starts_with("_rebuild_tensor")) return dense(function.ends_with("_v3"));
    if (function == "_rebuild_qtensor") return quantized();
    if (function == "_rebuild_sparse_tensor") return sparse();
    if (function == "_rebuild_nested_tensor") return nested();
    if (function == "_rebuild_njt") return jagged();
    if (function == "_rebuild_meta_tensor_no_storage") return Tensor::meta(parseDType(at(0).text), pickledShape(at(1)));
    if (function.starts_with("_rebuild_device_tensor_from_")) return m_tree.convert(at(0));
    if (!function.starts_with("_rebuild_parameter")) return std::nullopt;
    m_tree.noteUnshown("classes", "torch.nn.Parameter");
    return m_tree.convert(at(0));
  }

 private:
  [[nodiscard]] const PickleObject& at(std::size_t place) const { return m_arguments.at(place); }

  [[nodiscard]] PickleTree::TypedStorage storage() const {
    if (auto found = m_tree.storageOf(at(0))) return std::move(*found);
    throw Error(ErrorKind::Format, "the pickle has a " + at(0).className() + " where a storage belongs");
  }

  [[nodiscard]] Tensor tensorOf(const PickleObject* object) const {
    const Node node = object != nullptr ? m_tree.convert(*object) : TensorDict();
    node.throwIfDamaged();
    if (const auto* tensor = node.as<Tensor>()) return *tensor;
    throw Error(ErrorKind::Format, "a part of a pickled tensor is missing, or is no tensor");
  }

  [[nodiscard]] Tensor strided(std::optional<DType> stated) const {
    const PickleTree::TypedStorage stored = storage();
    const DType dtype = stated ? *stated : storageDType(stored.className);
    Shape strides;
    for (std::size_t i = 0; i < std::min(at(3).count(), kMaxRank); ++i) strides.push_back(at(3).at(i).toInteger());
    try {
      return viewOf(
          stored, dtype,
          stridedLayout(at(1).toInteger(), pickledShape(at(2)), strides, itemBytes(dtype), stored.bytes->byteSize()));
    } catch (const Error& error) {
      throw error.inFile(stored.label);
    }
  }

  [[nodiscard]] Node dense(bool statesDType) const {
    constexpr std::size_t kPlainArguments = 6;
    Tensor values = strided(statesDType ? std::optional(parseDType(at(kPlainArguments).text)) : std::nullopt);
    // A last argument with entries marks the values as conjugated or negated, so the stored ones are not the tensor's.
    const PickleObject& marks = at(m_arguments.count() - 1);
    if (m_arguments.count() <= kPlainArguments || marks.entries.empty()) return values;
    TensorDict parts(DictTraits{.objectClass = "torch.Tensor"});
    parts.adopt("stored", std::move(values));
    for (const auto& [name, mark] : marks.entries) m_tree.add(parts, keyName(*name), *mark);
    return parts;
  }

  [[nodiscard]] Node quantized() const {
    const PickleTree::TypedStorage stored = storage();
    std::string dtype(shortClassName(stored.className));
    dtype.resize(std::min(dtype.rfind("Storage"), dtype.size()));
    for (char& letter : dtype) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    const PickleObject& scheme = at(4);
    TensorDict parts(
        DictTraits{.objectClass = "torch." + dtype,
                   .attributes = attributesFrom({{"shape", pickledShape(at(2))}, {"qscheme", scheme.at(0).text}})});
    if (dtype.find('x') == std::string::npos) {
      parts.adopt("int_repr", strided(std::nullopt));
    } else {
      parts.adopt("packed", Tensor(stored.bytes, DType::UInt8, Shape{stored.bytes->byteSize()}));
    }
    constexpr std::array kNames{"scale", "zero_point", "axis"};
    for (std::size_t i = 0; i < kNames.size() && i + 1 < scheme.count(); ++i)
      m_tree.add(parts, kNames[i], scheme.at(i + 1));
    return parts;
  }

  [[nodiscard]] Node sparse() const {
    const std::string& layout = at(0).kind == PickleObject::Kind::Call ? at(0).at(0).text : at(0).text;
    std::vector<const char*> names{"indices", "values"};
    if (layout.ends_with("sr")) names = {"crow_indices", "col_indices", "values"};
    if (layout.ends_with("sc")) names = {"ccol_indices", "row_indices", "values"};
    const PickleObject& data = at(1);
    TensorDict parts(DictTraits{.objectClass = layout,
                                .attributes = attributesFrom({{"shape", pickledShape(data.at(names.size()))}})});
    for (std::size_t i = 0; i < names.size(); ++i) m_tree.add(parts, names[i], data.at(i));
    return parts;
  }

  [[nodiscard]] Node nested() const {
    const Tensor buffer = tensorOf(&at(0));
    const Tensor table = tensorOf(&at(1));
    m_tree.weigh(table.byteSize());
    const std::vector<std::int64_t> sizes = readIntegers(table);
    const std::vector<std::int64_t> strides = readIntegers(tensorOf(&at(2)));
    const std::vector<std::int64_t> offsets = readIntegers(tensorOf(&at(3)));
    if (table.rank() != 2 || table.size(0) != std::ssize(offsets) || strides.size() != sizes.size() ||
        !buffer.isContiguous())
      throw Error(ErrorKind::Format, "the parts of a nested tensor do not fit each other");
    const std::int64_t rank = table.size(1);
    std::vector<Tensor> components;
    for (std::int64_t i = 0; i < table.size(0); ++i) {
      const auto rowOf = [&](const auto& all) { return Shape(all.begin() + i * rank, all.begin() + (i + 1) * rank); };
      Layout layout = stridedLayout(offsets[static_cast<std::size_t>(i)], rowOf(sizes), rowOf(strides),
                                    itemBytes(buffer.dtype()), buffer.byteSize());
      layout.byteOffset += buffer.layout().byteOffset;
      components.push_back(buffer.withLayout(std::move(layout)));
    }
    return Jagged::of(components, buffer.dtype(), static_cast<std::size_t>(rank));
  }

  [[nodiscard]] Node jagged() const {
    const PickleObject* lengths = at(0).find("lengths");
    const PickleObject* dimension = at(0).find("_ragged_idx");
    const bool hasLengths = lengths != nullptr && lengths->kind != PickleObject::Kind::None;
    const Tensor offsets = tensorOf(at(0).find("offsets"));
    m_tree.weigh(offsets.byteSize());
    return cutByOffsets(tensorOf(at(0).find("values")), offsets,
                        hasLengths ? std::optional(tensorOf(lengths)) : std::nullopt,
                        dimension != nullptr ? dimension->toInteger() : 1);
  }

  PickleTree& m_tree;
  const PickleObject& m_arguments;
};

/// One rank's part of a DTensor, with what it is a part of.
Node localShardOf(PickleTree& tree, const PickleObject& local, const PickleObject& spec, const Shape& whole) {
  Json::Array placements;
  bool isWhole = true;
  for (const PickleObject* placement : requiredAttribute(spec, "placements").items) {
    tree.weigh(PickleTree::kNodeWeight);
    const std::string name(shortClassName(placement->className()));
    const PickleObject* dimension = attributeOf(placement, "dim");
    isWhole = isWhole && name == "Replicate";
    placements.emplace_back(
        fmt::format("{}({})", name, dimension != nullptr ? std::to_string(dimension->integer) : ""));
  }
  Json::Object about{{"shard_of", whole}, {"placements", std::move(placements)}};
  if (const PickleObject* place = attributeOf(attributeOf(&spec, "mesh"), "_coordinate_on_dim"))
    about.emplace_back("mesh_coordinate", tree.valueOf(*place).value_or(Json()));
  if (isWhole) return tree.convert(local);
  tree.note(
      "This file holds one rank's shards of its DTensors, so their values are only a part. The attribute shard_of "
      "gives the whole shape.");
  return tree.convert(local).withAttributes(attributesFrom(std::move(about)));
}

/// `call` is _rebuild_from_type(function, class, arguments, state).
std::optional<Node> convertSubclass(PickleTree& tree, const PickleObject& call) {
  const std::string_view function = shortClassName(call.at(0).text);
  if (function != "_rebuild_wrapper_subclass") {
    if (call.at(1).text != "torch.Tensor" && function != "_rebuild_njt") tree.noteUnshown("classes", call.at(1).text);
    return Rebuilding(tree, call.at(2)).run(function);
  }
  // It has no values of its own, but wraps tensors that are in its state.
  const PickleObject& state = call.at(3);
  const auto halves = state.kind == PickleObject::Kind::Tuple ? state.items : std::vector{&state};
  const Shape shape = pickledShape(call.at(2).at(2));
  for (const PickleObject* half : halves) {
    if (half->find("_local_tensor") != nullptr && half->find("_spec") != nullptr)
      return localShardOf(tree, *half->find("_local_tensor"), *half->find("_spec"), shape);
  }
  TensorDict parts(DictTraits{.objectClass = call.at(1).text, .attributes = attributesFrom({{"shape", shape}})});
  for (const PickleObject* half : halves) {
    for (const auto& [name, part] : half->entries) tree.add(parts, keyName(*name), *part);
  }
  return parts;
}

/// A MemoryMappedTensor is pickled as from_filename(path, dtype, shape, index), and its values stay where they are.
Node convertMappedTensor(const PickleObject& call) {
  const std::string& path = call.at(0).text;
  const auto status = fileStatus(path);
  if (!status || status->type != FileType::Regular || call.at(3).kind != PickleObject::Kind::None) {
    throw Error(ErrorKind::Unsupported, "a MemoryMappedTensor whose values are in " + path +
                                            (status ? ", behind an index" : ", which is missing"));
  }
  return tensorAt(mapWholeFile(path, *status), 0, parseDType(call.at(1).text), pickledShape(call.at(2)));
}

}  // namespace

std::optional<Node> convertTorchTensor(PickleTree& tree, const PickleObject& object) {
  if (const auto storage = tree.storageOf(object)) {
    const DType dtype = storageDType(storage->className);
    return viewOf(*storage, dtype,
                  Layout::contiguous({storage->bytes->byteSize() / itemBytes(dtype)}, itemBytes(dtype)));
  }
  if (object.kind != PickleObject::Kind::Call) return std::nullopt;
  if (const PickleObject& getter = *object.callee; getter.calledName() == "builtins.getattr" &&
                                                   getter.at(0).text.ends_with(".MemoryMappedTensor") &&
                                                   getter.at(1).text == "from_filename")
    return convertMappedTensor(object);
  const std::string_view called = object.calledName();
  if (called == "torch.nn.parameter.Parameter" && object.count() > 0) return tree.convert(object.at(0));
  if (!called.starts_with("torch.")) return std::nullopt;
  if (shortClassName(called).starts_with("_rebuild_from_type")) return convertSubclass(tree, object);
  return Rebuilding(tree, object).run(shortClassName(called));
}

}  // namespace tdscope
