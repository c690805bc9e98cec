// The devices that write files and map them: disk, and shm, whose folder lies in shared memory.

#include <fmt/format.h>
#include <unistd.h>

#include "core/base/error.h"
#include "core/base/scratch_folder.h"
#include "core/base/staged_output.h"
#include "core/device/borrowed_source.h"
#include "core/device/device_family.h"
#include "core/device/disk_device.h"
#include "core/device/observe.h"
#include "core/dict/walk.h"
#include "core/formats/memmap_writer.h"
#include "core/formats/open.h"
#include "core/formats/safetensors.h"
#include "core/formats/zarr/zarr_layout.h"
#include "core/formats/zip/tdz_writer.h"
#include "core/platform/files.h"
#include "core/tensor/derived.h"
#include "core/tensor/transfer.h"

namespace tdscope {
namespace {

TensorDict castLeaves(const Shipment& shipment) {
  std::vector<Tensor> cast;
  for (const Leaf& leaf : leavesOf(shipment.dict))
    cast.push_back(castLazily(unborrowed(leaf.values), shipment.dtypes[cast.size()]));
  return withLeaves(shipment.dict, cast);
}

MemmapLayout layoutOf(const Shipment& shipment, Container container = Container::Folder) {
  if (container == Container::Zarr) return layOutZarr(castLeaves(shipment));
  return layOutMemmap(castLeaves(shipment), shipment.rows,
                      container == Container::Tdz ? FileNames::Encoded : FileNames::RawWherePossible);
}

Delivery reopened(const std::string& path, const Job& job) {
  const DatasetPtr written = openDataset(path, job);
  return {written->dict(), path, written->format, written->memmapPath};
}

/// Holes stay holes, so they cost nothing.
std::int64_t bytesToWrite(const Tensor& leaf, DType dtype) { return storedByteSize(castLazily(leaf, dtype)); }

class DiskDevice final : public Device {
 public:
  DiskDevice(std::string path, Container container) : m_path(std::move(path)), m_container(container) {}

  [[nodiscard]] std::string name() const override { return "disk:" + m_path; }
  [[nodiscard]] std::string place() const override { return "disk space"; }
  [[nodiscard]] bool keepsHoles() const override { return true; }
  [[nodiscard]] Headroom headroom() const override { return diskHeadroom(m_path); }

  [[nodiscard]] Prediction predict(const Tensor& leaf, DType dtype) const override {
    const std::string cast = leaf.dtype() == dtype ? "" : fmt::format(" as {}", dtypeName(dtype));
    return {StorageKind::Mapped, bytesToWrite(leaf, dtype),
            fmt::format("mapped to a new file: the values are copied there{}", cast)};
  }

  [[nodiscard]] std::vector<std::string> inspect(const Shipment& shipment) const override {
    checkDestination(destination(shipment));
    return m_container == Container::Safetensors ? std::vector<std::string>()
                                                 : layoutOf(shipment, m_container).omissions;
  }

  [[nodiscard]] Delivery receive(const Shipment& shipment, const Job& job) const override {
    writeStaged(destination(shipment), job, [&](const std::string& staged) {
      switch (m_container) {
        case Container::Folder:
        case Container::Zarr:
          return writeMemmapFolder(layoutOf(shipment, m_container), staged, LeafContent::Values, job);
        case Container::Tdz: return writeTdz(layoutOf(shipment, m_container), staged, job);
        case Container::Safetensors: return writeSafetensors(castLeaves(shipment), staged, job);
      }
    });
    return reopened(resolvedPath(m_path), {});  // too late to cancel
  }

 private:
  [[nodiscard]] Destination destination(const Shipment& shipment) const {
    return {m_path, isFolder(m_container) ? OutputKind::Folder : OutputKind::File, shipment.sourcePath};
  }

  std::string m_path;
  Container m_container;
};

/// A mapped file in shared memory. The last of a folder's sources to go removes the folder, unless it is kept.
class SharedSource final : public Source {
 public:
  SharedSource(SourcePtr mapped, std::shared_ptr<const ScratchFolder> owner)
      : Source(mapped->byteSize()), m_owner(std::move(owner)), m_mapped(std::move(mapped)) {}

  [[nodiscard]] Storage storage() const override {
    return {StorageKind::Shared, "shm", m_mapped->storage().file, 0, "a copy that other processes can open"};
  }
  [[nodiscard]] std::unique_ptr<Lease> lease() const override { return m_mapped->lease(); }

 private:
  std::shared_ptr<const ScratchFolder> m_owner;
  SourcePtr m_mapped;
};

class ShmDevice final : public Device {
 public:
  [[nodiscard]] std::string name() const override { return "shm"; }
  [[nodiscard]] std::string place() const override { return "shared memory"; }
  [[nodiscard]] bool keepsHoles() const override { return true; }
  [[nodiscard]] Headroom headroom() const override {
    const Headroom memory = memoryHeadroom();
    const std::int64_t shared = diskHeadroom(platform::kSharedMemoryFolder).bytes;
    return shared < memory.bytes ? Headroom{shared, fmt::format("free space in {}", platform::kSharedMemoryFolder)}
                                 : memory;
  }

  [[nodiscard]] Prediction predict(const Tensor& leaf, DType dtype) const override {
    if (leaf.dtype() == dtype && isWholeSharedFile(leaf))
      return {StorageKind::Shared, 0, "unchanged: already in shared memory"};
    return {StorageKind::Shared, ceilDiv(bytesToWrite(leaf, dtype), pageBytes()) * pageBytes(),
            copyReason("shared", leaf, dtype, "a copy in named memory that other processes can open")};
  }

  [[nodiscard]] std::vector<std::string> inspect(const Shipment& shipment) const override {
    return layoutOf(shipment).omissions;
  }

  [[nodiscard]] Delivery receive(const Shipment& shipment, const Job& job) const override {
    MemmapLayout layout = layoutOf(shipment);
    for (LaidOutFolder& folder : layout.folders) {
      for (LaidOutFile& file : folder.files) {
        if (isWholeSharedFile(file.content)) file.linkTo = file.content.storage().file;
      }
    }
    auto owner = std::make_shared<const ScratchFolder>(platform::kSharedMemoryFolder, "tdscope-shm-");
    std::string path = owner->path() + "/data";
    writeMemmapFolder(layout, path, LeafContent::Values, job);
    if (shipment.keep) {
      const std::string kept = fmt::format("{}/tdscope-kept-{}", platform::kSharedMemoryFolder,
                                           owner->path().substr(owner->path().rfind('-') + 1));
      if (::rename(path.c_str(), kept.c_str()) != 0) throw systemError(errno, "be kept", path);
      path = kept;
      owner.reset();
    }

    Delivery delivery = reopened(path, {});
    std::vector<Tensor> shared;
    for (const auto& [key, values] : leavesOf(delivery.dict)) {
      shared.emplace_back(std::make_shared<SharedSource>(values.source(), owner), values.dtype(), values.layout());
    }
    delivery.dict = withLeaves(delivery.dict, shared);
    return delivery;
  }

 private:
  static bool isWholeSharedFile(const Tensor& leaf) {
    return leaf.storage().kind == StorageKind::Shared && leaf.isContiguous() &&
           leaf.byteSize() == leaf.source()->byteSize();
  }
};

DevicePtr openDisk(std::string_view folder) {
  if (folder.empty()) throw Error(ErrorKind::Argument, "the disk device needs a new folder, as in disk:/data/copy");
  return diskDevice(withHomeExpanded(std::string(folder)), Container::Folder);
}

}  // namespace

DevicePtr diskDevice(std::string path, Container container) {
  return std::make_unique<DiskDevice>(std::move(path), container);
}

const DeviceFamily kDiskFamily{"disk", "FOLDER", "a copy in new files, mapped from there", openDisk};
const DeviceFamily kShmFamily{"shm", "", "a copy in named shared memory that other processes can open",
                              [](std::string_view) -> DevicePtr { return std::make_unique<ShmDevice>(); }};

}  // namespace tdscope
