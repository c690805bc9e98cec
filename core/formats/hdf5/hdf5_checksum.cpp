#include "core/formats/hdf5/hdf5_checksum.h"

#include <array>
#include <cstring>

#include "core/base/error.h"
#include "core/formats/hdf5/hdf5_library.h"
#include "core/tensor/reading/checksum.h"

namespace tdscope {
namespace {

/// How one element lies in memory once it is read. Its variable-length parts are pointers, which the reader must free.
struct ElementForm {
  enum class Kind : std::uint8_t { Bytes, String, Sequence, Array, Record };

  explicit ElementForm(hid_t type, std::size_t at = 0) : offset(at), size(H5Tget_size(type)) {
    const H5T_class_t typeClass = H5Tget_class(type);
    if (typeClass == H5T_STRING && H5Tis_variable_str(type) > 0) kind = Kind::String;
    if (typeClass == H5T_VLEN || typeClass == H5T_ARRAY) {
      kind = typeClass == H5T_VLEN ? Kind::Sequence : Kind::Array;
      parts.emplace_back(Hdf5Handle(H5Tget_super(type), "read a type"));
    }
    if (typeClass != H5T_COMPOUND) return;
    kind = Kind::Record;
    for (unsigned i = 0; std::cmp_less(i, H5Tget_nmembers(type)); ++i)
      parts.emplace_back(Hdf5Handle(H5Tget_member_type(type, i), "read a type"), H5Tget_member_offset(type, i));
  }

  void consume(const char* first, std::size_t count, Checksum& checksum) const {
    if (kind == Kind::Bytes) return checksum.add({first + offset, count * size});
    for (std::size_t i = 0; i < count; ++i) consumeOne(first + offset + i * size, checksum);
  }

  void consumeOne(const char* element, Checksum& checksum) const {
    if (kind == Kind::String) {
      char* text = nullptr;
      std::memcpy(&text, element, sizeof text);
      checksum.add(text != nullptr ? text : "");
      H5free_memory(text);
    } else if (kind == Kind::Sequence) {
      hvl_t items{};
      std::memcpy(&items, element, sizeof items);
      checksum.add(items.len);
      parts.front().consume(static_cast<const char*>(items.p), items.len, checksum);
      H5free_memory(items.p);
    } else {
      for (const ElementForm& part : parts)
        part.consume(element, kind == Kind::Array ? size / std::max<std::size_t>(part.size, 1) : 1, checksum);
    }
  }

  Kind kind = Kind::Bytes;
  std::size_t offset;
  std::size_t size;
  std::vector<ElementForm> parts;
};

using Sizes = std::vector<hsize_t>;

/// Calls `visit` with the first corner of each box, in C order.
template <typename Visit>
void forEachBox(const Sizes& sizes, const Sizes& box, const Job& job, const Visit& visit) {
  if (std::ranges::count(sizes, 0U) > 0) return;
  for (Sizes corner(sizes.size());;) {
    job.checkpoint();
    visit(corner);
    std::size_t i = sizes.size();
    for (; i > 0 && (corner[i - 1] += box[i - 1]) >= sizes[i - 1]; --i) corner[i - 1] = 0;
    if (i == 0) return;
  }
}

void addStoredChunks(hid_t dataset, const Sizes& sizes, Checksum& checksum, const Job& job) {
  Sizes chunk(sizes.size());
  checkHdf5(H5Pget_chunk(Hdf5Handle(H5Dget_create_plist(dataset), "read a layout"), static_cast<int>(chunk.size()),
                         chunk.data()),
            "read a layout");
  std::string bytes;
  forEachBox(sizes, chunk, job, [&](const Sizes& corner) {
    hsize_t byteSize = 0;
    std::uint32_t skippedFilters = 0;
    // It fails for a chunk that was never written.
    bytes.resize(H5Dget_chunk_storage_size(dataset, corner.data(), &byteSize) < 0 ? 0 : byteSize);
    if (!bytes.empty())
      checkHdf5(H5Dread_chunk(dataset, H5P_DEFAULT, corner.data(), &skippedFilters, bytes.data()), "read a chunk");
    checksum.add(bytes);
  });
}

void addElements(hid_t dataset, hid_t type, const Sizes& sizes, Checksum& checksum, const Job& job) {
  const ElementForm form(type);
  if (form.size > 256 * kMiB) throw Error(ErrorKind::Refused, "one element is past the limit of 256 MiB");
  Sizes box(sizes.size());
  hsize_t room = std::max<hsize_t>(256 * kKiB / std::max<std::size_t>(form.size, 1), 1);
  for (std::size_t i = sizes.size(); i-- > 0; room /= box[i]) box[i] = std::clamp<hsize_t>(sizes[i], 1, room);
  std::string bytes;
  forEachBox(sizes, box, job, [&](const Sizes& corner) {
    Sizes extent(sizes.size());
    hsize_t count = 1;
    for (std::size_t i = 0; i < sizes.size(); ++i) count *= extent[i] = std::min(box[i], sizes[i] - corner[i]);
    const Hdf5Handle inFile(H5Dget_space(dataset), "read a shape");
    const Hdf5Handle inMemory(H5Screate_simple(1, &count, nullptr), "make a shape");
    if (!sizes.empty())
      checkHdf5(H5Sselect_hyperslab(inFile, H5S_SELECT_SET, corner.data(), nullptr, extent.data(), nullptr),
                "select a region");
    bytes.assign(count * form.size, '\0');
    checkHdf5(H5Dread(dataset, type, inMemory, inFile, H5P_DEFAULT, bytes.data()), "read the values");
    form.consume(bytes.data(), count, checksum);
  });
}

}  // namespace

std::uint64_t hdf5Checksum(const Hdf5File& file, const std::string& name, bool isUndecodable, const Job& job) {
  try {
    const auto lock = lockHdf5();
    const Hdf5Handle opened = openHdf5File(file.path);
    const Hdf5Handle access(hdf5AccessWithinFile(H5P_DATASET_ACCESS), "make a property list");
    const Hdf5Handle dataset(H5Dopen2(opened, name.c_str(), access), "open a dataset");
    const Hdf5Handle type(H5Dget_type(dataset), "read a type");
    const Hdf5Handle space(H5Dget_space(dataset), "read a shape");
    Checksum checksum;
    checksum.add(encodedHdf5Type(type));
    if (H5Sget_simple_extent_type(space) == H5S_NULL) return checksum.value();
    std::array<hsize_t, H5S_MAX_RANK> room{};
    const int rank = H5Sget_simple_extent_dims(space, room.data(), nullptr);
    checkHdf5(rank, "read a shape");
    const Sizes sizes(room.begin(), room.begin() + rank);
    for (const hsize_t size : sizes) checksum.add(size);
    if (isUndecodable) {
      addStoredChunks(dataset, sizes, checksum, job);
    } else {
      addElements(dataset, type, sizes, checksum, job);
    }
    file.verify();
    return checksum.value();
  } catch (const Error& error) {
    throw error.atKey(name).inFile(file.label);
  }
}

}  // namespace tdscope
