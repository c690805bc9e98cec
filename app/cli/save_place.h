#pragma once
#include "app/cli/arguments.h"
#include "core/remote/connections.h"
#include "core/remote/download.h"

namespace tdscope::cli {

/// Where a command puts a new dataset: on the machine that has its source or, with --download, on this one.
class SavePlace {
 public:
  void declare(Arguments& arguments) {
    arguments.flag("--download", m_downloads, "Save on this machine, and not on the one that has the dataset");
  }

  [[nodiscard]] bool isDownloadFrom(const Snapshot& dataset) const { return m_downloads && dataset.isRemote(); }

  /// The destination as the user is told of it. Throws Error if it names a third machine.
  [[nodiscard]] std::string addressOf(const Snapshot& dataset, const std::string& destination) const {
    const Service& service = *dataset.service();
    return isDownloadFrom(dataset) ? destination : service.addressOf(destinationOn(service, destination));
  }

  /// As writeOnThisMachine().
  template <typename Write>
  [[nodiscard]] auto write(const Snapshot& dataset, const Destination& destination, const Job& job,
                           const Write& writeTo) const {
    if (isDownloadFrom(dataset)) return writeOnThisMachine(dataset, destination, job, writeTo);
    return writeTo(destinationOn(*dataset.service(), destination.path), job);
  }

 private:
  bool m_downloads = false;
};

}  // namespace tdscope::cli
