#include "core/formats/hdf5/hdf5_writer.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/dict/walk.h"
#include "core/formats/hdf5/hdf5_types.h"
#include "core/formats/plain_array.h"
#include "core/tensor/derived.h"
#include "core/tensor/region_reader.h"
#include "core/tensor/transfer.h"

namespace tdscope {
namespace {

Hdf5Handle hdf5SpaceOf(const Shape& shape) {
  const std::vector<hsize_t> sizes(shape.begin(), shape.end());
  return {H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr), "make a space"};
}

Hdf5Handle hdf5TextType() {
  Hdf5Handle type(H5Tcopy(H5T_C_S1), "copy a type");
  H5Tset_size(type, H5T_VARIABLE);
  H5Tset_cset(type, H5T_CSET_UTF8);
  return type;
}

/// The library lays the file out, under its lock. The tensors' values are then copied in on all cores, without it.
class Hdf5Writer {
 public:
  struct Placed {
    Tensor values;
    std::int64_t byteOffset = 0;
  };

  std::vector<Placed> placed;
  std::vector<Unshown> lost;

  explicit Hdf5Writer(const Job& job) : m_job(job) {}

  void writeGroup(hid_t group, const TensorDict& dict, const Key& at) {
    writeAttributes(group, dict.traits().attributes, at);
    for (const auto& [name, node] : dict.entries()) {
      m_job.checkpoint();
      node.throwIfDamaged();
      const Key key = childKey(at, name);
      if (!isEntryName(name)) {
        lost.push_back({key, "entries whose names HDF5 cannot hold", "", true});
      } else if (const auto* inner = node.as<TensorDict>()) {
        writeGroup(newGroup(group, name), *inner, key);
      } else if (const auto made = writeLeaf(group, key, node)) {
        writeAttributes(*made, node.attributes(), key);
      } else {
        lost.push_back({key, "entries that HDF5 cannot hold", "", true});
      }
    }
  }

 private:
  static Hdf5Handle newGroup(hid_t parent, const std::string& name) {
    const auto lock = lockHdf5();
    return {H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), "make a group"};
  }

  /// Call with the lock held.
  static Hdf5Handle newDataset(hid_t group, const Key& key, hid_t type, const Shape& shape, hid_t properties) {
    return {H5Dcreate2(group, key.back().c_str(), type, hdf5SpaceOf(shape), H5P_DEFAULT, properties, H5P_DEFAULT),
            "make a dataset"};
  }

  Tensor inNumpyType(const Tensor& values, const Key& key) {
    const DType dtype = nearestNumpyType(values.dtype());
    if (dtype != values.dtype())
      lost.push_back({key, "dtypes that NumPy lacks", std::string(dtypeName(values.dtype()))});
    return castLazily(values, dtype);
  }

  std::optional<Hdf5Handle> writeLeaf(hid_t group, const Key& key, const Node& node) {
    if (const auto* tensor = node.as<Tensor>()) return place(group, key, inNumpyType(*tensor, key));
    if (const auto* jagged = node.as<Jagged>(); jagged != nullptr && jagged->componentRank() == 1)
      return writeRagged(group, key, jagged->withValues(inNumpyType(jagged->values(), key)));
    const auto array = node.as<Value>() != nullptr ? PlainArray::of(*node.as<Value>()->json) : std::nullopt;
    if (!array) return std::nullopt;
    if (array->numbers) return place(group, key, *array->numbers);
    const auto lock = lockHdf5();
    const Hdf5Handle type = hdf5TextType();
    Hdf5Handle made = newDataset(group, key, type, array->shape, H5P_DEFAULT);
    if (!array->texts.empty())
      checkHdf5(H5Dwrite(made, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, static_cast<const void*>(array->texts.data())),
                "write");
    return made;
  }

  Hdf5Handle place(hid_t group, const Key& key, const Tensor& values) {
    const auto lock = lockHdf5();
    const Hdf5Handle atOnce(H5Pcreate(H5P_DATASET_CREATE), "make a property list");
    H5Pset_alloc_time(atOnce, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(atOnce, H5D_FILL_TIME_NEVER);
    Hdf5Handle made = newDataset(group, key, hdf5TypeOf(values.dtype()), values.shape(), atOnce);
    if (values.elementCount() == 0) return made;
    placed.push_back({values, static_cast<std::int64_t>(H5Dget_offset(made))});
    checkHdf5(placed.back().byteOffset, "place a dataset");
    return made;
  }

  [[nodiscard]] Hdf5Handle writeRagged(hid_t group, const Key& key, const Jagged& rows) const {
    auto lock = lockHdf5();
    const Hdf5Handle type(H5Tvlen_create(hdf5TypeOf(rows.values().dtype())), "make a type");
    Hdf5Handle made = newDataset(group, key, type, {rows.count()}, H5P_DEFAULT);
    const Hdf5Handle space = hdf5SpaceOf({rows.count()});
    for (std::int64_t row = 0; row < rows.count(); ++row) {
      m_job.checkpoint();
      lock.unlock();  // reading may need it on other threads
      std::vector<std::byte> bytes = readAll(rows.component(row));
      lock.lock();
      const hvl_t item{static_cast<std::size_t>(rows.shapeOf(row)[0]), bytes.data()};
      const auto start = static_cast<hsize_t>(row);
      const hsize_t one = 1;
      H5Sselect_hyperslab(space, H5S_SELECT_SET, &start, nullptr, &one, nullptr);
      checkHdf5(H5Dwrite(made, type, hdf5SpaceOf({1}), space, H5P_DEFAULT, &item), "write");
    }
    return made;
  }

  void writeAttributes(hid_t object, const Attributes& attributes, const Key& key) {
    if (!attributes) return;
    for (const auto& [name, value] : *attributes->as<Json::Object>()) {
      const Json asText = value.dump();
      const auto plain = PlainArray::of(value);
      const PlainArray array = plain ? *plain : PlainArray{.texts = {asText.as<std::string>()->c_str()}};
      const std::vector<std::byte> numbers = array.numbers ? readAll(*array.numbers) : std::vector<std::byte>();
      const auto lock = lockHdf5();
      const Hdf5Handle type = array.numbers ? hdf5TypeOf(array.numbers->dtype()) : hdf5TextType();
      const hid_t id = H5Acreate2(object, name.c_str(), type, hdf5SpaceOf(array.shape), H5P_DEFAULT, H5P_DEFAULT);
      if (id < 0 || !plain)
        lost.push_back(
            {key, id < 0 ? "attributes that HDF5 cannot hold" : "the types of attributes, which become text", name});
      if (id < 0) continue;
      const Hdf5Handle made(id, "make an attribute");
      const void* data =
          array.numbers ? static_cast<const void*>(numbers.data()) : static_cast<const void*>(array.texts.data());
      if (data != nullptr) checkHdf5(H5Awrite(made, type, data), "write an attribute");
    }
  }

  const Job& m_job;
};

Hdf5Handle createHdf5File(const std::string& path) {
  const auto lock = lockHdf5();
  const Hdf5Handle access(H5Pcreate(H5P_FILE_ACCESS), "make a property list");
  H5Pset_file_locking(access, false, true);  // nobody else knows of it, and many network file systems have no locks
  return {H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, access), "make the file"};
}

}  // namespace

std::vector<Unshown> writeHdf5(const TensorDict& dict, const std::string& path, const Job& job) {
  Hdf5Writer writer(job);
  try {
    const Hdf5Handle file = createHdf5File(path);
    writer.writeGroup(file, dict, {});
    const auto lock = lockHdf5();
    checkHdf5(H5Fflush(file, H5F_SCOPE_GLOBAL), "write the file");
  } catch (const Error& error) {
    throw error.inFile(path);
  }
  File file = File::openToChange(path);
  const auto total = static_cast<double>(file.status().byteSize);
  for (const auto& [values, byteOffset] : writer.placed)
    copyToFile(values, file, byteOffset, job.part(static_cast<double>(values.byteSize()), total));
  file.close();
  return writer.lost;
}

}  // namespace tdscope
