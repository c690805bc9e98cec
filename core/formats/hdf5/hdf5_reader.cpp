#include "core/formats/hdf5/hdf5_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/formats/format.h"
#include "core/formats/hdf5/hdf5_checksum.h"
#include "core/formats/hdf5/hdf5_source.h"
#include "core/formats/link_guard.h"
#include "core/formats/metadata.h"
#include "core/formats/npy.h"
#include "core/tensor/source_views.h"

namespace tdscope {
namespace {

struct StoredType {
  DType dtype;
  bool bigEndian;
};

std::optional<StoredType> numberType(hid_t type) {
  const Hdf5Handle half(H5Tcopy(H5T_IEEE_F32LE), "copy a type");
  H5Tset_fields(half, 15, 10, 5, 0, 10);
  H5Tset_size(half, 2);
  H5Tset_ebias(half, 15);
  const std::array<std::pair<hid_t, DType>, 11> known{{{H5T_STD_U8LE, DType::UInt8},
                                                       {H5T_STD_I8LE, DType::Int8},
                                                       {H5T_STD_U16LE, DType::UInt16},
                                                       {H5T_STD_I16LE, DType::Int16},
                                                       {H5T_STD_U32LE, DType::UInt32},
                                                       {H5T_STD_I32LE, DType::Int32},
                                                       {H5T_STD_U64LE, DType::UInt64},
                                                       {H5T_STD_I64LE, DType::Int64},
                                                       {half, DType::Float16},
                                                       {H5T_IEEE_F32LE, DType::Float32},
                                                       {H5T_IEEE_F64LE, DType::Float64}}};
  const Hdf5Handle littleEndian(H5Tcopy(type), "copy a type");
  H5Tset_order(littleEndian, H5T_ORDER_LE);
  for (const auto& [candidate, dtype] : known) {
    if (H5Tequal(littleEndian, candidate) > 0) return StoredType{dtype, H5Tget_order(type) == H5T_ORDER_BE};
  }
  return std::nullopt;
}

/// tensordict has h5py store small non-tensor values as opaque bytes, tagged with their NumPy type.
std::optional<StoredType> taggedType(hid_t type) {
  constexpr std::string_view kPrefix = "NUMPY:";
  const std::unique_ptr<char, decltype(H5free_memory)&> tag(H5Tget_tag(type), H5free_memory);
  if (!tag || !std::string_view(tag.get()).starts_with(kPrefix)) return std::nullopt;
  const std::string_view code = tag.get() + kPrefix.size();
  const auto dtype = numpyType(code);
  if (!dtype || std::cmp_not_equal(H5Tget_size(type), itemBytes(*dtype))) return std::nullopt;
  return StoredType{*dtype, code.starts_with('>')};
}

/// h5py writes bool as an enum of FALSE and TRUE, and a complex value as a record of r and i.
std::optional<StoredType> storedType(hid_t type) {
  const H5T_class_t kind = H5Tget_class(type);
  if (kind == H5T_INTEGER || kind == H5T_FLOAT) return numberType(type);
  if (kind == H5T_OPAQUE) return taggedType(type);
  if (kind == H5T_ENUM && H5Tget_size(type) == 1 && H5Tget_member_index(type, "TRUE") >= 0)
    return StoredType{DType::Bool, false};
  if (kind == H5T_ENUM) return numberType(Hdf5Handle(H5Tget_super(type), "read a type"));
  if (kind != H5T_COMPOUND || H5Tget_member_index(type, "r") != 0 || H5Tget_member_index(type, "i") != 1)
    return std::nullopt;
  const auto part = numberType(Hdf5Handle(H5Tget_member_type(type, 0), "read a type"));
  for (const DType dtype : {DType::Complex64, DType::Complex128}) {
    if (part && part->dtype == partType(dtype) && std::cmp_equal(H5Tget_size(type), itemBytes(dtype)))
      return StoredType{dtype, part->bigEndian};
  }
  return std::nullopt;
}

/// The first filter of a chunked dataset that the library cannot undo, as "lzf (32000)".
std::optional<std::string> missingFilter(hid_t creation) {
  for (unsigned i = 0; std::cmp_less(i, H5Pget_nfilters(creation)); ++i) {
    std::array<char, 64> name{};
    unsigned flags = 0;
    std::size_t valueCount = 0;
    const H5Z_filter_t filter =
        H5Pget_filter2(creation, i, &flags, &valueCount, nullptr, name.size() - 1, name.data(), nullptr);
    if (H5Zfilter_avail(filter) <= 0) return std::string(trim(fmt::format("{} ({})", name.data(), filter)));
  }
  return std::nullopt;
}

bool holdsNoTensor(const TensorDict& dict) {
  return std::ranges::all_of(dict.entries(), [](const Entry& entry) {
    return entry.node.as<TensorDict>() != nullptr ? holdsNoTensor(*entry.node.as<TensorDict>()) : !entry.node.shape();
  });
}

/// A group with no tensor in it has no sizes of its own, and takes its parent's.
Node fittedTo(const Shape& batchSize, const Node& node) {
  const auto* dict = node.as<TensorDict>();
  if (dict == nullptr || dict->batchSize() == batchSize || !holdsNoTensor(*dict)) return node;
  return dict->transformed(batchSize, [&](const Entry& entry) { return fittedTo(batchSize, entry.node); });
}

Shape sharedLeadingSizes(const std::vector<Entry>& entries) {
  std::optional<Shape> shared;
  for (const Entry& entry : entries) {
    const auto shape = entry.node.shape();
    const auto* dict = entry.node.as<TensorDict>();
    if (!shape || (dict != nullptr && holdsNoTensor(*dict))) continue;
    shared = commonPrefix(shared.value_or(*shape), *shape);
  }
  return shared.value_or(Shape());
}

class Hdf5Reader {
 public:
  Hdf5Reader(std::shared_ptr<const Hdf5File> file, std::vector<Unshown>& unshown, const Job& job)
      : m_file(std::move(file)), m_unshown(unshown), m_job(job) {}

  Node readGroup(hid_t group, const std::string& name) {
    H5O_info_t info{};
    checkHdf5(H5Oget_info2(group, &info, H5O_INFO_BASIC), "examine a group");
    try {
      return m_guard.visit({.inode = info.addr}, [&] { return readEntries(group, name); });
    } catch (const Error& error) {
      throw error.atKey(name);
    }
  }

 private:
  void noteAttributes(hid_t object, const std::string& name) const {
    std::vector<std::string> names;
    const H5A_operator2_t collect = [](hid_t /*object*/, const char* attribute, const H5A_info_t* /*info*/,
                                       void* out) -> herr_t {
      static_cast<std::vector<std::string>*>(out)->emplace_back(attribute);
      return 0;
    };
    if (H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &names) < 0)
      names.emplace_back("some that cannot be listed");
    if (!names.empty()) m_unshown.push_back({parseKey(name), "HDF5 attributes", joinSome(names), true});
  }

  [[nodiscard]] Opaque opaqueDataset(const std::string& name, std::string description, bool holdsTensorData,
                                     bool isUndecodable) const {
    return {.description = std::move(description),
            .holdsTensorData = holdsTensorData,
            .checksum = [file = m_file, name, isUndecodable](const Job& job) {
              return hdf5Checksum(*file, name, isUndecodable, job);
            }};
  }

  TensorDict readEntries(hid_t group, const std::string& name) {
    noteAttributes(group, name);
    std::vector<Entry> entries;
    for (const Link& link : linksOf(group)) {
      m_job.checkpoint();
      entries.push_back(
          {link.name, readOrDamaged(m_file->path, [&] { return readLink(group, link, name + "/" + link.name); })});
    }
    TensorDict dict(DictTraits{sharedLeadingSizes(entries)});
    for (const Entry& entry : entries) dict.adopt(entry.name, fittedTo(dict.batchSize(), entry.node));
    return dict;
  }

  struct Link {
    std::string name;
    bool external;
  };

  static std::vector<Link> linksOf(hid_t group) {
    std::vector<Link> links;
    const H5L_iterate_t collect = [](hid_t /*group*/, const char* name, const H5L_info_t* link, void* out) -> herr_t {
      static_cast<std::vector<Link>*>(out)->push_back(
          {name, link->type != H5L_TYPE_HARD && link->type != H5L_TYPE_SOFT});
      return 0;
    };
    checkHdf5(H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &links), "list a group");
    return links;
  }

  Node readLink(hid_t group, const Link& link, const std::string& name) {
    if (link.external) return Opaque{.description = "a link to another file", .holdsTensorData = true};
    const Hdf5Handle object(H5Oopen(group, link.name.c_str(), m_access), "open an entry");
    if (H5Iget_type(object) == H5I_GROUP) return readGroup(object, name);
    noteAttributes(object, name);
    if (H5Iget_type(object) == H5I_DATASET) return readDataset(object, name);
    return Opaque{.description = "an HDF5 type", .checksum = [size = H5Tget_size(object)](const Job&) { return size; }};
  }

  [[nodiscard]] Node readDataset(hid_t dataset, const std::string& name) const {
    const Hdf5Handle type(H5Dget_type(dataset), "read a type");
    const Hdf5Handle space(H5Dget_space(dataset), "read a shape");
    const Hdf5Handle creation(H5Dget_create_plist(dataset), "read a layout");
    const auto stored = storedType(type);
    const H5D_layout_t layout = H5Pget_layout(creation);
    const bool isText = H5Tget_class(type) == H5T_STRING;
    if (layout == H5D_VIRTUAL || H5Pget_external_count(creation) > 0)
      return Opaque{.description = "HDF5 data that lies in other files", .holdsTensorData = !isText};
    if (const auto filter = missingFilter(creation))
      return opaqueDataset(name, "compressed with the HDF5 filter " + *filter + ", which is not installed", !isText,
                           true);
    if (const bool isNull = H5Sget_simple_extent_type(space) == H5S_NULL; !stored || isNull) {
      const bool holdsNumbers =
          !isNull && !isText && H5Tget_class(type) != H5T_OPAQUE && H5Tget_class(type) != H5T_REFERENCE;
      return opaqueDataset(
          name,
          isText ? "HDF5 strings"
                 : (holdsNumbers ? "HDF5 records, sequences or numbers of a type that tdscope does not read"
                                 : "HDF5 data that is not numbers"),
          holdsNumbers, false);
    }
    if (H5Tget_class(type) == H5T_ENUM && stored->dtype != DType::Bool)
      m_unshown.push_back({parseKey(name), "the labels of HDF5 enums"});

    std::array<hsize_t, H5S_MAX_RANK> sizes{};
    const int rank = H5Sget_simple_extent_dims(space, sizes.data(), nullptr);
    checkHdf5(rank, "read a shape");
    const Shape shape(sizes.begin(), sizes.begin() + rank);
    const bool isWritten = layout == H5D_CONTIGUOUS && H5Dget_storage_size(dataset) > 0;
    const char* note = layout == H5D_CHUNKED
                           ? (H5Pget_nfilters(creation) > 0 ? "compressed in HDF5 chunks" : "stored in HDF5 chunks")
                           : (layout == H5D_COMPACT ? "stored inside HDF5 metadata"
                                                    : "never written, so HDF5 supplies its fill value");
    const SourcePtr bytes =
        isWritten ? tensorAt(m_file->content, static_cast<std::int64_t>(H5Dget_offset(dataset)), stored->dtype, shape)
                        .source()
                  : hdf5Source(m_file, name, shape, itemBytes(stored->dtype), note);
    return Tensor(stored->bigEndian ? byteSwapped(bytes, stored->dtype) : bytes, stored->dtype, shape);
  }

  std::shared_ptr<const Hdf5File> m_file;
  std::vector<Unshown>& m_unshown;
  const Job& m_job;
  Hdf5Handle m_access{hdf5AccessWithinFile(H5P_LINK_ACCESS), "make a property list"};
  LinkGuard m_guard;
};

bool recognisesHdf5(const Candidate& candidate) {
  // The signature may follow a block of the user's own.
  constexpr std::string_view kSignature = "\x89HDF\r\n\x1a\n";
  return std::ranges::any_of(std::array<std::size_t, 4>{0, 512, 1024, 2048}, [&](std::size_t offset) {
    return offset < candidate.head.size() && std::string_view(candidate.head).substr(offset).starts_with(kSignature);
  });
}

}  // namespace

TensorDict readHdf5(const std::string& path, const SourcePtr& content, std::vector<Unshown>& unshown, const Job& job) {
  try {
    const auto lock = lockHdf5();
    closeHdf5Sources();
    const Hdf5Handle file(openHdf5File(path), "open the file");
    const Hdf5Handle root(H5Gopen2(file, "/", H5P_DEFAULT), "open the root");
    return *Hdf5Reader(std::make_shared<const Hdf5File>(Hdf5File{path, content}), unshown, job)
                .readGroup(root, "")
                .as<TensorDict>();
  } catch (const Error& error) {
    throw error.inFile(path);
  }
}

const Format kHdf5Format{
    "HDF5 file",
    recognisesHdf5,
    [](const Candidate& candidate, Dataset& dataset, const Job& job) {
      dataset.root = readHdf5(candidate.path, candidate.content, dataset.unshown, job);
    },
};

}  // namespace tdscope
