#include "core/formats/hdf5/hdf5_source.h"

#include <array>
#include <cstring>
#include <optional>
#include <set>
#include <utility>

#include "core/base/error.h"

namespace tdscope {
namespace {

using OpenDataset = std::optional<Hdf5Handle>;

/// Those of all leases. Guarded by the library's lock, and never destroyed, since a job may outlive main.
std::set<OpenDataset*>& openDatasets() {
  static auto* datasets = new std::set<OpenDataset*>;
  return *datasets;
}

class Hdf5Source final : public Source {
 public:
  Hdf5Source(std::shared_ptr<const Hdf5File> file, std::string name, Shape shape, std::int64_t itemSize,
             std::string note)
      : Source(checkedByteSize(shape, itemSize)),
        m_file(std::move(file)),
        m_name(std::move(name)),
        m_shape(std::move(shape)),
        m_itemSize(itemSize),
        m_note(std::move(note)) {}

  [[nodiscard]] Storage storage() const override { return {.kind = StorageKind::Streamed, .note = m_note}; }
  [[nodiscard]] bool prefersOrder() const override { return true; }
  [[nodiscard]] std::unique_ptr<Lease> lease() const override { return std::make_unique<Hdf5Lease>(*this); }

 private:
  class Hdf5Lease final : public Lease {
   public:
    explicit Hdf5Lease(const Hdf5Source& source) : m_source(source) {}
    Hdf5Lease(const Hdf5Lease&) = delete;
    Hdf5Lease& operator=(const Hdf5Lease&) = delete;
    ~Hdf5Lease() override {
      const auto lock = lockHdf5();
      openDatasets().erase(&m_dataset);
      m_dataset.reset();
    }

    void read(std::int64_t byteOffset, std::span<std::byte> out) override {
      const std::int64_t itemSize = m_source.m_itemSize;
      const Range positions{byteOffset / itemSize, ceilDiv(byteOffset + std::ssize(out), itemSize)};
      m_buffer.assign(static_cast<std::size_t>(positions.size() * itemSize), std::byte{0});
      try {
        const auto lock = lockHdf5();
        if (!m_dataset) open();
        for (std::int64_t at = positions.begin; at < positions.end;)
          at += readBox({at, positions.end}, m_buffer.data() + (at - positions.begin) * itemSize);
      } catch (const Error& error) {
        verify();
        throw Error(error.kind(), error.cause(), m_source.m_file->path, m_source.m_name);
      }
      std::memcpy(out.data(), m_buffer.data() + byteOffset % itemSize, out.size());
    }

    /// libhdf5 reads past the end of a file that has shrunk as zeros.
    void verify() override { m_source.m_file->content->lease()->verify(); }

   private:
    void open() {
      constexpr std::size_t kCacheSlots = 10'007;
      const Hdf5Handle access(hdf5AccessWithinFile(H5P_DATASET_ACCESS), "make a property list");
      H5Pset_chunk_cache(access, kCacheSlots, 32 * kMiB, 1);
      verify();
      const Hdf5Handle file(openHdf5File(m_source.m_file->path), "open the file");  // the dataset keeps it open
      openDatasets().insert(&m_dataset);
      m_dataset.emplace(H5Dopen2(file, m_source.m_name.c_str(), access), "open a dataset");
      if (isAsListed()) return;
      m_dataset.reset();
      throw Error(ErrorKind::Io, "was rewritten after the dataset was opened; reload the dataset");
    }

    /// H5Dread fills as many bytes as the file says now. Rows that were added since do no harm.
    [[nodiscard]] bool isAsListed() const {
      const Hdf5Handle type(H5Dget_type(*m_dataset), "read a type");
      const Hdf5Handle space(H5Dget_space(*m_dataset), "read a shape");
      std::array<hsize_t, H5S_MAX_RANK> sizes{};
      const Shape& listed = m_source.m_shape;
      return std::cmp_equal(H5Tget_size(type), m_source.m_itemSize) &&
             std::cmp_equal(H5Sget_simple_extent_dims(space, sizes.data(), nullptr), listed.size()) &&
             std::equal(listed.begin(), listed.end(), sizes.begin(), std::cmp_less_equal<std::int64_t, hsize_t>);
    }

    /// Reads the largest box at the start of `positions`, and returns how many elements that is.
    std::int64_t readBox(Range positions, std::byte* out) const {
      const Shape& shape = m_source.m_shape;
      const Shape first = unravel(positions.begin, shape);
      const std::vector<hsize_t> start(first.begin(), first.end());
      std::vector<hsize_t> extent(shape.size(), 1);
      std::int64_t count = 1;
      for (std::size_t i = shape.size(); i-- > 0;) {
        const std::int64_t steps = std::min(shape[i] - first[i], positions.size() / count);
        extent[i] = static_cast<hsize_t>(steps);
        count *= steps;
        if (steps < shape[i]) break;
      }
      const Hdf5Handle type(H5Dget_type(*m_dataset), "read a type");
      const Hdf5Handle inFile(H5Dget_space(*m_dataset), "read a shape");
      const Hdf5Handle inMemory(H5Screate_simple(static_cast<int>(extent.size()), extent.data(), nullptr),
                                "make a shape");
      if (!shape.empty())
        checkHdf5(H5Sselect_hyperslab(inFile, H5S_SELECT_SET, start.data(), nullptr, extent.data(), nullptr),
                  "select a region");
      checkHdf5(H5Dread(*m_dataset, type, inMemory, inFile, H5P_DEFAULT, out), "read the values");
      return count;
    }

    const Hdf5Source& m_source;
    OpenDataset m_dataset;
    std::vector<std::byte> m_buffer;
  };

  std::shared_ptr<const Hdf5File> m_file;
  std::string m_name;
  Shape m_shape;
  std::int64_t m_itemSize;
  std::string m_note;
};

}  // namespace

void closeHdf5Sources() {
  for (OpenDataset* dataset : std::exchange(openDatasets(), {})) dataset->reset();
}

SourcePtr hdf5Source(std::shared_ptr<const Hdf5File> file, std::string name, Shape shape, std::int64_t itemSize,
                     std::string note) {
  return std::make_shared<Hdf5Source>(std::move(file), std::move(name), std::move(shape), itemSize, std::move(note));
}

}  // namespace tdscope
