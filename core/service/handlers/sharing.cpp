// A loan starts with the range of its terms, which follow its slots in the wire's format. It is never stored.

#include "core/service/handlers/sharing.h"

#include "core/cluster/build_name.h"
#include "core/open/open.h"
#include "core/platform/files.h"
#include "core/process/shared_snapshot.h"
#include "core/serial/archive.h"
#include "core/service/handlers/opening.h"

namespace tdscope {
namespace {

SnapshotManifest readTerms(const File& loan) {
  const auto refuse = [] { return Error(ErrorKind::Format, "was not lent by this version of tdscope"); };
  Range place;
  if (!loan.readAt(0, std::as_writable_bytes(std::span(&place, 1))) || place.begin < 0 || place.empty() ||
      place.end != loan.status().byteSize)
    throw refuse();
  std::string bytes(static_cast<std::size_t>(place.size()), '\0');
  if (!loan.readAt(place.begin, std::as_writable_bytes(std::span(bytes)))) throw refuse();
  ArchiveReader reader(bytes);
  if (reader.read<std::string>() != buildName()) throw refuse();
  return reader.read<SnapshotManifest>();
}

}  // namespace

SharedSnapshot shareTree(const ShareRequest& request) {
  SnapshotManifest terms = planSharedSnapshot(request);
  const std::string bytes = serialised(std::string(buildName()), terms);

  const auto loan = std::make_shared<const File>(File::createInPrivateMemory());
  const Range place = Range{0, std::ssize(bytes)}.shifted(std::min(terms.endOfSlots, kMaxTensorBytes));
  loan->writeAt(0, std::as_bytes(std::span(&place, 1)));
  loan->writeAt(place.begin, bytes);
  return {Handle(loan), platform::pathOfDescriptorForOthers(loan->descriptor()), std::move(terms.slots)};
}

Opened openShared(const OpenSharedRequest& request) {
  try {
    File loan = File::openToRead(request.path);
    const SnapshotManifest terms = readTerms(loan);
    return handOver(
        readShared(std::make_shared<const Dataset>(sharedDataset(terms, std::move(loan))), request.options));
  } catch (const Error& error) {
    throw error.inFile(request.path);
  }
}

}  // namespace tdscope
