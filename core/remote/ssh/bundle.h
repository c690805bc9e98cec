#pragma once
#include <optional>
#include <string>

#include "core/base/job.h"

namespace tdscope {

/// An unpacked portable bundle on this machine, as scripts/portable makes it.
struct Bundle {
  /// Within it: the checksums of the files that a server needs, as sha256sum writes them.
  static constexpr const char* kChecksums = "share/tdscope/server.sha256";

  std::string folder;
  std::string build;   ///< See buildName().
  std::string system;  ///< As `uname -sm` says it.

  /// The one that TDSCOPE_BUNDLE names, or that this program is part of, or that its checkout has built. Throws Error.
  [[nodiscard]] static std::optional<Bundle> find();
  /// The listed files and their list, as a .tar.gz. Throws Error and Cancelled.
  [[nodiscard]] std::string packForServer(const Job& job) const;
};

}  // namespace tdscope
