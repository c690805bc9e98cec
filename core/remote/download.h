#pragma once
#include <type_traits>

#include "core/base/error.h"
#include "core/base/staged_output.h"
#include "core/service/snapshot.h"
#include "core/vocabulary/output_format.h"
#include "core/vocabulary/requests/actions.h"
#include "core/vocabulary/requests/episodes.h"
#include "core/vocabulary/requests/files.h"

namespace tdscope {

// Outputs that are wanted on this machine, wherever the dataset is. A remote one is written into a temporary folder on
// its host, and fetched from there. The client alone says where it lands: the server can name nothing outside that.

/// One file or folder on its way from a service.
class Download {
 public:
  /// Throws Error at once if the destination is refused.
  Download(ServicePtr service, Destination destination, const Job& job);

  /// Where the service is to write it.
  [[nodiscard]] const std::string& stagedPath() const { return m_staging.path; }
  /// The destination is then whole, or as it was.
  void fetch(const Job& job) const;

 private:
  ServicePtr m_service;
  Destination m_destination;
  Staging m_staging;
};

/// Calls `write(path, job)` with a path for the dataset's service to write to, and sees that the result ends up at
/// `destination` on this machine. Returns what `write` does.
template <typename Write>
auto writeOnThisMachine(const Snapshot& dataset, const Destination& destination, const Job& job, const Write& write) {
  if (!dataset.isRemote()) return write(destination.path, job);
  const Download download(dataset.service(), destination, job);
  try {
    auto result = write(download.stagedPath(), job.part(1, 4));
    download.fetch(job.part(3, 4));
    return result;
  } catch (const Error& error) {
    // A wrong extension, say, is a fault of the name that the user gave.
    if (error.kind() != ErrorKind::Argument || !error.file().ends_with(download.stagedPath())) throw;
    throw Error(error.kind(), error.cause(), destination.path);
  }
}

/// Writes the marks of a list of episodes as JSON, on this machine.
void writeMarks(const Snapshot& dataset, const Handle& list, const std::string& file, bool replacesFile,
                const Job& job);

/// Imports such a file, which is on this machine.
[[nodiscard]] ImportedMarks readMarksInto(const Snapshot& dataset, const Handle& list, const std::string& file,
                                          const Job& job);

/// The formats that a suffix chooses, with the folder that any other name makes first.
[[nodiscard]] std::vector<OutputFormat> outputFormats();
/// For new values, whose suffix says whether they are a file.
[[nodiscard]] Destination datasetDestination(const std::string& path, bool replacesFile = false);

// A copy of a remote dataset, whose destination is on this machine.

[[nodiscard]] Plan planDownload(const Snapshot& dataset, CopyRequest copy, const Job& job);
/// The result is opened by `local`.
[[nodiscard]] ActionReport runDownload(const Snapshot& dataset, CopyRequest copy, Service& local, const Job& job);

}  // namespace tdscope
