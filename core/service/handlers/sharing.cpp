// A shared snapshot starts with the byte range of its manifest, which follows its slots. It is never stored.

#include "core/service/handlers/sharing.h"

#include "core/cluster/build_name.h"
#include "core/open/open.h"
#include "core/platform/files.h"
#include "core/process/shared_snapshot.h"
#include "core/serial/archive.h"
#include "core/service/handlers/opening.h"

namespace tdscope {
namespace {

SnapshotManifest readManifest(const File& snapshot) {
  const auto refuse = [] { return Error(ErrorKind::Format, "was not shared by this version of tdscope"); };
  Range place;
  if (!snapshot.readAt(0, std::as_writable_bytes(std::span(&place, 1))) || place.begin < 0 || place.empty() ||
      place.end != snapshot.status().byteSize)
    throw refuse();
  std::string bytes(static_cast<std::size_t>(place.size()), '\0');
  if (!snapshot.readAt(place.begin, std::as_writable_bytes(std::span(bytes)))) throw refuse();
  ArchiveReader reader(bytes);
  if (reader.read<std::string>() != buildName()) throw refuse();
  return reader.read<SnapshotManifest>();
}

}  // namespace

SharedSnapshot shareTree(const ShareRequest& request) {
  SnapshotManifest manifest = planSharedSnapshot(request);
  const std::string bytes = serialised(std::string(buildName()), manifest);

  const auto snapshot = std::make_shared<const File>(File::createInPrivateMemory());
  const Range place = Range{0, std::ssize(bytes)}.shifted(std::min(manifest.endOfSlots, kMaxTensorBytes));
  snapshot->writeAt(0, std::as_bytes(std::span(&place, 1)));
  snapshot->writeAt(place.begin, bytes);
  return {Handle(snapshot), platform::pathOfDescriptorForOthers(snapshot->descriptor()), std::move(manifest.toFill)};
}

Opened openShared(const OpenSharedRequest& request) {
  DatasetPtr dataset;
  try {
    File snapshot = File::openToRead(request.path);
    const SnapshotManifest manifest = readManifest(snapshot);
    dataset = std::make_shared<const Dataset>(sharedDataset(manifest, std::move(snapshot), request.owner));
  } catch (const Error& error) {
    throw error.inFile(request.path);
  }
  return handOver(readShared(dataset, request.options));
}

}  // namespace tdscope
