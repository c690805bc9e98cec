#include "core/device/observe.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/parallel.h"
#include "core/device/address_space.h"
#include "core/platform/files.h"
#include "core/tensor/sources/mapped_file.h"

namespace tdscope {
namespace {

struct Sighting {
  std::unique_ptr<Lease> lease;  // keeps the address good until the list of mappings has been read
  const void* address = nullptr;
  bool heldByDevice = false;
};

Sighting sight(const Tensor& tensor) {
  Sighting seen;
  if (tensor.source()->byteSize() == 0) return seen;
  try {
    seen.lease = tensor.source()->lease();
  } catch (const Error&) {
    if (tensor.storage().kind != StorageKind::None) throw;
    return seen;
  }
  seen.address = seen.lease->observedAddress();
  seen.heldByDevice = seen.lease->heldByDevice();
  return seen;
}

bool isClaimedFile(const platform::MemoryArea& area, const void* address, const Storage& claim) {
  const auto within = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(address) - area.begin);
  if (!area.shared || claim.file.empty() || area.fileByteOffset + within != claim.fileByteOffset) return false;
  const auto status = fileStatus(claim.file);
  // On overlay and btrfs mounts the list gives another device number than stat does, so the path may vouch instead.
  return status && (FileIdentity{status->identity.device, status->identity.inode} == area.identity ||
                    area.path == resolvedPath(claim.file));
}

Observation judge(const Tensor& tensor, const Sighting& seen, const AddressSpace& space) {
  const Storage claim = tensor.storage();
  if (tensor.source()->byteSize() == 0) return {claim.kind, "it has no elements, so there is nothing to store"};
  if (const auto observed = tensor.source()->observedByOwner()) return *observed;
  if (!seen.lease) return {StorageKind::None, "it has no bytes to read"};
  const platform::MemoryArea* area = space.find(seen.address);
  if (area != nullptr && isClaimedFile(*area, seen.address, claim)) {
    const bool inSharedMemory =
        claim.kind == StorageKind::Shared && area->path.starts_with(resolvedPath(platform::kSharedMemoryFolder) + "/");
    return {inSharedMemory ? StorageKind::Shared : StorageKind::Mapped,
            fmt::format("{} lies in a shared mapping of {}{}", seen.address, area->path,
                        seen.heldByDevice ? ", which the driver of " + claim.device + " has registered" : "")};
  }
  if (seen.heldByDevice)
    return {StorageKind::Device, "the driver of " + claim.device + " holds it in a buffer of its own"};
  if (area == nullptr) return {StorageKind::Streamed, "it has no address in this process"};
  if (area->shared)
    return {StorageKind::Shared,
            fmt::format("{} lies in shared memory that is not its file ({})", seen.address, area->path)};
  return {area->locked ? StorageKind::Pinned : StorageKind::Private,
          fmt::format("{} lies in {} memory", seen.address, area->locked ? "locked private" : "private")};
}

}  // namespace

std::vector<Observation> observeStorage(const std::vector<Tensor>& tensors, const Job& job) {
  std::vector<Observation> observations(tensors.size());
  // The list is read once for as many tensors as can be held at a time. Only those with files use up descriptors.
  for (std::size_t first = 0; first < tensors.size();) {
    job.checkpoint();
    std::size_t count = 0;
    bool anyPinned = false;
    for (std::size_t room = mappingPoolCapacity(); room > 0 && first + count < tensors.size(); ++count) {
      const Storage claim = tensors[first + count].storage();
      anyPinned = anyPinned || claim.kind == StorageKind::Pinned;
      room -= claim.file.empty() ? 0U : 1U;
    }
    std::vector<Sighting> sightings(count);
    parallelFor(count, [&](std::size_t i) { sightings[i] = sight(tensors[first + i]); });
    const AddressSpace space(anyPinned);
    parallelFor(count,
                [&](std::size_t i) { observations[first + i] = judge(tensors[first + i], sightings[i], space); });
    job.advance(static_cast<std::int64_t>(count), std::ssize(tensors));
    first += count;
  }
  return observations;
}

}  // namespace tdscope
