#pragma once
#include "core/operations/reproduction.h"
#include "core/remote/download.h"
#include "core/vocabulary/requests/actions.h"

namespace tdscope {

// What the operations that write have in common.

Option& declareAllowLoss(Options& options, bool& target);
Option& declareFloatsOnly(Options& options, std::optional<bool>& target);
Option& declareDownload(Options& options, bool& target);
/// `what` is not done: "write".
void declareDryRun(Options& options, bool& target, std::string_view what);

/// A new dataset's place: on the machine that has its source or, if it is downloaded, on this one.
class SavePlace {
 public:
  /// Throws Error if `typed` names a third machine.
  SavePlace(const Snapshot& source, const std::string& typed, bool downloads = false);

  [[nodiscard]] bool isDownload() const { return m_isDownload; }
  /// On the machine where it ends up.
  [[nodiscard]] const std::string& path() const { return m_path; }
  /// As the user is told of it.
  [[nodiscard]] std::string address() const { return m_isDownload ? m_path : m_source.service()->addressOf(m_path); }

  /// As writeOnThisMachine().
  template <typename Write>
  [[nodiscard]] auto write(const Job& job, const Write& writeTo) const {
    return m_isDownload ? writeOnThisMachine(m_source, datasetDestination(m_path), job, writeTo) : writeTo(m_path, job);
  }

 private:
  const Snapshot& m_source;
  bool m_isDownload;
  std::string m_path;
};

/// A loss of data that was allowed is a finding.
ExitStatus tellCaveats(FrontEnd& frontEnd, const Caveats& caveats);
/// `warnings`, which are all of it as sentences, and `losses`.
[[nodiscard]] Json withCaveats(Json json, const Caveats& caveats);

/// `host` is where it would run; null for this machine.
ExitStatus presentPlan(FrontEnd& frontEnd, const Plan& plan, const Remote* host);
/// `service` holds the result. `lastLine` ends the text.
ExitStatus presentOutcome(FrontEnd& frontEnd, const ServicePtr& service, ActionReport report,
                          const std::string& lastLine = {});

// For the window: the commands that do the same. Each is defined with its verb, and is empty for a dataset with no
// path.
[[nodiscard]] std::string commandFor(const Snapshot& dataset, const LikeRequest& request);
[[nodiscard]] std::string commandFor(const Snapshot& dataset, const MoveRequest& request);
[[nodiscard]] std::string commandFor(const Snapshot& dataset, const CopyRequest& request, bool downloads = false);

}  // namespace tdscope
