// An HDF5 file as h5py would write it, with attributes and with no compression.

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/dict/key_shapes.h"
#include "core/formats/arrays/plain_array.h"
#include "core/formats/fitting.h"
#include "core/formats/hdf5/hdf5_types.h"
#include "core/tensor/file_filler.h"
#include "core/tensor/reading/region_reader.h"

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

bool isAttributeName(const std::string& name) { return !name.empty() && name.find('\0') == std::string::npos; }

/// The library lays the file out, under its lock. The tensors' values are then copied in on all cores, without it.
class Hdf5Builder {
 public:
  std::vector<PlacedTensor> placed;

  explicit Hdf5Builder(const Job& job) : m_job(job) {}

  void writeGroup(hid_t group, const TensorDict& dict) {
    writeAttributes(group, dict.traits().attributes);
    for (const auto& [name, node] : dict.entries()) {
      m_job.checkpoint();
      if (const auto* inner = node.as<TensorDict>()) {
        writeGroup(newGroup(group, name), *inner);
      } else {
        writeAttributes(writeLeaf(group, name, node), node.attributes());
      }
    }
  }

 private:
  static Hdf5Handle newGroup(hid_t parent, const std::string& name) {
    const auto lock = lockHdf5();
    return {H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), "make a group"};
  }

  /// Call with the lock held.
  static Hdf5Handle newDataset(hid_t group, const std::string& name, hid_t type, const Shape& shape, hid_t properties) {
    return {H5Dcreate2(group, name.c_str(), type, hdf5SpaceOf(shape), H5P_DEFAULT, properties, H5P_DEFAULT),
            "make a dataset"};
  }

  Hdf5Handle writeLeaf(hid_t group, const std::string& name, const Node& node) {
    if (const auto* tensor = node.as<Tensor>()) return place(group, name, *tensor);
    if (const auto* jagged = node.as<Jagged>()) return writeRagged(group, name, *jagged);
    const PlainArray array = PlainArray::of(*node.as<Value>()->json).value();
    const auto lock = lockHdf5();
    const Hdf5Handle type = hdf5TextType();
    Hdf5Handle made = newDataset(group, name, type, array.shape, H5P_DEFAULT);
    if (!array.texts.empty())
      checkHdf5(H5Dwrite(made, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, static_cast<const void*>(array.texts.data())),
                "write");
    return made;
  }

  Hdf5Handle place(hid_t group, const std::string& name, const Tensor& values) {
    const auto lock = lockHdf5();
    const Hdf5Handle atOnce(H5Pcreate(H5P_DATASET_CREATE), "make a property list");
    H5Pset_alloc_time(atOnce, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(atOnce, H5D_FILL_TIME_NEVER);
    Hdf5Handle made = newDataset(group, name, hdf5TypeOf(values.dtype()), values.shape(), atOnce);
    if (values.elementCount() == 0) return made;
    placed.push_back({values, static_cast<std::int64_t>(H5Dget_offset(made))});
    checkHdf5(placed.back().byteOffset, "place a dataset");
    return made;
  }

  [[nodiscard]] Hdf5Handle writeRagged(hid_t group, const std::string& name, const Jagged& rows) const {
    auto lock = lockHdf5();
    const Hdf5Handle type(H5Tvlen_create(hdf5TypeOf(rows.values().dtype())), "make a type");
    Hdf5Handle made = newDataset(group, name, type, {rows.count()}, H5P_DEFAULT);
    const Hdf5Handle space = hdf5SpaceOf({rows.count()});
    const std::vector<std::int64_t>& starts = *rows.starts();
    const std::int64_t itemSize = itemBytes(rows.values().dtype());
    for (std::size_t first = 0; first + 1 < starts.size();) {
      m_job.checkpoint();
      std::size_t end = first + 1;
      while (end + 1 < starts.size() && (starts[end] - starts[first]) * itemSize < kMiB) ++end;
      lock.unlock();  // reading may need it on other threads
      std::vector<std::byte> bytes = readAll(rows.values()[{Slice{starts[first], starts[end]}}]);
      lock.lock();
      std::vector<hvl_t> items;
      for (std::size_t row = first; row < end; ++row) {
        items.push_back({static_cast<std::size_t>(starts[row + 1] - starts[row]),
                         bytes.data() + (starts[row] - starts[first]) * itemSize});
      }
      const hsize_t start = std::exchange(first, end);
      const hsize_t count = items.size();
      H5Sselect_hyperslab(space, H5S_SELECT_SET, &start, nullptr, &count, nullptr);
      checkHdf5(H5Dwrite(made, type, hdf5SpaceOf({std::ssize(items)}), space, H5P_DEFAULT, items.data()), "write");
    }
    return made;
  }

  static void writeAttributes(hid_t object, const Attributes& attributes) {
    if (!attributes) return;
    for (const auto& [name, value] : *attributes->as<Json::Object>()) {
      if (!isAttributeName(name)) continue;
      const auto plain = PlainArray::of(value);
      const std::string asText = plain ? "" : value.dump();
      const PlainArray array = plain ? *plain : PlainArray{.texts = {asText.c_str()}};
      const std::vector<std::byte> numbers = array.numbers ? readAll(*array.numbers) : std::vector<std::byte>();
      const auto lock = lockHdf5();
      const Hdf5Handle type = array.numbers ? hdf5TypeOf(array.numbers->dtype()) : hdf5TextType();
      const Hdf5Handle made(H5Acreate2(object, name.c_str(), type, hdf5SpaceOf(array.shape), H5P_DEFAULT, H5P_DEFAULT),
                            "make an attribute");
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
  H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);  // before that, an attribute held at most 64 KiB
  return {H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, access), "make the file"};
}

void writeHdf5(const TensorDict& dict, const std::string& path, const Job& job) {
  Hdf5Builder writer(job);
  try {
    const Hdf5Handle file = createHdf5File(path);
    writer.writeGroup(file, dict);
    const auto lock = lockHdf5();
    checkHdf5(H5Fflush(file, H5F_SCOPE_GLOBAL), "write the file");
  } catch (const Error& error) {
    throw error.inFile(path);
  }
  File file = File::openToChange(path);
  fillFile(file, writer.placed, job);
  file.close();
}

std::optional<Node> fitHdf5Entry(const Node& node, const Key& key, Losses& losses) {
  constexpr std::size_t kMostDimensions = H5S_MAX_RANK;
  if (node.as<Tensor>() != nullptr && node.as<Tensor>()->rank() > kMostDimensions) return std::nullopt;
  const auto* jagged = node.as<Jagged>();
  if (jagged == nullptr || jagged->componentRank() != 1) return asPlainArray(node, key, losses);
  return jagged->withValues(inNumpyType(jagged->values(), key, losses));
}

Fitted fitHdf5(const Content& content) {
  Fitted fitted{.loading = "import h5py\ndata = h5py.File(path)\n"};
  Losses& losses = fitted.caveats.losses;
  const auto holdsName = [](const std::string& name) { return isEntryName(name); };
  fitted.dict = asPlainGroups(groupDottedNames(content.dict, '/'), {"HDF5", holdsName, fitHdf5Entry}, losses);
  noteBatchSize(content.dict, losses);
  forEachNode(fitted.dict, {}, [&](const Key& key, const Node& node) {
    if (node.as<Jagged>() != nullptr) fitted.streamed.insert(key);
    if (!node.attributes()) return;
    for (const auto& [name, value] : *node.attributes()->as<Json::Object>()) {
      if (!isAttributeName(name)) {
        losses.push_back({key, LossKind::Form, "attributes whose names HDF5 cannot hold", name});
      } else if (!PlainArray::of(value)) {
        losses.push_back({key, LossKind::Form, "the types of attributes, which become text", name});
      }
    }
  });
  fitted.write = [dict = fitted.dict](const std::string& path, const Job& job) { writeHdf5(dict, path, job); };
  return fitted;
}

}  // namespace

const Writer kHdf5Writer{{"HDF5", {".h5", ".hdf5"}}, fitHdf5};

}  // namespace tdscope
