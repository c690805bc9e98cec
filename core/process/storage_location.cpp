#include "core/process/storage_location.h"

#include <algorithm>
#include <map>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/device/address_space.h"
#include "core/device/cuda/driver.h"
#include "core/platform/files.h"
#include "core/process/copied_pages.h"

namespace tdscope {
namespace {

using platform::Backing;
using platform::MemoryArea;

/// Judges tensors against one reading of the kernel's lists.
class Tracer {
 public:
  [[nodiscard]] Traced trace(const HeldTensor& tensor) {
    if (tensor.device == "meta") return {{.storage = StorageKind::None, .reason = "a meta tensor has no values"}};
    if (elementCount(tensor.shape) == 0)
      return {{.storage = StorageKind::Mapped, .reason = "has no elements, so there is nothing to store"}};
    if (m_cuda != nullptr && m_cuda->memoryTypeOf(tensor.address) == CudaDriver::kMemoryTypeHost)
      return traceLocked(tensor);
    if (tensor.device != "cpu")
      return {{.storage = StorageKind::Device, .reason = "lies in the memory of " + tensor.device}};

    const MemoryArea* area = areaOf(m_space, tensor);
    if (area == nullptr || area->backing() == Backing::Memory)
      return {{.storage = StorageKind::Private, .reason = "lies in private memory"}};
    const std::int64_t offset = offsetIn(*area, tensor);
    if (area->backing() == Backing::SharedMemory) {
      return {{.storage = StorageKind::Shared, .fileByteOffset = offset, .reason = "lies in shared memory"},
              area->shared ? pathOfOpenFile(*area) : "",
              area->identity.inode};
    }
    return traceToFile(tensor, *area, offset);
  }

 private:
  [[nodiscard]] static Range addressesOf(const HeldTensor& tensor) {
    return layoutOf(tensor).bounds(tensor.itemBytes).shifted(static_cast<std::int64_t>(tensor.address));
  }

  /// Calls `visit` with each area that the tensor touches, until it returns false. False also at a gap.
  template <typename Visit>
  static bool allAreasOf(const AddressSpace& space, const HeldTensor& tensor, const Visit& visit) {
    const Range addresses = addressesOf(tensor);
    for (auto at = static_cast<std::uintptr_t>(addresses.begin); std::cmp_less(at, addresses.end);) {
      const MemoryArea* area = space.find(at);
      if (area == nullptr || !visit(*area)) return false;
      at = area->end;
    }
    return true;
  }

  /// That of its first element, if all the others go on in the same file. The kernel splits a mapping at will.
  [[nodiscard]] static const MemoryArea* areaOf(const AddressSpace& space, const HeldTensor& tensor) {
    const MemoryArea* first = space.find(tensor.address);
    const auto goesOn = [first](const MemoryArea& area) {
      return area.identity == first->identity && area.shared == first->shared &&
             area.fileByteOffset - first->fileByteOffset == static_cast<std::int64_t>(area.begin - first->begin);
    };
    return first != nullptr && allAreasOf(space, tensor, goesOn) ? first : nullptr;
  }

  [[nodiscard]] static std::int64_t offsetIn(const MemoryArea& area, const HeldTensor& tensor) {
    return area.fileByteOffset + static_cast<std::int64_t>(tensor.address - area.begin);
  }

  /// For host memory that the CUDA driver has locked, whatever device the tensor names.
  [[nodiscard]] Traced traceLocked(const HeldTensor& tensor) {
    const MemoryArea* area = areaOf(m_space, tensor);
    const bool isOfFile =
        area != nullptr && (area->backing() == Backing::NamedFile || area->backing() == Backing::UnnamedFile);
    if (!isOfFile || !area->shared) return {{.storage = StorageKind::Pinned, .reason = "lies in pinned memory"}};
    Traced traced = traceToFile(tensor, *area, offsetIn(*area, tensor));
    traced.location.reason +=
        tensor.device == "cpu" ? ", and locked for a GPU" : ", which " + tensor.device + " reads in place";
    return traced;
  }

  [[nodiscard]] Traced traceToFile(const HeldTensor& tensor, const MemoryArea& area, std::int64_t offset) {
    const bool hasName = area.backing() == Backing::NamedFile;
    Traced traced{{StorageKind::Mapped, hasName ? area.path : "", offset, "mapped from its file"},
                  hasName ? area.path : pathOfOpenFile(area),
                  area.identity.inode};
    std::string& reason = traced.location.reason;
    if (!hasName) reason = "mapped from a temporary or deleted file: " + printable(area.path);
    if (area.shared) return traced;
    reason += ", copy-on-write";
    if (!m_detailedSpace) m_detailedSpace.emplace(true);
    if (allAreasOf(*m_detailedSpace, tensor, [](const MemoryArea& part) { return !part.hasOwnPages; })) return traced;

    const std::string written = "this process has written to its copy-on-write mapping of " + printable(area.path);
    try {
      const std::int64_t bytes = countCopiedBytes(tensor, traced.readablePath, offset);
      if (bytes == 0) return traced;
      return {{.storage = StorageKind::Private,
               .reason = formatBytes(bytes) + " of it is a private copy, since " + written,
               .copiedBytes = bytes}};
    } catch (const Error& error) {
      return {
          {.storage = StorageKind::Private, .reason = "may be a private copy, since " + written + "; " + error.what()}};
    }
  }

  [[nodiscard]] std::string pathOfOpenFile(const MemoryArea& area) {
    if (!m_openFiles) {
      m_openFiles.emplace();
      for (const std::string& name : listFolder(platform::kOwnDescriptorsFolder)) {
        const int descriptor = std::stoi(name);
        if (const auto status = platform::statusBelow(descriptor, ""); status && status->type == FileType::Regular)
          m_openFiles->emplace(FileIdentity{status->identity.device, status->identity.inode}, descriptor);
      }
    }
    const auto found = m_openFiles->find(area.identity);
    return found != m_openFiles->end() ? platform::pathOfDescriptorForOthers(found->second) : "";
  }

  const CudaDriver* m_cuda = CudaDriver::ifStarted();
  AddressSpace m_space{false};
  std::optional<AddressSpace> m_detailedSpace;  // slow to read, and seldom needed
  std::optional<std::map<FileIdentity, int>> m_openFiles;
};

}  // namespace

Layout layoutOf(const HeldTensor& tensor) {
  Layout layout;
  for (std::size_t i = 0; i < tensor.shape.size(); ++i)
    layout.axes.push_back({tensor.shape[i], tensor.byteStrides.at(i)});
  return layout;
}

std::vector<Traced> traceTensors(const std::vector<HeldTensor>& tensors) {
  Tracer tracer;
  std::vector<Traced> traced;
  for (const HeldTensor& tensor : tensors) traced.push_back(tracer.trace(tensor));
  return traced;
}

std::vector<StorageLocation> findStorageLocations(const StorageLocationRequest& request) {
  std::vector<StorageLocation> found;
  for (Traced& traced : traceTensors(request.tensors)) found.push_back(std::move(traced.location));
  return found;
}

}  // namespace tdscope
