#include "core/formats/hdf5/hdf5_session.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "core/formats/hdf5/hdf5_types.h"

namespace tdscope {
namespace {

/// Guarded by the library's lock, and never destroyed, since a job may outlive main.
std::set<std::optional<Hdf5Handle>*>& openDatasets() {
  static auto* datasets = new std::set<std::optional<Hdf5Handle>*>;
  return *datasets;
}

std::string formOfDataset(hid_t dataset) {
  const Hdf5Handle type(H5Dget_type(dataset), "read a type");
  const Hdf5Handle creation(H5Dget_create_plist(dataset), "read a layout");
  std::array<hsize_t, H5S_MAX_RANK> chunk{};
  const int rank = H5Pget_layout(creation) == H5D_CHUNKED ? H5Pget_chunk(creation, H5S_MAX_RANK, chunk.data()) : 0;
  return fmt::format("{} {} {} {}", encodedHdf5Type(type), H5Tget_size(type), H5Pget_nfilters(creation),
                     fmt::join(chunk.begin(), chunk.begin() + std::max(rank, 0), " "));
}

/// The library reads one field of a record as a record that has no other.
Hdf5Handle onlyField(hid_t type, std::span<const std::string> fields, bool staysWrapped) {
  if (fields.empty()) return {H5Tcopy(type), "copy a type"};
  const int place = H5Tget_member_index(type, fields.front().c_str());
  checkHdf5(place, "find a field");
  Hdf5Handle field = onlyField(Hdf5Handle(H5Tget_member_type(type, static_cast<unsigned>(place)), "read a type"),
                               fields.subspan(1), staysWrapped);
  if (!staysWrapped) return field;
  Hdf5Handle record(H5Tcreate(H5T_COMPOUND, H5Tget_size(field)), "make a type");
  checkHdf5(H5Tinsert(record, fields.front().c_str(), 0, field), "make a type");
  return record;
}

}  // namespace

Hdf5Column Hdf5Column::of(Hdf5Place place, hid_t dataset) {
  return {std::move(place), shapeOfSpace(Hdf5Handle(H5Dget_space(dataset), "read a shape")), formOfDataset(dataset)};
}

Hdf5Handle Hdf5Column::typeIn(hid_t dataset) const {
  return onlyField(Hdf5Handle(H5Dget_type(dataset), "read a type"), fields, false);
}

Hdf5Session::~Hdf5Session() {
  const auto lock = lockHdf5();
  openDatasets().erase(&m_dataset);
  m_dataset.reset();
}

void Hdf5Session::closeAll() {
  for (auto* dataset : std::exchange(openDatasets(), {})) dataset->reset();
}

hid_t Hdf5Session::dataset() {
  if (m_dataset) return *m_dataset;
  constexpr std::size_t kCacheSlots = 10'007;
  const Hdf5Handle access(hdf5AccessWithinFile(H5P_DATASET_ACCESS), "make a property list");
  H5Pset_chunk_cache(access, kCacheSlots, 32 * kMiB, 1);
  verify();
  const Hdf5Handle file = openHdf5File(m_column.place.file->path);  // the dataset keeps it open
  Hdf5Handle opened(H5Dopen2(file, m_column.place.name.c_str(), access), "open a dataset");
  // Rows that were added since do no harm.
  const Hdf5Column now = Hdf5Column::of(m_column.place, opened);
  if (now.form != m_column.form || !std::ranges::equal(m_column.shape, now.shape, std::less_equal()))
    throw Error(ErrorKind::Io, "was rewritten after the dataset was opened; reload the dataset");
  openDatasets().insert(&m_dataset);
  return m_dataset.emplace(std::move(opened));
}

void Hdf5Session::readBox(const Shape& corner, const Shape& extent, std::span<std::byte> out) {
  const hid_t opened = dataset();
  const std::vector<hsize_t> start(corner.begin(), corner.end());
  const std::vector<hsize_t> sizes(extent.begin(), extent.end());
  const Hdf5Handle type = onlyField(Hdf5Handle(H5Dget_type(opened), "read a type"), m_column.fields, true);
  const Hdf5Handle inFile(H5Dget_space(opened), "read a shape");
  const Hdf5Handle inMemory(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr), "make a shape");
  if (std::ssize(out) != checkedByteSize(extent, static_cast<std::int64_t>(H5Tget_size(type))))
    throw Error(ErrorKind::Format, "the size of its type is wrong");
  if (!sizes.empty())
    checkHdf5(H5Sselect_hyperslab(inFile, H5S_SELECT_SET, start.data(), nullptr, sizes.data(), nullptr),
              "select a region");
  std::ranges::fill(out, std::byte{0});  // the library may leave what was never written as it is
  checkHdf5(H5Dread(opened, type, inMemory, inFile, H5P_DEFAULT, out.data()), "read the values");
}

std::vector<std::byte> Hdf5Session::readRange(Range positions, std::int64_t itemSize) {
  const Shape& shape = m_column.shape;
  std::vector<std::byte> bytes(static_cast<std::size_t>(positions.size() * itemSize));
  for (std::span<std::byte> out = bytes; !positions.empty();) {
    const Shape corner = unravel(positions.begin, shape);
    const Shape extent = largestBox(corner, shape, positions.size());
    const std::int64_t count = elementCount(extent);
    readBox(corner, extent, out.first(static_cast<std::size_t>(count * itemSize)));
    out = out.subspan(static_cast<std::size_t>(count * itemSize));
    positions.begin += count;
  }
  return bytes;
}

}  // namespace tdscope
