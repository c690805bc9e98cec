#include "core/formats/hdf5/hdf5_reader.h"

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/formats/arrays/elements.h"
#include "core/formats/grouping.h"
#include "core/formats/hdf5/hdf5_checksum.h"
#include "core/formats/hdf5/hdf5_elsewhere.h"
#include "core/formats/hdf5/hdf5_filters.h"
#include "core/formats/hdf5/hdf5_types.h"
#include "core/formats/hdf5/hdf5_values.h"
#include "core/formats/link_guard.h"
#include "core/formats/metadata.h"
#include "core/tensor/sources/source_views.h"

namespace tdscope {
namespace {

Opaque opaqueDataset(const Hdf5Place& place, std::string description, bool holdsTensorData, bool isUndecodable) {
  return {.description = std::move(description),
          .holdsTensorData = holdsTensorData,
          .checksum = [place, isUndecodable](const Job& job) {
            return hdf5Checksum(*place.file, place.name, isUndecodable, job);
          }};
}

/// A lone record or blob has no rows, and as a tensor it would take away its group's batch size.
Value asOneValue(const Node& node) {
  constexpr std::int64_t kMostNumbers = 10'000;
  if (auto json = jsonOf(node, kMostNumbers)) return Value(std::move(*json));
  throw Error(ErrorKind::Unsupported, "one HDF5 element that is too large to show, or of a type that is not read");
}

class Hdf5Reader {
 public:
  Hdf5Reader(Hdf5Files& files, std::vector<Unshown>& unshown, const Job& job)
      : m_files(files), m_unshown(unshown), m_job(job) {}

  Node readObject(const Hdf5Place& place, hid_t object, const Key& key) {
    std::vector<std::string> unread;
    const Attributes attributes = readHdf5Attributes(object, unread);
    if (!unread.empty()) m_unshown.push_back({key, "HDF5 attributes", joinSome(unread), true});
    if (H5Iget_type(object) == H5I_GROUP)
      return visit(place, object, [&] { return Node(readGroup(place, object, key)).withAttributes(attributes); });
    if (H5Iget_type(object) == H5I_DATASET) return readDataset(place, object, key).withAttributes(attributes);
    return Opaque{.description = "an HDF5 type", .checksum = [size = H5Tget_size(object)](const Job&) { return size; }};
  }

 private:
  struct Link {
    std::string name;
    bool isHard;
  };

  Node visit(const Hdf5Place& place, hid_t object, FunctionRef<Node()> read) {
    H5O_info_t info{};
    checkHdf5(H5Oget_info2(object, &info, H5O_INFO_BASIC), "examine an entry");
    return m_guard.visit({.device = place.file->content->id(), .inode = info.addr}, read);
  }

  TensorDict readGroup(const Hdf5Place& place, hid_t group, const Key& key) {
    std::vector<Link> links;
    const H5L_iterate_t collect = [](hid_t /*group*/, const char* name, const H5L_info_t* link, void* out) -> herr_t {
      static_cast<std::vector<Link>*>(out)->push_back({name, link->type == H5L_TYPE_HARD});
      return 0;
    };
    checkHdf5(H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &links), "list a group");
    std::vector<Entry> entries;
    for (const Link& link : links) {
      m_job.checkpoint();
      entries.push_back({link.name, readOrDamaged(place.file->label, [&] {
                           return readLink(place, group, link, childKey(key, link.name));
                         })});
    }
    sortNumberedNames(entries);
    return groupOf(entries);
  }

  Node readLink(const Hdf5Place& parent, hid_t group, const Link& link, const Key& key) {
    const std::string name = parent.name + "/" + link.name;
    try {
      if (link.isHard)
        return readObject({parent.file, name},
                          Hdf5Handle(H5Oopen(group, link.name.c_str(), H5P_DEFAULT), "open an entry"), key);
      const Hdf5Place target = m_files.follow(parent, link.name);
      return readObject(target, target.open(), key);
    } catch (const Error& error) {
      throw error.atKey(name);
    }
  }

  Node readDataset(const Hdf5Place& place, hid_t dataset, const Key& key) {
    const Hdf5Handle type(H5Dget_type(dataset), "read a type");
    const Hdf5Handle creation(H5Dget_create_plist(dataset), "read a layout");
    const H5T_class_t kind = H5Tget_class(type);
    const bool holdsNumbers = kind != H5T_STRING && kind != H5T_REFERENCE;
    if (H5Sget_simple_extent_type(Hdf5Handle(H5Dget_space(dataset), "read a shape")) == H5S_NULL) return Value(Json());
    if (const auto filter = provideFilters(creation))
      return opaqueDataset(place, "compressed with the HDF5 filter " + *filter + ", which is not installed",
                           holdsNumbers, true);
    const ElementType element = elementTypeOf(type);
    if (element.kind == ElementType::Kind::Unknown)
      return opaqueDataset(place,
                           holdsNumbers ? "HDF5 numbers of a type that tdscope does not read" : "HDF5 references",
                           holdsNumbers, false);
    if (kind == H5T_ENUM && element.dtype != DType::Bool) m_unshown.push_back({key, "the labels of HDF5 enums"});

    const Hdf5Column column = Hdf5Column::of(place, dataset);
    const auto readValues = [&]() -> Node {
      if (!element.holdsObjects() && H5Pget_external_count(creation) > 0)
        return nodeOfArray(externalElements(column, creation, element.wholeByteSize(), m_files), column.shape, false,
                           element);
      return readHdf5Column(column, dataset, m_job);
    };
    try {
      if (column.shape.empty() && (element.kind != ElementType::Kind::Number || !element.shape.empty()))
        return asOneValue(readValues());
      if (H5Pget_layout(creation) != H5D_VIRTUAL) return readValues();
      return visit(place, dataset, [&]() -> Node {
        const auto tiled = virtualTensor(column, dataset, element, m_files,
                                         [&](const Hdf5Place& source) { return readSource(source, key); });
        return tiled ? *tiled : readValues();
      });
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Unsupported) throw;
      return opaqueDataset(place, error.cause(), holdsNumbers, false);
    }
  }

  /// Many mappings may take their parts from one source.
  Node readSource(const Hdf5Place& place, const Key& key) {
    const std::pair name(place.file.get(), place.name);
    if (const auto known = m_sources.find(name); known != m_sources.end()) return known->second;
    return m_sources.emplace(name, readDataset(place, place.open(), key)).first->second;
  }

  Hdf5Files& m_files;
  std::vector<Unshown>& m_unshown;
  const Job& m_job;
  LinkGuard m_guard;
  std::map<std::pair<const Hdf5File*, std::string>, Node> m_sources;
};

bool recognisesHdf5(const Candidate& candidate) {
  // The signature may follow a block of the user's own, of 512 bytes or of twice that, and so on.
  constexpr std::string_view kSignature = "\x89HDF\r\n\x1a\n";
  if (!candidate.content) return false;
  const std::int64_t reach = candidate.content->prefersOrder() ? kMiB : kMaxTensorBytes;
  const std::int64_t end = std::min(candidate.content->byteSize(), reach) - std::ssize(kSignature);
  for (std::int64_t offset = 0; offset <= end; offset = std::max<std::int64_t>(2 * offset, 512)) {
    const bool isInHead = offset + std::ssize(kSignature) <= std::ssize(candidate.head);
    if ((isInHead ? candidate.head.substr(static_cast<std::size_t>(offset), kSignature.size())
                  : readBytes(candidate.content, offset, std::ssize(kSignature))) == kSignature)
      return true;
  }
  return false;
}

}  // namespace

TensorDict readHdf5(const Candidate& file, Dataset& dataset, const Job& job) {
  try {
    Hdf5Files files(file, job);
    const auto lock = lockHdf5();
    const OnThisThreadOnly alone;  // any other would wait for the lock, to read strings or lengths from chunks
    Hdf5Session::closeAll();
    return *Hdf5Reader(files, dataset.unshown, job).readObject(files.root(), files.root().open(), {}).as<TensorDict>();
  } catch (const Error& error) {
    throw error.inFile(file.path);
  }
}

const Format kHdf5Format{
    "HDF5 file",
    recognisesHdf5,
    [](const Candidate& candidate, Dataset& dataset, const Job& job) {
      dataset.root = readHdf5(candidate, dataset, job);
    },
};

}  // namespace tdscope
