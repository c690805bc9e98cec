// A memmap folder that lies in shared memory.

#include <fmt/format.h>
#include <unistd.h>

#include "core/base/error.h"
#include "core/base/scratch_folder.h"
#include "core/device/device_family.h"
#include "core/dict/walk.h"
#include "core/formats/memmap/memmap_writer.h"
#include "core/open/open.h"
#include "core/platform/files.h"
#include "core/tensor/sources/derived.h"
#include "core/tensor/transfer.h"

namespace tdscope {
namespace {

MemmapLayout layoutOf(const Shipment& shipment) {
  return layOutMemmap(withLeaves(shipment.dict, shipment.values), shipment.rows);
}

Delivery reopened(const std::string& path, const Job& job) {
  const DatasetPtr written = openDataset(path, job);
  return {written->dict(), path, written->format, written->memmapPath};
}

/// Holes stay holes, so they cost nothing.
std::int64_t bytesToWrite(const Tensor& leaf, DType dtype) { return storedByteSize(castLazily(leaf, dtype)); }

/// A mapped file in shared memory. The last of a folder's sources to go removes the folder, unless it is kept.
class SharedSource final : public Source {
 public:
  SharedSource(SourcePtr mapped, std::shared_ptr<const ScratchFolder> owner)
      : Source(mapped->byteSize()), m_owner(std::move(owner)), m_mapped(std::move(mapped)) {}

  [[nodiscard]] Storage storage() const override {
    return {StorageKind::Shared, "shm", m_mapped->storage().file, 0, "a copy that other processes can open"};
  }
  [[nodiscard]] std::optional<FileRegion> fileRegion() const override { return m_mapped->fileRegion(); }
  [[nodiscard]] std::unique_ptr<Lease> lease() const override { return m_mapped->lease(); }

 private:
  std::shared_ptr<const ScratchFolder> m_owner;
  SourcePtr m_mapped;
};

class ShmDevice final : public LeafwiseDevice {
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

  [[nodiscard]] Prediction predictLeaf(const Tensor& leaf, DType dtype) const override {
    if (leaf.dtype() == dtype && isWholeSharedFile(leaf))
      return {StorageKind::Shared, 0, "unchanged: already in shared memory"};
    return {StorageKind::Shared, ceilDiv(bytesToWrite(leaf, dtype), pageBytes()) * pageBytes(),
            copyReason("shared", leaf, dtype, "a copy in named memory that other processes can open")};
  }

  [[nodiscard]] Caveats inspect(const Shipment& shipment) const override { return {layoutOf(shipment).losses}; }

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

}  // namespace

const DeviceFamily kShmFamily{"shm", "", "a copy in named shared memory that other processes can open",
                              [](std::string_view) -> DevicePtr { return std::make_unique<ShmDevice>(); }};

}  // namespace tdscope
