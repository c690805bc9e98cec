#include "core/formats/hdf5/hdf5_types.h"

#include <array>
#include <cstring>

#include "core/formats/arrays/elements.h"
#include "core/formats/metadata.h"

namespace tdscope {
namespace {

using Hdf5Text = std::unique_ptr<char, decltype(H5free_memory)&>;

/// Those that HDF5 has a number type for. The types are never released.
std::vector<std::pair<hid_t, DType>> makeHdf5NumberTypes() {
  const auto narrowFloat = [](std::size_t exponentBits) {
    const hid_t narrow = H5Tcopy(H5T_IEEE_F32LE);
    H5Tset_fields(narrow, 15, 15 - exponentBits, exponentBits, 0, 15 - exponentBits);
    H5Tset_size(narrow, 2);
    H5Tset_ebias(narrow, (1U << (exponentBits - 1)) - 1);
    return narrow;
  };
  const std::array<std::pair<hid_t, DType>, 11> plain{{{H5T_IEEE_F32LE, DType::Float32},
                                                       {H5T_IEEE_F64LE, DType::Float64},
                                                       {H5T_STD_U8LE, DType::UInt8},
                                                       {H5T_STD_I8LE, DType::Int8},
                                                       {H5T_STD_U16LE, DType::UInt16},
                                                       {H5T_STD_I16LE, DType::Int16},
                                                       {H5T_STD_U32LE, DType::UInt32},
                                                       {H5T_STD_I32LE, DType::Int32},
                                                       {H5T_STD_U64LE, DType::UInt64},
                                                       {H5T_STD_I64LE, DType::Int64},
                                                       {H5T_STD_B8LE, DType::UInt8}}};
  std::vector<std::pair<hid_t, DType>> known(plain.begin(), plain.end());
  known.insert(known.end(), {{narrowFloat(5), DType::Float16}, {narrowFloat(8), DType::BFloat16}});
  return known;
}

const std::vector<std::pair<hid_t, DType>>& hdf5NumberTypes() {
  static const auto known = makeHdf5NumberTypes();
  return known;
}

ElementType numberType(hid_t type) {
  const Hdf5Handle littleEndian(H5Tcopy(type), "copy a type");
  H5Tset_order(littleEndian, H5T_ORDER_LE);
  for (const auto& [candidate, dtype] : hdf5NumberTypes()) {
    if (H5Tequal(littleEndian, candidate) > 0) return ElementType::ofNumber(dtype, H5Tget_order(type) == H5T_ORDER_BE);
  }
  return {.byteSize = static_cast<std::int64_t>(H5Tget_size(type)), .name = "an unusual number"};
}

/// h5py stores NumPy's other types as opaque bytes, tagged with their code.
ElementType opaqueType(hid_t type) {
  constexpr std::string_view kPrefix = "NUMPY:";
  const auto byteSize = static_cast<std::int64_t>(H5Tget_size(type));
  if (const Hdf5Text tag(H5Tget_tag(type), H5free_memory); tag && std::string_view(tag.get()).starts_with(kPrefix)) {
    ElementType tagged = ElementType::ofNumpyCode(tag.get() + kPrefix.size());
    if (tagged.byteSize == byteSize && !tagged.holdsObjects()) return tagged;
  }
  return {.kind = ElementType::Kind::Raw, .byteSize = byteSize};
}

/// h5py writes a complex value as a record of r and i.
ElementType recordType(hid_t type) {
  ElementType record{.kind = ElementType::Kind::Record, .byteSize = static_cast<std::int64_t>(H5Tget_size(type))};
  for (unsigned i = 0; std::cmp_less(i, H5Tget_nmembers(type)); ++i) {
    const Hdf5Text name(H5Tget_member_name(type, i), H5free_memory);
    record.fields.push_back({name ? name.get() : "", static_cast<std::int64_t>(H5Tget_member_offset(type, i)),
                             elementTypeOf(Hdf5Handle(H5Tget_member_type(type, i), "read a type"))});
    if (const ElementField& field = record.fields.back();
        field.byteOffset < 0 || field.byteOffset > record.byteSize - field.type.wholeByteSize())
      throw Error(ErrorKind::Format, "the field '" + field.name + "' lies outside its record");
  }
  if (record.fields.size() != 2 || record.fields[0].name != "r" || record.fields[1].name != "i") return record;
  const ElementType& part = record.fields[0].type;
  for (const DType dtype : {DType::Complex64, DType::Complex128}) {
    if (part.dtype == partType(dtype) && record.fields[1].type.dtype == part.dtype &&
        record.byteSize == itemBytes(dtype) && record.fields[0].byteOffset == 0)
      return ElementType::ofNumber(dtype, part.isBigEndian);
  }
  return record;
}

Shape shapeOfArrayType(hid_t type) {
  std::array<hsize_t, H5S_MAX_RANK> sizes{};
  const int rank = H5Tget_array_dims2(type, sizes.data());
  checkHdf5(rank, "read a type");
  return {sizes.begin(), sizes.begin() + rank};
}

template <typename T>
T loadUnaligned(std::span<const std::byte> memory) {
  T value{};
  std::memcpy(static_cast<void*>(&value), memory.data(), sizeof value);
  return value;
}

/// One element that is or holds a pointer, or is a record.
std::int64_t takeHdf5Item(hid_t type, std::span<const std::byte> memory, Json& item) {
  const H5T_class_t kind = H5Tget_class(type);
  if (kind == H5T_STRING) {
    const Hdf5Text text(loadUnaligned<char*>(memory), H5free_memory);
    item = text ? text.get() : "";
    return std::ssize(*item.as<std::string>());
  }
  std::int64_t byteSize = 0;
  Json::Array parts;
  if (kind == H5T_COMPOUND) {
    item = Json::Object();
    for (unsigned i = 0; std::cmp_less(i, H5Tget_nmembers(type)); ++i) {
      const Hdf5Handle member(H5Tget_member_type(type, i), "read a type");
      const Hdf5Text name(H5Tget_member_name(type, i), H5free_memory);
      byteSize += takeHdf5Items(member, memory.subspan(H5Tget_member_offset(type, i), H5Tget_size(member)), parts);
      item.add(name ? name.get() : "", std::move(parts.back()));
    }
    return byteSize;
  }
  const Hdf5Handle base(H5Tget_super(type), "read a type");
  if (kind == H5T_ARRAY) {
    byteSize = takeHdf5Items(base, memory, parts);
    item = nestedItems(std::move(parts), shapeOfArrayType(type));
    return byteSize;
  }
  const auto sequence = loadUnaligned<hvl_t>(memory);
  const Hdf5Text owner(static_cast<char*>(sequence.p), H5free_memory);
  byteSize = takeHdf5Items(base, {static_cast<const std::byte*>(sequence.p), sequence.len * H5Tget_size(base)}, parts);
  item = std::move(parts);
  return byteSize;
}

Json readHdf5Attribute(hid_t object, const char* name) {
  constexpr std::int64_t kLargestAttribute = 4 * kMiB;
  const Hdf5Handle attribute(H5Aopen(object, name, H5P_DEFAULT), "open an attribute");
  const Hdf5Handle type(H5Aget_type(attribute), "read a type");
  const Hdf5Handle space(H5Aget_space(attribute), "read a shape");
  if (H5Sget_simple_extent_type(space) == H5S_NULL) return {};
  const Shape shape = shapeOfSpace(space);
  const std::int64_t byteSize = checkedByteSize(shape, static_cast<std::int64_t>(H5Tget_size(type)));
  if (byteSize > kLargestAttribute || H5Tdetect_class(type, H5T_REFERENCE) > 0) throw Error(ErrorKind::Unsupported, "");
  std::vector<std::byte> memory(static_cast<std::size_t>(byteSize));
  if (byteSize > 0) checkHdf5(H5Aread(attribute, type, memory.data()), "read an attribute");
  Json::Array items;
  takeHdf5Items(type, memory, items);
  return nestedItems(std::move(items), shape);
}

}  // namespace

ElementType elementTypeOf(hid_t type) {
  const auto byteSize = static_cast<std::int64_t>(H5Tget_size(type));
  switch (H5Tget_class(type)) {
    case H5T_INTEGER:
    case H5T_BITFIELD:
    case H5T_FLOAT: return numberType(type);
    case H5T_OPAQUE: return opaqueType(type);
    case H5T_COMPOUND: return recordType(type);
    case H5T_VLEN: return {.kind = ElementType::Kind::Object, .byteSize = byteSize};
    case H5T_STRING:
      return {.kind = H5Tis_variable_str(type) > 0 ? ElementType::Kind::Object : ElementType::Kind::Bytes,
              .byteSize = byteSize};
    case H5T_ENUM:  // h5py writes bool as one of FALSE and TRUE
      if (byteSize == 1 && H5Tget_member_index(type, "TRUE") >= 0) return ElementType::ofNumber(DType::Bool);
      return numberType(Hdf5Handle(H5Tget_super(type), "read a type"));
    case H5T_ARRAY: {
      ElementType item = elementTypeOf(Hdf5Handle(H5Tget_super(type), "read a type"));
      item.shape = withLeading(item.shape, 0, shapeOfArrayType(type));
      return item;
    }
    default:
      return {.byteSize = byteSize, .name = H5Tget_class(type) == H5T_REFERENCE ? "reference" : "an unusual type"};
  }
}

Hdf5Handle hdf5TypeOf(DType dtype) {
  if (dtype == DType::Bool) {
    Hdf5Handle truth(H5Tenum_create(H5T_STD_I8LE), "make a type");
    for (const std::int8_t value : {std::int8_t{0}, std::int8_t{1}})
      H5Tenum_insert(truth, value == 0 ? "FALSE" : "TRUE", &value);
    return truth;
  }
  if (isComplex(dtype)) {
    const auto size = static_cast<std::size_t>(itemBytes(dtype));
    const Hdf5Handle part = hdf5TypeOf(dtype == DType::Complex128 ? DType::Float64 : DType::Float32);
    Hdf5Handle pair(H5Tcreate(H5T_COMPOUND, size), "make a type");
    H5Tinsert(pair, "r", 0, part);
    H5Tinsert(pair, "i", size / 2, part);
    return pair;
  }
  const auto& known = hdf5NumberTypes();
  const auto found = std::ranges::find(known, dtype, &std::pair<hid_t, DType>::second);
  return {H5Tcopy(found != known.end() ? found->first : H5I_INVALID_HID), "copy a type"};
}

Shape shapeOfSpace(hid_t space) {
  std::array<hsize_t, H5S_MAX_RANK> sizes{};
  const int rank = H5Sget_simple_extent_dims(space, sizes.data(), nullptr);
  checkHdf5(rank, "read a shape");
  Shape shape(sizes.begin(), sizes.begin() + rank);
  (void)elementCount(shape);
  return shape;
}

std::int64_t takeHdf5Items(hid_t type, std::span<const std::byte> memory, Json::Array& items) {
  const ElementType element = elementTypeOf(type);
  const auto itemSize = static_cast<std::size_t>(element.wholeByteSize());
  if (itemSize == 0 || itemSize != H5Tget_size(type)) throw Error(ErrorKind::Format, "the size of its type is wrong");
  if (element.holdsObjects() || element.kind == ElementType::Kind::Record) {
    std::int64_t byteSize = 0;
    for (; !memory.empty(); memory = memory.subspan(itemSize))
      byteSize += takeHdf5Item(type, memory.first(itemSize), items.emplace_back());
    return byteSize;
  }
  const auto count = static_cast<std::int64_t>(memory.size() / itemSize);
  const SourcePtr bytes = Tensor::copyOf(memory, DType::UInt8, {std::ssize(memory)}).source();
  auto listed = jsonOf(nodeOfArray(bytes, {count}, false, element), Json::kMaxValues);
  if (!listed) throw Error(ErrorKind::Unsupported, "holds " + element.name + ", which tdscope does not read");
  std::ranges::move(*listed->as<Json::Array>(), std::back_inserter(items));
  return std::ssize(memory) + count * std::int64_t{sizeof(Json)};
}

Attributes readHdf5Attributes(hid_t object, std::vector<std::string>& unread) {
  std::vector<std::string> names;
  const H5A_operator2_t collect = [](hid_t /*object*/, const char* name, const H5A_info_t* /*info*/,
                                     void* out) -> herr_t {
    static_cast<std::vector<std::string>*>(out)->emplace_back(name);
    return 0;
  };
  if (H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &names) < 0)
    unread.emplace_back("some that cannot be listed");
  Json::Object members;
  for (const std::string& name : names) {
    try {
      members.emplace_back(name, readHdf5Attribute(object, name.c_str()));
    } catch (const Error&) {
      unread.push_back(name);
    }
  }
  return attributesFrom(std::move(members));
}

}  // namespace tdscope
